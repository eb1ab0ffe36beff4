// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/bins.hpp>

#include <cstdint>

// A binned sum (bins.hpp) in the form that a CPU adds to fastest.
//
// Problem. Cutting a term into signed integer digits takes a CPU some twenty instructions.
//
// Idea. Keep each bin in a double. Masking a term's low bits off leaves its digits down to the end
// of some bin, with their sign and scale, and the difference of two such numbers is one bin's
// digit. That needs no shift, and two bins go through each vector instruction.
//
// Invariant. A bin holds at most 2^21 digits of 32 bits, so no step ever rounds, in any rounding
// mode. Sums near either end of a double's range, where a step might meet a subnormal or overflow,
// are kept unscaled, and take every term the long way.
namespace floatomic::detail {

// For a term that begins so many places below the highest of the top bin.
struct alignas(16) bin_masks {
  word64 even[2], odd[2];  // What lies in or above bins 0 and 2, and bins 1 and 3.
};

inline constexpr int easy_places = kept_bins * bin_bits - float_parts<double>::precision + 1;

// A template, so that only a file that adds to such bins computes it.
template <int Places>
constexpr pack<bin_masks, Places> make_bin_masks() {
  pack<bin_masks, Places> table{};
  for (int below = 0; below < Places; ++below) {
    for (int bin = 0; bin < kept_bins; ++bin) {
      const int kept = (bin + 1) * bin_bits - below, cut = float_parts<double>::precision - kept;
      (bin % 2 == 0 ? table.at[below].even : table.at[below].odd)[bin / 2] =
          kept <= 0 ? 0 : ~word64{0} << (cut > 0 ? cut : 0);
    }
  }
  return table;
}

// For the host only. Bytes that are all 0 are a blank one.
template <class Real>
class floating_bins {
 public:
  static constexpr std::int32_t most_terms = 1 << 21;

  floating_bins() = default;

  // It has at most `most_terms` terms.
  explicit floating_bins(const binned_sum& sum) : terms_(sum.terms), flags_(sum.flags) {
    set_top(sum.top);
    for (int bin = 0; bin < kept_bins; ++bin)
      bins_[place_of(bin)] = static_cast<double>(sum.bins[bin]) * power_of_2(unit_of(bin));
  }

  binned_sum as_integers() const {
    binned_sum sum;
    for (int bin = 0; bin < kept_bins; ++bin)
      sum.bins[bin] = static_cast<std::int64_t>(bins_[place_of(bin)] * power_of_2(-unit_of(bin)));
    sum.terms = terms_;
    sum.top = top_;
    sum.flags = flags_;
    return sum;
  }

  int top() const { return top_; }
  bool is_blank() const { return top_ == 0 && flags_ == 0; }

  // Lets a sum with no bins take its first term the quick way.
  void prepare_for(Real x) {
    using term = binned_term<Real>;
    if (term::is_normal(x)) set_top(term::place_of(term::exponent_of(x)) / bin_bits);
  }

  // The usual term neither raises the bins nor falls out of them.
  __attribute__((always_inline)) bool add_if_easy([[maybe_unused]] double x) {
#if defined(FLOATOMIC_PASS_HOST)
    static constexpr auto masks = make_bin_masks<places>();
    using two_doubles = double __attribute__((vector_size(16)));
    using two_words = word64 __attribute__((vector_size(16)));

    const auto below =
        static_cast<word64>(first_hard_ - std::int64_t{1} - binned_term<double>::exponent_of(x));
    if (__builtin_expect(below >= easy_places, 0)) return false;
    if (__builtin_expect(terms_ == most_terms, 0)) return false;
    ++terms_;
    const auto down_to = [x](const word64(&mask)[2]) {
      return reinterpret_cast<two_doubles>(reinterpret_cast<two_words>(two_doubles{x, x}) &
                                           two_words{mask[0], mask[1]});
    };
    const two_doubles even = down_to(masks.at[below].even), odd = down_to(masks.at[below].odd);
    two_doubles even_digits = even - two_doubles{0, odd[0]}, odd_digits = odd - even;
    FLOATOMIC_COMPUTE_NOW(even_digits);
    FLOATOMIC_COMPUTE_NOW(odd_digits);
    // A cell is not aligned as a vector is, which memcpy tells every compiler.
    const auto add_to = [](double* pair, two_doubles digits) {
      two_doubles sums;
      memcpy(&sums, pair, sizeof(sums));
      sums += digits;
      memcpy(pair, &sums, sizeof(sums));
    };
    add_to(bins_, even_digits);
    add_to(bins_ + 2, odd_digits);
#endif
    return true;
  }

  // The usual other sum has the same bins, or none.
  bool add_if_easy(const floating_bins& other) {
    const std::int32_t terms = terms_ + other.terms_;
    // One branch, as a processor cannot guess whether a copy is blank.
    if ((other.top_ == 0 ? top_ : other.top_) != top_ || terms > most_terms) return false;
    for (int i = 0; i < kept_bins; ++i) bins_[i] += other.bins_[i];
    terms_ = terms;
    flags_ |= other.flags_;
    return true;
  }

 private:
  static constexpr int places = easy_places, bias = 1023;
  static constexpr int least_exponent = -1074;  // Of a subnormal double.

  static constexpr int place_of(int bin) { return bin % 2 * 2 + bin / 2; }

  static double power_of_2(int exponent) {
    return detail::from_bytes<double>(static_cast<word64>(exponent + bias) << 52);
  }

  int true_unit_of(int bin) const { return (top_ - bin - first_bin) * bin_bits + least_exponent; }
  int unit_of(int bin) const { return first_hard_ > 0 ? true_unit_of(bin) : 0; }

  void set_top(int top) {
    top_ = static_cast<std::uint8_t>(top);
    const bool is_moderate =
        top != 0 && true_unit_of(kept_bins - 1) > -bias && true_unit_of(0) + 53 <= bias;
    first_hard_ = static_cast<std::int16_t>(is_moderate ? true_unit_of(0) + bin_bits + bias : 0);
  }

  double bins_[kept_bins] = {};
  std::int32_t terms_ = 0;
  std::int16_t first_hard_ = 0;  // The least exponent field of a double above the top bin.
  std::uint8_t top_ = 0, flags_ = 0;
};

}  // namespace floatomic::detail
