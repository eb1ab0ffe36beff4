// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <cstdint>
#include <type_traits>

namespace floatomic::detail {

// The read-modify-writes that a processor may have besides CAS. An operation names the one that
// performs it, and a back end says which it has.
enum class instruction { none, add, min, max, bit_and, bit_or, bit_xor };

// Where a cell lies. Scratch is a GPU block's shared memory, and global is all other memory but a
// GPU thread's stack.
enum class region { global, scratch };

// Two halves in one word, the one at the lower address in the low bits.
template <int FractionBits>
struct half_pair {
  std::uint32_t bits;
};

template <instruction I>
inline constexpr bool is_extreme = I == instruction::min || I == instruction::max;

template <instruction I>
inline constexpr bool is_bitwise =
    I == instruction::bit_and || I == instruction::bit_or || I == instruction::bit_xor;

// The integers that all processors have atomic arithmetic for.
template <class Number>
inline constexpr bool is_full_integer = std::is_integral_v<Number> && sizeof(Number) >= 4;

}  // namespace floatomic::detail
