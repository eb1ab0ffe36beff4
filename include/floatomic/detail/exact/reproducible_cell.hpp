// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/fixed_point.hpp>
#include <floatomic/detail/update/update.hpp>

#include <cstdint>

// One cell of a reproducible scatter: an integer, scaled to the cell's largest contribution.
// Integers add up to the same in every order, and so do the carries between their words.
namespace floatomic::detail {

// The words of a cell, lowest first: for a double a tail, then the body, then the head. The largest
// contribution fills 60 bits of the body, so most contributions touch no other word. The head holds
// the body's carries, above 16 bits of notes: the scale, and whether an infinity or NaN was met.
template <class Real>
struct reproducible_cell {
  using parts = float_parts<Real>;
  static constexpr int words = sizeof(Real) == 8 ? 3 : 2;
  static constexpr int body = words - 2, head = words - 1;
  static constexpr int note_bits = 16, flag_bits = 2;
  static constexpr word64 note_mask = (word64{1} << note_bits) - 1;
  // Digits kept below the last one of the largest contribution.
  static constexpr int extra_digits = 64 * body + 60 - parts::precision;
  // So many truncated contributions lose at most a quarter epsilon of the largest. For a double
  // that is more than can be counted.
  static constexpr word64 most_truncated =
      extra_digits < 64 ? word64{1} << (extra_digits % 64 - 2) : 0;

  using stored = pack<word64, words>;

  static FLOATOMIC_FUNCTION word64 note_of(int scale) {
    return static_cast<word64>(scale) << flag_bits;
  }
  static FLOATOMIC_FUNCTION int scale_in(word64 head_word) {
    return static_cast<int>((head_word & note_mask) >> flag_bits);
  }

  // The head is at a quarter of its range, after at least 2^49 contributions.
  static FLOATOMIC_FUNCTION bool is_nearly_full(word64 head_word) {
    return (head_word + (word64{1} << 61)) >> 62 != 0;
  }

  // The body counts as signed, so that a sum which crosses zero carries nothing.
  static FLOATOMIC_FUNCTION wide<words> sum_in(const stored& cell) {
    auto sum = detail::from_bytes<wide<words>>(cell);
    sum.at[head] = wide<1>{{cell.at[head]}}.bits_from(note_bits) - (cell.at[body] >> 63);
    return sum;
  }

  // For sums on different ranks.
  static FLOATOMIC_FUNCTION stored joined(const stored& a, const stored& b) {
    if (is_nearly_full(a.at[head])) return a;  // It stays so, and is reported in the end.
    if (is_nearly_full(b.at[head])) return b;
    auto cell = detail::from_bytes<stored>(sum_in(a) + sum_in(b));
    cell.at[head] = (cell.at[head] + (cell.at[body] >> 63)) << note_bits |
                    ((a.at[head] | b.at[head]) & note_mask);
    return cell;
  }

  // What the target held, plus the cell, rounded once.
  static FLOATOMIC_FUNCTION Real added_to(Real target, const stored& cell, int scale,
                                          unsigned& errors) {
    const wide<words> sum = sum_in(cell);
    unsigned flags = cell.at[head] & met_nan;
    if (flags == 0 && sum.highest_bit() < 0) return target;
    const parts old(target);
    flags |= old.flags;
    const int sum_unit = scale - extra_digits;
    const int unit = sum_unit - 64 > old.position - 192 ? sum_unit - 64 : old.position - 192;
    const Real result = detail::rounded<Real>(
        sum.template shifted<4>(sum_unit - unit) + old.template in_units<4>(unit), unit, flags);
    errors |= flags & sum_errors;
    return result;
  }
};

// What a whole scatter has to report.
struct reproducible_status {
  word64 errors;
  word64 truncated;
};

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
    if (cell::most_truncated != 0 && !is_bounded() &&
        wide<1>{{split.digits}}.has_bits_below(unit - split.position)) {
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
