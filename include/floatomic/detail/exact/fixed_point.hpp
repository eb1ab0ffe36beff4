// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/operations/sums.hpp>
#include <floatomic/detail/exact/sum_errors.hpp>
#include <floatomic/detail/exact/wide_integer.hpp>

// Converts between floats and wide integers, which add up without rounding.
//
// Every finite float is a whole multiple of the smallest subnormal. A position counts binary digits
// up from there, and an integer with the unit u counts multiples of 2^u of them. Taking a float
// apart is exact, and putting one together rounds once, to nearest even. Both use only integer
// steps, so no compiler flag or rounding mode changes them. Infinities and NaNs travel beside the
// integer, as flags.
namespace floatomic::detail {

// A float, a double, or the members of a complex number or other struct of them.
template <class T, bool = add_op::kind_of<T> == kind::memberwise>
struct reals_of {
  static_assert(is_float_or_double<T>,
                "floatomic: reproducible sums take floats, doubles, and complex numbers or "
                "structs of them that have no + or += or are declared floatomic::memberwise");
  using real = T;
  static constexpr int count = 1;
};
template <class T>
struct reals_of<T, true> {
  using real = member_of<T>;
  static constexpr int count = member_count<T>;
};

template <class T>
FLOATOMIC_FUNCTION auto reals_in(const T& x) {
  return detail::from_bytes<pack<typename reals_of<T>::real, reals_of<T>::count>>(x);
}

// A finite number is its digits times 2^position.
template <class Real>
struct float_parts {
  using format = float_format<Real>;
  static constexpr int precision = format::fraction_bits + 1;
  static constexpr int last_position =
      static_cast<int>(format::infinity >> format::fraction_bits) - 2;

  word64 digits;
  int position;
  bool is_negative;
  unsigned flags;  // Not zero if it is not finite.

  FLOATOMIC_FUNCTION explicit float_parts(Real x) : is_negative(detail::has_sign_bit(x)), flags(0) {
    const word64 bits = detail::magnitude_bits(x);
    const auto exponent = static_cast<int>(bits >> format::fraction_bits);
    position = exponent > 0 ? exponent - 1 : 0;
    digits = bits - (static_cast<word64>(position) << format::fraction_bits);
    if (bits >= format::infinity) {
      flags = bits > format::infinity ? met_nan
              : is_negative           ? met_minus_infinity
                                      : met_plus_infinity;
    }
  }

  // Whether in_units(unit) is inexact.
  FLOATOMIC_FUNCTION bool has_digits_below(int unit) const {
    return wide<1>{{digits}}.has_bits_below(unit - position);
  }

  // The digits below 2^unit give way to a set digit at 2^unit. Rounding a sum at a much higher
  // digit then still sees that something lay there, and on which side.
  FLOATOMIC_FUNCTION float_parts with_sticky_bit(int unit) const {
    float_parts kept = *this;
    if (has_digits_below(unit)) {
      kept.digits = wide<1>{{digits}}.bits_from(unit - position) | 1;
      kept.position = unit;
    }
    return kept;
  }

  // In units of 2^unit, rounded toward zero.
  template <int Words>
  FLOATOMIC_FUNCTION wide<Words> in_units(int unit) const {
    return wide<1>{{digits}}.template shifted<Words>(position - unit).negated_if(is_negative);
  }
};

// The float nearest to sum times 2^unit, or the IEEE result if the flags hold a NaN or infinity.
template <class Real, int Words>
FLOATOMIC_INLINED Real rounded(const wide<Words>& sum, int unit, unsigned& flags) {
  using format = float_format<Real>;
  using word = typename format::word;
  if ((flags & met_nan) == met_nan) return detail::from_bytes<Real>(word{format::quiet_nan});
  if ((flags & met_nan) != 0) {
    return detail::from_bytes<Real>(static_cast<word>(
        format::infinity | ((flags & met_minus_infinity) != 0 ? format::sign : 0)));
  }
  word64 leading = 0;
  const int top = sum.negated_if(sum.is_negative()).find_leading(leading);
  if (top < 0) return 0;
  // The position of the result's last digit. A subnormal has that at 0, and so fewer digits.
  int position = top + unit - format::fraction_bits;
  if (__builtin_expect(position < 0, 0)) {
    const wide<2> whole{{leading}};
    leading = whole.bits_from(-position) | word64{whole.has_bits_below(-position)};
    position = 0;
  }
  const word64 digits = leading >> (63 - format::fraction_bits);
  const word64 rest = leading << (format::fraction_bits + 1), half = word64{1} << 63;
  // An odd last digit lifts a rest of just a half above that, so a tie goes to the even side. The
  // leading digit adds 1 to the exponent field, as does a rounding that carries out of the digits.
  word64 bits = (static_cast<word64>(position) << format::fraction_bits) + digits +
                word64{(rest | (digits & 1)) > half};
  if (position > float_parts<Real>::last_position || bits >= format::infinity) {
    flags |= overflowed;
    bits = format::infinity;
  }
  return detail::from_bytes<Real>(
      static_cast<word>(bits | word64{sum.is_negative()} * format::sign));
}

// What a target held, plus sum times 2^sum_unit, rounded once. A zero sum leaves the target's bits.
//
// The sum has 14 bits to spare. The two are added in one word more, which holds the larger one
// whole, with at least a word to spare below it. The smaller may lose digits:
//  - An old value that does is still able to break a tie in the sum, so it keeps a sticky bit.
//  - A sum that does is below 2^-14 of the old value's last digit, and cannot change it.
template <class Real, int Words>
FLOATOMIC_FUNCTION Real rounded_onto(Real target, const wide<Words>& sum, int sum_unit,
                                     unsigned flags, unsigned& errors) {
  if (flags == 0 && sum.is_zero()) return target;
  Real result;
  if (detail::magnitude_bits(target) == 0) {
    result = detail::rounded<Real>(sum, sum_unit, flags);
  } else {
    const float_parts<Real> old(target);
    flags |= old.flags;
    const int below_old = old.position - 64 * Words;
    const int unit = sum_unit - 64 > below_old ? sum_unit - 64 : below_old;
    result = detail::rounded<Real>(sum.template shifted<Words + 1>(sum_unit - unit) +
                                       old.with_sticky_bit(unit).template in_units<Words + 1>(unit),
                                   unit, flags);
  }
  errors |= flags & sum_errors;
  return result;
}

}  // namespace floatomic::detail
