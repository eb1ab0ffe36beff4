// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/fixed_point.hpp>

#include <cstdint>

// The definition of a reproducible sum: the same in every order, in one pass, with no bound.
//
// Problem. A short integer sum needs a scale, and the right one is not known until the last term.
//
// Idea (Demmel and Nguyen's binning). The positions of binary digits are cut into bins of 54, at
// places that never move. A term is cut along the same lines into two *digits*, and each bin adds
// up its own digits as integers. No bin ever carries into another. A sum keeps three bins: the one
// in which its largest term begins, and the two below. A larger term pushes low bins out.
//
// Invariant. Each kept bin holds the exact sum of all digits that fall into it. A bin that is kept
// in the end was never pushed out, so the result depends only on the set of terms.
//
// Accuracy. At least 108 places are kept below the first of the largest term. So each term loses
// less than 2^-108 of the largest, and 2^55 terms less than half of a double's epsilon of it.
namespace floatomic::detail {

inline constexpr int bin_bits = 54, kept_bins = 3;

// Where the smallest Real lies, counted from the lowest place of bin 0. Floats and doubles have the
// same bins, so a sum of one can be added to a sum of the other. The lowest bins stand for "none".
// Numbers from 2^-38 to 2^16, the commonest, all begin in one bin.
template <class Real>
inline constexpr int lowest_place = 260 + (sizeof(Real) == 4 ? 1074 - 149 : 0);

// Whether so many bits, from the start of a bin, reach half the last digit of the largest Real. If
// not, adding them to a finite Real cannot overflow.
template <class Real>
FLOATOMIC_FUNCTION bool can_overflow(int bin, int bits) {
  return bin * bin_bits + bits - lowest_place<Real> >= float_parts<Real>::last_position;
}

// The upper digit, and the lower one.
using two_digits = pack<std::int64_t, 2>;

// A finite number other than 0. Its upper digit, which is never 0, belongs to the bin `top`.
struct binned_term {
  two_digits digits;
  int top;

  template <class Real>
  FLOATOMIC_FUNCTION explicit binned_term(const float_parts<Real>& x) {
    word64 leading = 0;
    const int place = wide<1>{{x.digits}}.find_leading(leading) + x.position + lowest_place<Real>;
    const int in_top = place % bin_bits + 1;
    const auto upper = static_cast<std::int64_t>(leading >> (64 - in_top));
    const auto lower = static_cast<std::int64_t>(leading << in_top >> (64 - bin_bits));
    digits = {{x.is_negative ? -upper : upper, x.is_negative ? -lower : lower}};
    top = place / bin_bits;
  }
};

// The same in a third of the instructions, for a number that begins in an *easy* bin: one that no
// zero, subnormal, infinity or NaN seems to begin in.
template <class Real>
struct easy_term {
  using word = word_of<Real>;
  static constexpr word one = float_format<Real>::smallest_normal;  // In the exponent.

  static FLOATOMIC_INLINED int top_of(Real x) {
    return bin_of(static_cast<unsigned>(detail::to_word(x) << 1 >> precision));
  }

  static FLOATOMIC_INLINED bool is_easy(int bin) {
    return bin_of(0) < bin && bin < bin_of(float_parts<Real>::last_position + 2);
  }

  // Adding this to the bits of a number *scales* it, so that the bin's lowest place counts 1.
  static FLOATOMIC_INLINED word scale_for(int bin) {
    return place_of_1 * one - static_cast<unsigned>(bin) * (bin_bits * one);
  }

  // A number begins in an easy bin just if, scaled for that, its height is less than the bin's.
  static constexpr word bin_height = 2 * bin_bits * one;
  static FLOATOMIC_INLINED word height_of(word scaled) {
    return 2 * (scaled - float_format<Real>::one);
  }

  // So many times the digits. Each step is exact, and so the same under any rounding mode or
  // compiler flag.
  template <int Times = 1>
  static FLOATOMIC_INLINED two_digits digits_of(word scaled_bits) {
    const auto scaled = detail::from_bytes<Real>(scaled_bits);
    const auto upper = static_cast<std::int64_t>(scaled);
    const Real fraction = scaled - static_cast<Real>(upper);
    return {{Times * upper, static_cast<std::int64_t>(fraction * Real{word64{Times} << bin_bits})}};
  }

  template <int Times = 1>
  static FLOATOMIC_INLINED two_digits digits_of(Real x, int top) {
    return digits_of<Times>(detail::to_word(x) + scale_for(top));
  }

 private:
  static constexpr int precision = float_parts<Real>::precision;
  static constexpr unsigned place_of_1 = lowest_place<double> + 1074;

  static FLOATOMIC_INLINED int bin_of(unsigned exponent_field) {
    return static_cast<int>((exponent_field + precision - 2 + lowest_place<Real>) / bin_bits);
  }
};

using bin_sum = wide<2>;

FLOATOMIC_FUNCTION bin_sum as_bin_sum(std::int64_t x) {
  return {{static_cast<word64>(x), static_cast<word64>(x >> 63)}};
}

// The sum of one thread, or of all threads and ranks. It indexes by no run-time value, so a GPU
// keeps it in registers.
struct binned_sum {
  bin_sum bins[kept_bins] = {};  // The top one first.
  int top = 0;
  unsigned flags = 0;

  // With &&, GCC would load both as one word, which stalls after a store to either.
  FLOATOMIC_FUNCTION bool is_blank() const { return (static_cast<unsigned>(top) | flags) == 0; }

  template <class Real>
  FLOATOMIC_FUNCTION void add(Real x) {
    const float_parts<Real> parts(x);
    flags |= parts.flags;
    if (parts.flags != 0 || parts.digits == 0) return;
    const binned_term cut(parts);
    for (int i = 0; i < 2; ++i) add_to_bin(cut.top - i, as_bin_sum(cut.digits.at[i]));
  }

  FLOATOMIC_FUNCTION void add(const binned_sum& other) {
    flags |= other.flags;
    if (other.top == 0) return;
    for (int i = 0; i < kept_bins; ++i) add_to_bin(other.top - i, other.bins[i]);
    for (bin_sum& bin : bins) {
      if (bin.fits_in(110)) continue;
      flags |= too_many;
      bin = {};
    }
  }

  // Even an amount of 0 says that a term began in that bin, or above it.
  FLOATOMIC_FUNCTION void add_to_bin(int bin, const bin_sum& amount) {
    for (int step = 0; step < kept_bins && top != 0 && top + step < bin; ++step) {
      for (int i = kept_bins - 1; i > 0; --i) bins[i] = bins[i - 1];
      bins[0] = {};
    }
    top = bin > top ? bin : top;
    for (int i = 0; i < kept_bins; ++i) bins[i] = bins[i] + (top - bin == i ? amount : bin_sum{});
  }

  // The sums of the upper and lower digits of terms that began in one bin. There may be only lower
  // ones, which belong to larger terms.
  FLOATOMIC_INLINED void add_window(int bin, bool has_upper, const bin_sum& upper,
                                    const bin_sum& lower) {
    if (has_upper && top == 0) {
      bins[0] = upper;
      bins[1] = lower;
      top = bin;
    } else if (has_upper || !lower.is_zero()) {
      add_to_bin(bin, upper);
      add_to_bin(bin - 1, lower);
    }
  }

  FLOATOMIC_FUNCTION binned_sum negated() const {
    binned_sum result = *this;
    for (bin_sum& bin : result.bins) bin = bin.negated_if(true);
    const unsigned infinities = flags & met_nan;
    if (infinities != 0 && infinities != met_nan) result.flags ^= met_nan;
    return result;
  }

  // The sum is this integer times 2^unit of the smallest Real.
  FLOATOMIC_FUNCTION wide<4> as_integer() const {
    return bins[0].shifted<4>(2 * bin_bits) + bins[1].shifted<4>(bin_bits) + bins[2].shifted<4>(0);
  }

  template <class Real>
  FLOATOMIC_FUNCTION int unit() const {
    return (top - (kept_bins - 1)) * bin_bits - lowest_place<Real>;
  }

  // The old value plus the sum, rounded once.
  template <class Real>
  FLOATOMIC_FUNCTION Real added_to(Real old, unsigned& errors) const {
    if (is_short())
      return detail::rounded_onto(old, as_short(), unit<Real>() + bin_bits, flags, errors);
    return detail::rounded_onto(old, as_integer(), unit<Real>(), flags, errors);
  }

  // The sum alone, for a loop over many. It is infinite if it overflows.
  template <class Real>
  FLOATOMIC_INLINED Real rounded() const {
    unsigned ignored = flags;
    return is_short() ? detail::rounded<Real>(as_short(), unit<Real>() + bin_bits, ignored)
                      : rounded_in_full<Real>(*this);
  }

 private:
  // Most sums need only half the words.
  FLOATOMIC_INLINED bool is_short() const {
    return bins[2].is_zero() && bins[0].fits_in(60) && bins[1].fits_in(110);
  }
  FLOATOMIC_INLINED wide<2> as_short() const { return bins[0].shifted<2>(bin_bits) + bins[1]; }

  template <class Real>
  static FLOATOMIC_CALLED_ON_HOST FLOATOMIC_FUNCTION Real rounded_in_full(binned_sum sum) {
    return detail::rounded<Real>(sum.as_integer(), sum.unit<Real>(), sum.flags);
  }
};

}  // namespace floatomic::detail
