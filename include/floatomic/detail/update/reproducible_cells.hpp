// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/reproducible_cell.hpp>
#include <floatomic/detail/update/digit_lanes.hpp>
#include <floatomic/detail/update/update.hpp>

#include <cstdint>

namespace floatomic::detail {

// Adds floats to reproducible cells (exact/reproducible_cell.hpp) from many threads at once.
//
// No processor adds four words atomically, and none has to. Each word gets an atomic add of its
// own, and whoever makes a word wrap sees so in the old value and adds the carry to the next word.
// A cell may thus lack a carry for a moment, but is exact once all calls have returned. Cost: for
// most contributions an atomic on each limb, which a GPU's lanes make in one request.
template <class Real, class S>
struct reproducible_cells {
  using cell = reproducible_cell<Real>;
  using parts = float_parts<Real>;
  using limbs = typename cell::limbs;
  // The status is shared even where the policy says that the cells are not.
  using all_threads = typename S::template with<device_scope>;

  word64* words;
  std::int64_t count;
  reproducible_status* status;
  word_of<Real> bound;  // As bits; infinity if each cell has a scale of its own.

  FLOATOMIC_FUNCTION bool is_bounded() const { return bound != float_format<Real>::infinity; }
  FLOATOMIC_FUNCTION word64* word(int which, std::int64_t index) const {
    return words + cell::place_of(which, index, count);
  }

  FLOATOMIC_FUNCTION int scale_of(std::int64_t index) const {
    if (is_bounded()) return parts(detail::from_bytes<Real>(bound)).position;
    // Scales are fixed by now, so a cached read will do.
    return cell::scale_in(
        detail::load_cached_word<active_primitives<S>, S>(word(cell::head, index)));
  }

  FLOATOMIC_FUNCTION typename cell::stored read(std::int64_t index) const {
    typename cell::stored stored;
    for (int which = 0; which < cell::words; ++which) stored.at[which] = *word(which, index);
    return stored;
  }

  FLOATOMIC_FUNCTION void report(unsigned error) const {
    detail::update<or_op, false, all_threads>(&status->errors, word64{error});
  }

  // The first pass, which finds each cell's scale. So far a head holds nothing else.
  FLOATOMIC_FUNCTION void measure(std::int64_t index, Real x) const {
    const parts split(x);
    if (split.flags != 0) return;
    detail::update<max_op, false, S>(word(cell::head, index), cell::note_of(split.position));
  }

  FLOATOMIC_FUNCTION void add(std::int64_t index, Real x) const { add_term(*this, index, x); }

  FLOATOMIC_FUNCTION usual_terms<Real> usual_for(std::int64_t index) const {
    return {scale_of(index), bound};
  }

  // For host threads: adds to limbs that no other thread is using, which are the cell's own or
  // stand for them. Only a carry goes to the cell atomically.
  __attribute__((always_inline)) void add_plainly(word64* own, std::int64_t index,
                                                  const limbs& amounts) const {
    for (int i = 0; i < cell::limb_count; ++i) {
      auto& limb = reinterpret_cast<long long&>(own[i]);
      const bool wraps = __builtin_add_overflow(limb, static_cast<long long>(amounts.at[i]), &limb);
      if (__builtin_expect(wraps, 0))
        pass_on(cell::first_limb + i, index, limb < 0 ? 1 : ~word64{0});
    }
  }

 private:
  // `carry` is the signed_carry of an add to that word.
  FLOATOMIC_FUNCTION void pass_on(int which, std::int64_t index, word64 carry) const {
    add_to_word(*this, which + 1, index, carry * cell::carry_from(which));
  }

  // Adds to one word, and passes its carries on.
  static __attribute__((noinline)) FLOATOMIC_FUNCTION void add_to_word(reproducible_cells cells,
                                                                       int which,
                                                                       std::int64_t index,
                                                                       word64 amount) {
    const auto add = [&](int to, word64 x) { return fetch_add(cells.word(to, index), x); };
    if (!cell::add_to_word(which, amount, add)) cells.report(too_many);
  }

  // Not inlined, as a kernel may have dozens of calls.
  static __attribute__((noinline)) FLOATOMIC_FUNCTION void add_term(reproducible_cells cells,
                                                                    std::int64_t index, Real x) {
    const usual_terms<Real> usual = cells.usual_for(index);
    if (!usual.include(x)) return add_unusual(cells, index, x);
    word64* const row = cells.word(cell::first_limb, index);
    const auto share = detail::share_digits<lanes_for_digits<S>, 0>(
        cells.words, row, detail::key_of(reinterpret_cast<limbs*>(row)), usual.limbs_of(x));
    word64 old[cell::limb_count] = {};
    for (int i = 0; i < cell::limb_count; ++i) {
      if (share.at[i].word != nullptr) old[i] = fetch_add(share.at[i].word, share.at[i].digit);
    }
    for (int i = 0; i < cell::limb_count; ++i) {
      const word64 carry = detail::signed_carry(old[i], share.at[i].digit);
      if (carry == 0) continue;
      const std::int64_t place = share.at[i].word - cells.words;
      cells.pass_on(cell::first_limb + static_cast<int>(place % cell::limb_count),
                    place / cell::limb_count, carry);
    }
  }

  static __attribute__((noinline)) FLOATOMIC_FUNCTION void add_unusual(reproducible_cells cells,
                                                                       std::int64_t index, Real x) {
    const parts split(x);
    if (split.flags != 0) return set_bits(cells.word(cell::head, index), split.flags);
    if (split.digits == 0) return;
    const int scale = cells.scale_of(index), unit = scale - cell::extra_digits;
    if (split.position > scale || detail::magnitude_bits(x) > cells.bound)
      return cells.report(past_bound);
    if (cell::most_truncated != 0 && !cells.is_bounded() && split.has_digits_below(unit)) {
      detail::update<add_op, false, all_threads>(&cells.status->truncated, word64{1});
    }
    for (int which = cell::low; which < cell::head; ++which) {
      const word64 digit = cell::digit_of(split, unit, which);
      if (digit != 0) add_to_word(cells, which, index, digit);
    }
  }

  // Direct, as the lanes have folded already.
  static FLOATOMIC_FUNCTION word64 fetch_add(word64* target, word64 x) {
    return detail::update<add_op, true, typename S::template with<direct>>(target, x);
  }

  static FLOATOMIC_FUNCTION void set_bits(word64* target, word64 bits) {
    detail::update<or_op, false, S>(target, bits);
  }
};

}  // namespace floatomic::detail
