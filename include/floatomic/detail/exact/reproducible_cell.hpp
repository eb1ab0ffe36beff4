// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/fixed_point.hpp>

// The format in which a reproducible scatter keeps the sum for one cell of its target.
//
// Float sums differ with their order, and integer sums do not. An integer for all of a double's
// range takes 34 words, too many for each cell of an array. But digits far below the largest
// contribution hardly matter. So a cell has a scale, the position of its largest contribution or of
// a given bound, and each contribution is cut to a whole number of a unit fixed by that scale. The
// cut depends on nothing but the contribution and the scale, so the sum is the same in every order.
//
//   head    48 bits of carries from the body | 14 bits of scale | 2 flags for infinities and NaNs
//   body    signed; the largest contribution fills 60 bits, so most touch no other word
//   tail    for a double only: 64 more digits below
//
// The words are stored lowest first. Cost: 24 bytes for a double, and 16 for a float.
namespace floatomic::detail {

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

  // For sums on different MPI ranks.
  static FLOATOMIC_FUNCTION stored joined(const stored& a, const stored& b) {
    if (is_nearly_full(a.at[head])) return a;  // It stays so, and is reported in the end.
    if (is_nearly_full(b.at[head])) return b;
    auto cell = detail::from_bytes<stored>(sum_in(a) + sum_in(b));
    cell.at[head] = (cell.at[head] + (cell.at[body] >> 63)) << note_bits |
                    ((a.at[head] | b.at[head]) & note_mask);
    return cell;
  }

  static FLOATOMIC_FUNCTION Real added_to(Real target, const stored& cell, int scale,
                                          unsigned& errors) {
    return detail::rounded_onto(target, sum_in(cell), scale - extra_digits,
                                static_cast<unsigned>(cell.at[head] & met_nan), errors);
  }
};

// What a whole scatter has to report.
struct reproducible_status {
  word64 errors;
  word64 truncated;
};

}  // namespace floatomic::detail
