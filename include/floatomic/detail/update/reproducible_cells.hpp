// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/reproducible_cell.hpp>
#include <floatomic/detail/update/update.hpp>

#include <cstdint>

namespace floatomic::detail {

// The cells of a scatter, with one array for each word, as the cache then holds only words in use.
template <class Real, class S>
struct reproducible_cells {
  using cell = reproducible_cell<Real>;
  using parts = float_parts<Real>;
  using amount = wide<cell::words>;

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

  FLOATOMIC_FUNCTION void report(unsigned error) const { set_bits(&status->errors, error); }

  // The first pass. So far a head is only a scale, which orders as its bits do when read as a
  // double.
  FLOATOMIC_FUNCTION void measure(std::int64_t index, Real x) const {
    const parts split(x);
    if (split.flags != 0) return;
    detail::update<max_op, false, typename S::template with<ignore_nan>>(
        reinterpret_cast<double*>(word(cell::head, index)),
        detail::from_bytes<double>(cell::note_of(split.position)));
  }

  FLOATOMIC_FUNCTION void add(std::int64_t index, Real x) const {
    const parts split(x);
    if (split.flags != 0) return set_bits(word(cell::head, index), split.flags);
    const int scale = scale_of(index);
    if (split.position > scale || detail::magnitude_bits(x) > bound) return report(past_bound);
    const int unit = scale - cell::extra_digits;
    if (cell::most_truncated != 0 && !is_bounded() && split.has_digits_below(unit)) {
      fold(&status->truncated, wide<1>{{1}},
           [&](wide<1> n) { fetch_add(&status->truncated, n.at[0]); });
    }
    fold(word(cell::body, index), split.template in_units<cell::words>(unit),
         [&](amount total) { add_with_carries(index, total); });
  }

 private:
  // Whoever makes a word wrap sees so in the old value, and passes the carry on.
  FLOATOMIC_FUNCTION void add_with_carries(std::int64_t index, amount x) const {
    if constexpr (cell::body > 0) {
      if (x.at[0] != 0 && fetch_add(word(0, index), x.at[0]) + x.at[0] < x.at[0])
        x = x + amount{{0, 1}};
    }
    const word64 body = x.at[cell::body];
    word64 carries = x.at[cell::head];
    if (body != 0 && (fetch_add(word(cell::body, index), body) ^ word64{1} << 63) + body < body)
      ++carries;
    if (carries != 0 &&
        cell::is_nearly_full(fetch_add(word(cell::head, index), carries << cell::note_bits))) {
      report(too_many);
    }
  }

  template <class Amount, class Add>
  static FLOATOMIC_FUNCTION void fold([[maybe_unused]] const word64* address, Amount x, Add add) {
    using lanes = typename active_primitives<S>::lanes;
    if constexpr (std::is_void_v<lanes> || !S::adapts) {
      add(x);
    } else {
      detail::fold_lanes<lanes, false>(
          address, x, [](Amount a, Amount b) { return a + b; },
          [&](Amount total) { return add(total), total; });
    }
  }

  static FLOATOMIC_FUNCTION word64 fetch_add(word64* target, word64 x) {
    using P = active_primitives<S>;
    if constexpr (P::template adds<word64, S, space::global, true>) {
      return P::template add<S, true>(target, x);
    } else {
      return detail::cas_loop<P, S>(target, [x](word64& sum) { return sum += x, true; });
    }
  }

  static FLOATOMIC_FUNCTION void set_bits(word64* target, word64 bits) {
    detail::cas_loop<active_primitives<S>, S>(target, [bits](word64& found) {
      const bool is_new = (found & bits) != bits;
      found |= bits;
      return is_new;
    });
  }
};

}  // namespace floatomic::detail
