// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/fixed_point.hpp>

#include <cstdint>

// Sums that are the same in every order, in one pass, with no bound and a few words of memory.
//
// Problem. A short integer sum needs a scale, and the right one is not known until the last term.
//
// Idea (Demmel and Nguyen's binning). The positions of binary digits are cut into bins of 32, at
// places that never move. A term is cut along the same lines into up to three digits, and each bin
// adds up its own digits as integers. No bin ever carries into another. A sum keeps four bins: the
// one in which its largest term begins, and the three below. A larger term pushes low bins out.
//
// Invariant. Each kept bin holds the exact sum of all digits that fall into it. A bin that is kept
// in the end was never pushed out, so the result depends only on the set of terms.
//
// Accuracy. At least 96 digits are kept below the first of the largest term. So each term loses
// less than 2^-96 of the largest, and 2^43 terms less than half of a double's epsilon of it.
namespace floatomic::detail {

inline constexpr int bin_bits = 32, kept_bins = 4;
// The number of the bin that holds the smallest double. Those from 0 to 3 stand for "none".
inline constexpr int first_bin = 8;

// Where the smallest Real lies, counted from the lowest place of bin 0. Floats and doubles have the
// same bins, so a sum of one can be added to a sum of the other.
template <class Real>
inline constexpr int lowest_place = first_bin * bin_bits + (sizeof(Real) == 4 ? 1074 - 149 : 0);

// Whether a sum with this top bin can reach half the last digit of the largest Real. If not, adding
// it to a finite Real cannot overflow. A bin's total is below 2^78.
template <class Real>
FLOATOMIC_FUNCTION bool can_overflow(int top_bin) {
  return top_bin * bin_bits - lowest_place<Real> + 79 >= float_parts<Real>::last_position;
}

// A finite number, cut into bins. The first digit belongs to the bin `top`, and the others below.
template <class Real>
struct binned_term {
  static constexpr int length = sizeof(Real) == 8 ? 3 : 2;
  static constexpr int precision = float_parts<Real>::precision;
  static constexpr int last_exponent = float_parts<Real>::last_position + 1;

  std::int64_t digits[length];
  int top;

  FLOATOMIC_FUNCTION explicit binned_term(const float_parts<Real>& x)
      : binned_term(x.digits << (64 - precision), x.is_negative, ~place_of(x.position + 1)) {
    top = place_of(x.position + 1) / bin_bits;
  }

  // The same with fewer steps.
  static FLOATOMIC_FUNCTION binned_term of_normal(Real x) {
    binned_term cut = of_normal(x, ~place_of(exponent_of(x)));
    cut.top = place_of(exponent_of(x)) / bin_bits;
    return cut;
  }

  // Only the digits, of a number that begins `below` places under the highest of some bin.
  static FLOATOMIC_FUNCTION binned_term of_normal(Real x, int below) {
    return {word64{detail::to_word(x)} << (64 - precision) | word64{1} << 63,
            detail::has_sign_bit(x), below};
  }

  static FLOATOMIC_FUNCTION int exponent_of(Real x) {
    return static_cast<int>(detail::to_word(x) << 1 >> precision);
  }
  static FLOATOMIC_FUNCTION bool is_normal(Real x) {
    return static_cast<unsigned>(exponent_of(x) - 1) < last_exponent;
  }

  // Where a number with that exponent field begins, counted from the lowest place of bin 0.
  static FLOATOMIC_FUNCTION int place_of(int exponent) {
    return exponent + precision - 2 + lowest_place<Real>;
  }

 private:
  // `leading` has the number's digits from its highest bit down.
  FLOATOMIC_FUNCTION binned_term(word64 leading, bool is_negative, int below) : top(0) {
    const int shift = below & (bin_bits - 1);
    const word64 upper = leading >> shift;
    const word64 magnitudes[] = {upper >> bin_bits, upper & 0xffffffff,
                                 leading << bin_bits >> shift & 0xffffffff};
    const std::int64_t sign = -std::int64_t{is_negative} | 1;
    for (int i = 0; i < length; ++i) digits[i] = sign * static_cast<std::int64_t>(magnitudes[i]);
  }
};

// Makes room for higher bins. It indexes by no run-time value, so a GPU keeps them in registers.
FLOATOMIC_FUNCTION void push_down(std::int64_t (&bins)[kept_bins], int steps) {
  for (int step = 0; step < steps && step < kept_bins; ++step) {
    for (int i = kept_bins - 1; i > 0; --i) bins[i] = bins[i - 1];
    bins[0] = 0;
  }
}

// The sum of one thread. It counts its terms, so that no bin can wrap.
struct binned_sum {
  static constexpr std::int32_t most_terms = 0x7fffffff;

  std::int64_t bins[kept_bins] = {};  // The top one first.
  std::int32_t terms = 0;
  std::uint8_t top = 0, flags = 0;
  std::int16_t highest_easy = -1;  // The exponent field that fills the top bin, or -1 if unknown.

  // The usual case on a CPU: a normal term that neither raises the bins nor falls out of them.
  template <class Real>
  __attribute__((always_inline)) bool add_if_easy(Real x) {
    using term = binned_term<Real>;
    const auto below = static_cast<word64>(highest_easy - std::int64_t{term::exponent_of(x)});
    std::int32_t more = 0;
    if (below >= easy_exponents<Real> || __builtin_add_overflow(terms, 1, &more)) return false;
    terms = more;
    const term cut = term::of_normal(x, static_cast<int>(below));
    std::int64_t* const first = bins + below / bin_bits;
    for (int i = 0; i < term::length; ++i) first[i] += cut.digits[i];
    return true;
  }

  template <class Real>
  FLOATOMIC_FUNCTION void add(Real x) {
    const float_parts<Real> parts(x);
    if (!count(1, parts.flags) || parts.flags != 0) return;
    const binned_term<Real> cut(parts);
    raise_to(cut.top);
    find_easy_terms<Real>();
    const int depth = top - cut.top;
    for (int bin = 0; bin < kept_bins; ++bin) {
      std::int64_t digit = 0;
      for (int i = 0; i < cut.length && i <= bin; ++i)
        digit = depth == bin - i ? cut.digits[i] : digit;
      bins[bin] += digit;
    }
  }

  FLOATOMIC_FUNCTION void add(binned_sum other) {
    if (!count(other.terms, other.flags) || other.top == 0) return;
    raise_to(other.top);
    other.raise_to(top);
    for (int bin = 0; bin < kept_bins; ++bin) bins[bin] += other.bins[bin];
  }

  FLOATOMIC_FUNCTION bool has_room_for(std::int32_t more) const {
    return more <= most_terms - terms;
  }

  FLOATOMIC_FUNCTION binned_sum negated() const {
    binned_sum result = *this;
    for (std::int64_t& bin : result.bins) bin = -bin;
    const unsigned infinities = flags & met_nan;
    if (infinities != 0 && infinities != met_nan) result.flags ^= met_nan;
    return result;
  }

 private:
  template <class Real>
  static constexpr int easy_exponents = (kept_bins - binned_term<Real>::length + 1) * bin_bits;

  // At both ends of the range no term is easy, as subnormals or infinities would pass for one.
  template <class Real>
  FLOATOMIC_FUNCTION void find_easy_terms() {
    using term = binned_term<Real>;
    const int highest = (top + 1) * bin_bits - 1 - term::place_of(0);
    const bool are_normal = highest >= easy_exponents<Real> && highest <= term::last_exponent;
    highest_easy = static_cast<std::int16_t>(are_normal ? highest : -1);
  }

  FLOATOMIC_FUNCTION bool count(std::int32_t more, unsigned their_flags) {
    const bool fits = has_room_for(more);
    flags = static_cast<std::uint8_t>(flags | their_flags | (fits ? 0U : too_many));
    if (fits) terms += more;
    return fits;
  }

  FLOATOMIC_FUNCTION void raise_to(int bin) {
    if (bin <= top) return;
    if (top != 0) detail::push_down(bins, bin - top);
    top = static_cast<std::uint8_t>(bin);
    highest_easy = -1;
  }
};

// The sum of many threads and ranks, ready to be rounded. A bin holds low + high * 2^32, and `low`
// grows by less than 2^32 for each part that is added.
struct bin_total {
  static constexpr std::int64_t most_high = std::int64_t{1} << 45;

  std::int64_t low[kept_bins] = {}, high[kept_bins] = {};
  int top = 0;
  unsigned flags = 0;

  bin_total() = default;

  FLOATOMIC_FUNCTION explicit bin_total(const binned_sum& sum) : top(sum.top), flags(sum.flags) {
    for (int bin = 0; bin < kept_bins; ++bin) set(bin, sum.bins[bin]);
  }

  FLOATOMIC_FUNCTION bool is_blank() const { return top == 0 && flags == 0; }

  FLOATOMIC_FUNCTION void set(int bin, std::int64_t value) {
    low[bin] = value & 0xffffffff;
    high[bin] = value >> bin_bits;
  }

  FLOATOMIC_FUNCTION void add(bin_total other) {
    raise_to(other.top);
    other.raise_to(top);
    flags |= other.flags;
    for (int bin = 0; bin < kept_bins; ++bin) {
      low[bin] += other.low[bin];
      high[bin] += other.high[bin];
      if (high[bin] > most_high || high[bin] < -most_high) {
        flags |= too_many;
        high[bin] = 0;
      }
    }
  }

  // The sum is this integer times 2^unit of the smallest Real.
  FLOATOMIC_FUNCTION wide<3> as_integer() const {
    wide<3> sum{};
    std::int64_t carry = 0;
    for (int limb = 0; limb < kept_bins; ++limb) {
      const int bin = kept_bins - 1 - limb;
      const std::int64_t column = low[bin] + carry;
      sum.at[limb / 2] |= static_cast<word64>(column & 0xffffffff) << limb % 2 * bin_bits;
      carry = high[bin] + (column >> bin_bits);
    }
    sum.at[2] = static_cast<word64>(carry);
    return sum;
  }

  template <class Real>
  FLOATOMIC_FUNCTION int unit() const {
    return (top - (kept_bins - 1)) * bin_bits - lowest_place<Real>;
  }

  // The old value plus the sum, rounded once.
  template <class Real>
  FLOATOMIC_FUNCTION Real added_to(Real old, unsigned& errors) const {
    return detail::rounded_onto(old, as_integer(), unit<Real>(), flags, errors);
  }

 private:
  FLOATOMIC_FUNCTION void raise_to(int bin) {
    if (bin <= top) return;
    detail::push_down(low, bin - top);
    detail::push_down(high, bin - top);
    top = bin;
  }
};

}  // namespace floatomic::detail
