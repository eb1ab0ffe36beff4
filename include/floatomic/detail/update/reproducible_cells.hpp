// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/reproducible_cell.hpp>
#include <floatomic/detail/update/limb_lanes.hpp>

#include <cstdint>
#include <type_traits>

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
    return cell::scale_in(detail::load_cached_word<P, S>(word(cell::head, index)));
  }

  FLOATOMIC_FUNCTION typename cell::stored read(std::int64_t index) const {
    typename cell::stored stored;
    for (int which = 0; which < cell::words; ++which) stored.at[which] = *word(which, index);
    return stored;
  }

  FLOATOMIC_FUNCTION void report(unsigned error) const {
    detail::update<or_op, false, typename all_threads::template with<direct>>(
        P::in_global(&status->errors), word64{error});
  }

  // The first pass, which finds each cell's scale. So far a head holds nothing else.
  FLOATOMIC_FUNCTION void measure(std::int64_t index, Real x) const {
    const parts split(x);
    if (split.flags == 0) raise_scale(word(cell::head, index), split.position);
  }

  FLOATOMIC_FUNCTION void add(std::int64_t index, Real x) const {
    add_row(*this, index, pack<Real, 1>{{x}});
  }

  // To the cells from `index` on. Not inlined, as a kernel may have dozens of calls.
  template <int Count>
  static __attribute__((noinline)) FLOATOMIC_FUNCTION void add_row(reproducible_cells cells,
                                                                   std::int64_t index,
                                                                   pack<Real, Count> values) {
    cells.add_limbs(index, cells.limbs_of(index, values));
  }

  // The first half of that. A value that has more than limbs is added at once, and gives zeros.
  template <int Count>
  FLOATOMIC_FUNCTION auto limbs_of(std::int64_t index, const pack<Real, Count>& values) const {
    pack<limbs, Count> found{};
    FLOATOMIC_UNROLL
    for (int i = 0; i < Count; ++i) {
      const usual_terms<Real> usual = usual_for(index + i);
      if (usual.include(values.at[i])) {
        found.at[i] = usual.limbs_of(values.at[i]);
      } else if (detail::magnitude_bits(values.at[i]) != 0) {
        add_unusual(*this, index + i, values.at[i]);
      }
    }
    return detail::from_bytes<pack<word64, Count * cell::limb_count>>(found);
  }

  // The second half. A lane adds for others only in its own array, to which it can pass the
  // carries.
  template <int Words>
  FLOATOMIC_FUNCTION void add_limbs(std::int64_t index, pack<word64, Words> amounts) const {
    const limb_share<Words> share = detail::share_limbs<sharing_lanes<S>, cell::limb_count>(
        words, cell::limb_count * index, amounts);
    // All adds are under way before the first reply is needed.
    pack<word64, Words> old{};
    FLOATOMIC_UNROLL
    for (int i = 0; i < Words; ++i) {
      if (share.amounts.at[i] != 0)
        old.at[i] = detail::fetch_add_word<S>(words + share.place_of(i), share.amounts.at[i]);
    }
    bool has_wrapped = false;
    for (int i = 0; i < Words; ++i) has_wrapped |= detail::wraps(old.at[i], share.amounts.at[i]);
    if (!has_wrapped) return;
    unsigned wrapped = 0, downward = 0;
    for (int i = 0; i < Words; ++i) {
      wrapped |= detail::wraps(old.at[i], share.amounts.at[i]) ? 1U << i : 0;
      downward |= static_cast<unsigned>(share.amounts.at[i] >> 63) << i;
    }
    FLOATOMIC_KEEP_ROLLED
    for (int i = 0; i < Words; ++i) {
      if ((wrapped >> i & 1U) != 0)
        carry_from(share.place_of(i), (downward >> i & 1U) != 0 ? ~word64{0} : 1);
    }
  }

  // For limbs that may be nearly full, and so cannot be folded.
  FLOATOMIC_FUNCTION void add_totals(std::int64_t index, const limbs& totals) const {
    for (int i = 0; i < cell::limb_count; ++i) {
      if (totals.at[i] == 0) continue;
      const word64 old = detail::fetch_add_word<S>(word(cell::first_limb + i, index), totals.at[i]);
      pass_on(cell::first_limb + i, index, detail::signed_carry(old, totals.at[i]));
    }
  }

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

  // `carry` is the signed_carry of an add to that word.
  FLOATOMIC_FUNCTION void pass_on(int which, std::int64_t index, word64 carry) const {
    if (carry != 0) add_carry(*this, which, index, carry);
  }

 private:
  using P = active_primitives<S>;

  static FLOATOMIC_OUT_OF_LINE FLOATOMIC_FUNCTION void raise_scale(word64* head, int scale) {
    detail::update<max_op, false, S>(P::in_global(head), cell::note_of(scale));
  }

  FLOATOMIC_FUNCTION void carry_from(std::int64_t place_of_limb, word64 carry) const {
    pass_on(cell::first_limb + static_cast<int>(place_of_limb % cell::limb_count),
            place_of_limb / cell::limb_count, carry);
  }

  // Adds to one word, and passes its carries on.
  FLOATOMIC_FUNCTION void add_to_word(int which, std::int64_t index, word64 amount) const {
    const auto add = [&](int to, word64 x) {
      return detail::fetch_add_word<S>(word(to, index), x);
    };
    if (!cell::add_to_word(which, amount, add)) report(too_many);
  }

  static __attribute__((noinline)) FLOATOMIC_FUNCTION void add_carry(reproducible_cells cells,
                                                                     int which, std::int64_t index,
                                                                     word64 carry) {
    cells.add_to_word(which + 1, index, carry * cell::carry_from(which));
  }

  static __attribute__((noinline)) FLOATOMIC_FUNCTION void add_unusual(reproducible_cells cells,
                                                                       std::int64_t index, Real x) {
    const parts split(x);
    if (split.flags != 0) return set_bits(cells.word(cell::head, index), split.flags);
    const int scale = cells.scale_of(index), unit = scale - cell::extra_digits;
    if (split.position > scale || detail::magnitude_bits(x) > cells.bound)
      return cells.report(past_bound);
    if (cell::most_truncated != 0 && !cells.is_bounded() && split.has_digits_below(unit)) {
      detail::update<add_op, false, all_threads>(P::in_global(&cells.status->truncated), word64{1});
    }
    FLOATOMIC_KEEP_ROLLED
    for (int which = cell::low; which < cell::head; ++which)
      cells.add_to_word(which, index, cell::digit_of(split, unit, which));
  }

  static FLOATOMIC_FUNCTION void set_bits(word64* target, word64 bits) {
    detail::update<or_op, false, typename S::template with<direct>>(P::in_global(target), bits);
  }
};

}  // namespace floatomic::detail
