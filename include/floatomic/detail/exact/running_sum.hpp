// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/bins.hpp>

#include <cstdint>

// A binned sum (bins.hpp) for the inner loop of a kernel.
//
// Problem. A force kernel has three such sums, and their instructions outnumber its own.
//
// Idea. Keep at hand only the digits of recent terms that begin in one bin, in one word each. They
// are too few to make it wrap. Any other term first moves them to the *rest*.
//
// Cost. Under twenty instructions for a term, and some hundred each time that the bin changes.
namespace floatomic::detail {

class running_sum {
  using term = easy_term<double>;

 public:
  template <class Real>
  FLOATOMIC_INLINED void add(Real x) {
    // A subnormal float may widen to 0, and is then unusual like any other.
    const word64 bits = detail::to_word(static_cast<double>(x));
    const std::uint32_t scaled = high_half(bits) + scale();
    const std::uint32_t height = 2 * (scaled - high_half(float_format<double>::one));
    if (__builtin_expect(height < high_half(term::bin_height) && terms_ != most_terms, 1)) {
      const two_digits digits =
          term::digits_of(word64{scaled} << 32 | static_cast<std::uint32_t>(bits));
      for (int i = 0; i < 2; ++i) digits_.at[i] += digits.at[i];
      ++terms_;
    } else if (detail::magnitude_bits(x) != 0) {
#if defined(FLOATOMIC_PASS_HOST)
      // A call that saw this object would keep it out of the registers.
      running_sum copy = *this;
      copy.add_unusual(x);
      *this = copy;
#else
      add_unusual(x);
#endif
    }
  }

  FLOATOMIC_FUNCTION void add(const binned_sum& other) {
    binned_sum sum = rest();
    sum.add(other);
    set_rest(sum);
  }

  FLOATOMIC_FUNCTION binned_sum whole() const {
    binned_sum sum = rest();
    const auto lowest_place =
        detail::from_bytes<double>(float_format<double>::one - (word64{scale()} << 32));
    if (terms_ > 0)
      sum.add_window(term::top_of(lowest_place), true, as_bin_sum(digits_.at[0]),
                     as_bin_sum(digits_.at[1]));
    return sum;
  }

 private:
  static constexpr int most_terms = 1 << (63 - bin_bits);
  static constexpr std::uint32_t first_scale = 38 << 20;  // For the commonest bin.
  static constexpr int rest_words = sizeof(binned_sum) / sizeof(word64);

  // This keeps the rest in a GPU's memory. It would take 14 registers.
#if defined(FLOATOMIC_PASS_GPU)
  using rest_word = volatile word64;
#else
  using rest_word = word64;
#endif

  static FLOATOMIC_INLINED std::uint32_t high_half(word64 bits) {
    return static_cast<std::uint32_t>(bits >> 32);
  }

  // The high half of what scales a term (bins.hpp).
  FLOATOMIC_INLINED std::uint32_t scale() const { return first_scale + scale_from_first_; }

  template <class Real>
  FLOATOMIC_CALLED_ON_HOST FLOATOMIC_FUNCTION void add_unusual(Real x) {
    const auto wide = static_cast<double>(x);
    const int bin = term::top_of(wide);
    if (terms_ > 0 || !term::is_easy(bin)) {
      binned_sum sum = whole();
      if (!term::is_easy(bin)) sum.add(x);
      set_rest(sum);
      digits_ = {};
      terms_ = 0;
      if (!term::is_easy(bin)) return;
    }
    scale_from_first_ = high_half(term::scale_for(bin)) - first_scale;
    digits_ = term::digits_of(wide, bin);
    terms_ = 1;
  }

  FLOATOMIC_FUNCTION binned_sum rest() const {
    pack<word64, rest_words> words;
    FLOATOMIC_UNROLL
    for (int i = 0; i < rest_words; ++i) words.at[i] = static_cast<const rest_word&>(rest_[i]);
    return detail::from_bytes<binned_sum>(words);
  }

  FLOATOMIC_FUNCTION void set_rest(const binned_sum& sum) {
    const auto words = detail::from_bytes<pack<word64, rest_words>>(sum);
    FLOATOMIC_UNROLL
    for (int i = 0; i < rest_words; ++i) static_cast<rest_word&>(rest_[i]) = words.at[i];
  }

  two_digits digits_{};
  std::uint32_t scale_from_first_ = 0;
  int terms_ = 0;
  word64 rest_[rest_words] = {};
};

}  // namespace floatomic::detail
