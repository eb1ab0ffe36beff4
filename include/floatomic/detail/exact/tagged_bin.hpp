// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/bins.hpp>

#include <type_traits>

namespace floatomic::detail {

// One bin (bins.hpp) in one word, with its own name, so that threads can share it.
//
// Bin b lives in slot b mod 4 of its cell, under the tag b / 4. The word is the tag, in its highest
// five bits, plus a signed sum. So an integer add changes the sum and leaves the tag. Two words
// combine in any order: the higher tag wins, and equal tags add. A word of 0 is blank.
template <class Word>
struct tagged_bin {
  using number = std::make_signed_t<Word>;
  static constexpr int sum_bits = 8 * sizeof(Word) - 5;

  static FLOATOMIC_FUNCTION Word of(int tag, number sum) {
    return (static_cast<Word>(tag) << sum_bits) + static_cast<Word>(sum);
  }
  static FLOATOMIC_FUNCTION int tag_in(Word word) {
    return static_cast<int>((word + (Word{1} << (sum_bits - 1))) >> sum_bits);
  }
  static FLOATOMIC_FUNCTION number sum_in(Word word) { return static_cast<number>(word << 5) >> 5; }

  // Whether the word has that tag, and a sum from -2^Bits to below 2^Bits.
  template <int Bits>
  static FLOATOMIC_FUNCTION bool is_within(Word word, int tag) {
    return (word - of(tag, -(number{1} << Bits))) >> (Bits + 1) == 0;
  }
};

// Above every bin's. In slot 0 it stands for plus infinity, in slot 1 for minus infinity, and in
// both for a NaN.
inline constexpr int infinite_tag = 30;

}  // namespace floatomic::detail
