// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/reproducible_cell.hpp>
#include <floatomic/detail/update/update.hpp>

#include <cstdint>

namespace floatomic::detail {

// Adds floats to reproducible cells (exact/reproducible_cell.hpp) from many threads at once.
//
// No processor adds three words atomically, and none has to. Each word gets an atomic add of its
// own, and whoever makes a word wrap sees so in the old value and adds the carry to the next word.
// A cell may thus lack a carry for a moment, but is exact once all calls have returned. Cost: one
// atomic for most contributions, and one for each word at worst.
//
// There is one array for each word, as the cache then holds only the words in use.
template <class Real, class S>
struct reproducible_cells {
  using cell = reproducible_cell<Real>;
  using parts = float_parts<Real>;
  using amount = wide<cell::words>;
  // The status is shared even where the policy says that the cells are not.
  using all_threads = typename S::template with<device_scope>;

  word64* words;
  std::int64_t count;
  reproducible_status* status;
  word_of<Real> bound;  // As bits; infinity if each cell has a scale of its own.

  FLOATOMIC_FUNCTION bool is_bounded() const { return bound != float_format<Real>::infinity; }
  FLOATOMIC_FUNCTION word64* word(int which, std::int64_t index) const {
    return words + which * count + index;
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

  FLOATOMIC_FUNCTION void add(std::int64_t index, Real x) const {
    const parts split(x);
    if (split.flags != 0) return set_bits(word(cell::head, index), split.flags);
    const int scale = scale_of(index);
    if (split.position > scale || detail::magnitude_bits(x) > bound) return report(past_bound);
    const int unit = scale - cell::extra_digits;
    if (cell::most_truncated != 0 && !is_bounded() && split.has_digits_below(unit)) {
      detail::update<add_op, false, all_threads>(&status->truncated, word64{1});
    }
    fold_and_add(index, split.template in_units<cell::words>(unit));
  }

 private:
  // Lanes fold whole amounts, as they would one word, so that only a leader deals with carries.
  FLOATOMIC_FUNCTION void fold_and_add(std::int64_t index, amount x) const {
    using Call = update_call<add_op, S, false>;
    constexpr folding when = plan_of<Call, word64>().folds;
    if constexpr (when == folding::never) {
      add_with_carries(index, x);
    } else {
      const fold_for<Call, amount, when> fold(word(cell::body, index), x);
      if (fold.leads()) add_with_carries(index, fold.total());
      fold.old_value(x);
    }
  }

  FLOATOMIC_FUNCTION void add_with_carries(std::int64_t index, amount x) const {
    if constexpr (cell::body > 0) {
      const word64 tail = x.at[0];
      if (tail != 0 && wraps(fetch_add(word(0, index), tail), tail)) x = x + amount{{0, 1}};
    }
    const word64 body = x.at[cell::body];
    word64 carries = x.at[cell::head];
    // The body counts as signed, so it wraps where an unsigned word with the other top bit would.
    constexpr word64 top_bit = word64{1} << 63;
    if (body != 0 && wraps(fetch_add(word(cell::body, index), body) ^ top_bit, body)) ++carries;
    if (carries != 0 &&
        cell::is_nearly_full(fetch_add(word(cell::head, index), carries << cell::note_bits))) {
      report(too_many);
    }
  }

  static FLOATOMIC_FUNCTION bool wraps(word64 old, word64 added) { return old + added < added; }

  // Direct, as the lanes have folded already.
  static FLOATOMIC_FUNCTION word64 fetch_add(word64* target, word64 x) {
    return detail::update<add_op, true, typename S::template with<direct>>(target, x);
  }

  static FLOATOMIC_FUNCTION void set_bits(word64* target, word64 bits) {
    detail::update<or_op, false, S>(target, bits);
  }
};

}  // namespace floatomic::detail
