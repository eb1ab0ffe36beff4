// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/fixed_point.hpp>

#include <cstdint>

// The format in which a ScatterReproducibleSum keeps the sum for one cell of its target.
//
// Float sums differ with their order, and integer sums do not. An integer for all of a double's
// range takes 34 words, too many for each cell of an array. But digits far below the largest
// contribution hardly matter. So a cell has a scale, the position of its largest contribution or of
// a given bound, and each contribution is cut to a whole number of a unit fixed by that scale. The
// cut depends on nothing but the contribution and the scale, so the sum is the same in every order.
//
//   head    48 bits of carries | 14 bits of scale | 2 flags for infinities and NaNs
//   limbs   53 digits of a contribution each: two for a double, and one for a float
//   low     its last 18 or 7 digits, which only a contribution far below the scale has
//
// Each word is signed, and has bits to spare, so it wraps at most once in a thousand contributions.
// Then the next word gets a carry. Cost: 32 bytes for a double, and 24 for a float.
namespace floatomic::detail {

template <class Real>
struct reproducible_cell {
  using parts = float_parts<Real>;
  static constexpr int limb_count = sizeof(Real) == 8 ? 2 : 1, limb_bits = 53;
  static constexpr int low_bits = sizeof(Real) == 8 ? 18 : 7;
  static constexpr int words = limb_count + 2, low = 0, first_limb = 1, head = words - 1;
  static constexpr int note_bits = 16, flag_bits = 2;
  static constexpr word64 note_mask = (word64{1} << note_bits) - 1;
  // Digits kept below the last one of the largest contribution: in the limbs, and in all.
  static constexpr int extra_in_limbs = limb_count * limb_bits - parts::precision;
  static constexpr int extra_digits = extra_in_limbs + low_bits;
  // So many truncated contributions lose at most a quarter epsilon of the largest. For a double
  // that is more than can be counted.
  static constexpr word64 most_truncated =
      extra_digits < 64 ? word64{1} << (extra_digits % 64 - 2) : 0;

  using stored = pack<word64, words>;
  using limbs = pack<word64, limb_count>;

  // Where a word lies among those of `count` cells. The limbs of a cell are neighbours, and the
  // other words have arrays of their own, so that the cache holds only words that are in use.
  static FLOATOMIC_FUNCTION std::int64_t place_of(int which, std::int64_t index,
                                                  std::int64_t count) {
    if (which == low) return limb_count * count + index;
    return which == head ? head * count + index : limb_count * index + which - first_limb;
  }

  static FLOATOMIC_FUNCTION word64 note_of(int scale) {
    return static_cast<word64>(scale) << flag_bits;
  }
  static FLOATOMIC_FUNCTION int scale_in(word64 head_word) {
    return static_cast<int>((head_word & note_mask) >> flag_bits);
  }

  // The first digit that a word below the head stands for, and how many it gets of a contribution.
  static FLOATOMIC_FUNCTION int position_of(int which) {
    return which == low ? 0 : low_bits + (which - first_limb) * limb_bits;
  }
  static FLOATOMIC_FUNCTION int width_of(int which) { return which == low ? low_bits : limb_bits; }

  // What that word gets of any finite contribution, which is cut off below 2^unit.
  static FLOATOMIC_FUNCTION word64 digit_of(const parts& x, int unit, int which) {
    const word64 digit = wide<1>{{x.digits}}.bits_from(unit + position_of(which) - x.position) &
                         ((word64{1} << width_of(which)) - 1);
    return x.is_negative ? 0 - digit : digit;
  }

  // The head holds 2^39 carries, after at least 2^49 contributions.
  static FLOATOMIC_FUNCTION bool is_nearly_full(word64 head_word) {
    return (head_word + (word64{1} << 55)) >> 56 != 0;
  }

  // What the next word gets if this one wraps upward.
  static FLOATOMIC_FUNCTION word64 carry_from(int which) {
    return word64{1} << (which + 1 == head ? note_bits : 64 - width_of(which));
  }

  // Adds to a word and passes its carries on. `fetch_add(which, amount)` gives the old word.
  // Returns false if the cell is nearly full.
  template <class FetchAdd>
  static FLOATOMIC_FUNCTION bool add_to_word(int which, word64 amount, FetchAdd fetch_add) {
    FLOATOMIC_KEEP_ROLLED
    for (; which < head && amount != 0; ++which)
      amount = detail::signed_carry(fetch_add(which, amount), amount) * carry_from(which);
    return amount == 0 || !is_nearly_full(fetch_add(head, amount));
  }

  static FLOATOMIC_FUNCTION wide<words - 1> sum_in(const stored& cell) {
    auto sum = wide<1>{{cell.at[head] & ~note_mask}}.template shifted<words - 1>(
        position_of(head - 1) + 64 - note_bits);
    for (int which = low; which < head; ++which)
      sum = sum + wide<1>{{cell.at[which]}}.template shifted<words - 1>(position_of(which));
    return sum;
  }

  // For sums on different MPI ranks.
  static stored joined(stored a, const stored& b) {
    if (is_nearly_full(a.at[head])) return a;  // It stays so, and is reported in the end.
    if (is_nearly_full(b.at[head])) return b;
    for (int which = low; which < head; ++which) add_to_word(which, b.at[which], plain_add{a.at});
    a.at[head] = (a.at[head] + (b.at[head] & ~note_mask)) | (b.at[head] & note_mask);
    return a;
  }

  // What the target held, plus the cell, rounded once.
  static FLOATOMIC_FUNCTION Real added_to(Real target, const stored& cell, int scale,
                                          unsigned& errors) {
    return detail::rounded_onto(target, sum_in(cell), scale - extra_digits,
                                static_cast<unsigned>(cell.at[head] & met_nan), errors);
  }

  // Whether a sum of this scale can reach half the last digit of the largest Real. If not, adding
  // it to a finite Real cannot overflow.
  static bool can_overflow(int scale) {
    return scale + parts::precision + 53 >= parts::last_position;
  }

 private:
  struct plain_add {
    word64* cell;
    FLOATOMIC_FUNCTION word64 operator()(int which, word64 x) const {
      return (cell[which] += x) - x;
    }
  };
};

// The contributions that have only limbs: normal numbers from a cell's largest down to 2^-53 of it
// for a double, and 2^-29 for a float. Nearly all are such, and they are taken apart in few steps.
// No step rounds or meets a subnormal, so no compiler flag or rounding mode changes the result.
template <class Real>
class usual_terms {
  using cell = reproducible_cell<Real>;
  using format = float_format<Real>;
  using word = word_of<Real>;
  static constexpr int bias = cell::parts::last_position / 2 + 1;

 public:
  usual_terms() = default;  // None.

  // The bound is given as bits.
  FLOATOMIC_FUNCTION usual_terms(int scale, word bound) {
    const word lowest = power(scale > cell::extra_in_limbs ? scale + 1 - cell::extra_in_limbs : 1);
    const word end = bound < power(scale + 2) ? bound + 1 : power(scale + 2);
    lowest_ = lowest << 1;
    span_ = end > lowest ? (end - lowest) << 1 : 0;
    rescaling_ = power(bias + cell::limb_bits - 1) - power(scale + 1);
  }

  FLOATOMIC_FUNCTION bool include(Real x) const {
    return (detail::to_word(x) << 1) - lowest_ < span_;
  }

  FLOATOMIC_FUNCTION typename cell::limbs limbs_of(Real x) const {
    const auto in_top_limb = detail::from_bytes<Real>(word{detail::to_word(x) + rescaling_});
    const auto top = static_cast<std::int64_t>(in_top_limb);
    if constexpr (cell::limb_count == 1) {
      return {{static_cast<word64>(top)}};
    } else {
      const Real rest = (in_top_limb - static_cast<Real>(top)) * Real{word64{1} << cell::limb_bits};
      return {{static_cast<word64>(static_cast<std::int64_t>(rest)), static_cast<word64>(top)}};
    }
  }

 private:
  static FLOATOMIC_FUNCTION word power(int exponent_field) {
    return static_cast<word>(exponent_field) << format::fraction_bits;
  }

  word lowest_ = 0, span_ = 0;  // With the sign shifted out.
  word rescaling_ = 0;
};

// What a whole scatter has to report.
struct reproducible_status {
  word64 errors;
  word64 truncated;
};

}  // namespace floatomic::detail
