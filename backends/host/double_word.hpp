// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/bits.hpp>

// Sequentially consistent access to 16 bytes. The __atomic builtins would need libatomic.
namespace floatomic::detail {

#if defined(__x86_64__)
inline constexpr bool has_double_word_cas = true;

FLOATOMIC_FUNCTION word128 double_word_cas(word128* cell, word128 expected, word128 desired) {
  asm volatile("lock cmpxchg16b %0"
               : "+m"(*cell), "+a"(expected.low), "+d"(expected.high)
               : "b"(desired.low), "c"(desired.high)
               : "cc", "memory");
  return expected;
}
#elif defined(__aarch64__) || defined(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16)
inline constexpr bool has_double_word_cas = true;

FLOATOMIC_FUNCTION word128 double_word_cas(word128* cell, word128 expected, word128 desired) {
  return from_bytes<word128>(__sync_val_compare_and_swap(reinterpret_cast<__uint128_t*>(cell),
                                                         from_bytes<__uint128_t>(expected),
                                                         from_bytes<__uint128_t>(desired)));
}
#else
inline constexpr bool has_double_word_cas = false;

word128 double_word_cas(word128* cell, word128 expected, word128 desired);
#endif

template <class Word>
FLOATOMIC_FUNCTION Word double_word_load(const Word* cell) {
#if defined(__x86_64__)
  // Intel and AMD guarantee that an aligned vector load is atomic on processors with AVX.
  if (__builtin_cpu_supports("avx")) {
    word64 __attribute__((vector_size(16))) loaded;
#if defined(__AVX__)
    asm volatile("vmovdqa %1, %0" : "=x"(loaded) : "m"(*cell) : "memory");
#else
    asm volatile("movdqa %1, %0" : "=x"(loaded) : "m"(*cell) : "memory");
#endif
    return from_bytes<Word>(loaded);
  }
#endif
  return double_word_cas(const_cast<Word*>(cell), Word{}, Word{});
}

}  // namespace floatomic::detail
