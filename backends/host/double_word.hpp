// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/bits.hpp>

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
#elif defined(__aarch64__) && defined(__ARM_FEATURE_ATOMICS)
inline constexpr bool has_double_word_cas = true;

// Each pair must start at an even register. The builtin crashes GCC 12 on a constant zero.
FLOATOMIC_FUNCTION word128 double_word_cas(word128* cell, word128 expected, word128 desired) {
  register word64 x0 asm("x0") = expected.low, x1 asm("x1") = expected.high;
  register word64 x2 asm("x2") = desired.low, x3 asm("x3") = desired.high;
  asm volatile("caspal %0, %1, %3, %4, %2"
               : "+r"(x0), "+r"(x1), "+Q"(*cell)
               : "r"(x2), "r"(x3)
               : "memory");
  return {x0, x1};
}
#elif defined(__aarch64__)
inline constexpr bool has_double_word_cas = true;

// A pair is known to be read in one piece only once a store to it succeeds, so a failed comparison
// writes back what it found. GCC 12's builtin does not.
FLOATOMIC_FUNCTION word128 double_word_cas(word128* cell, word128 expected, word128 desired) {
  word128 found, stored;
  int failed;
  asm volatile(
      "0: ldaxp %0, %1, %5\n"
      "cmp %0, %6\n"
      "ccmp %1, %7, #0, eq\n"
      "csel %2, %8, %0, eq\n"
      "csel %3, %9, %1, eq\n"
      "stlxp %w4, %2, %3, %5\n"
      "cbnz %w4, 0b"
      : "=&r"(found.low), "=&r"(found.high), "=&r"(stored.low), "=&r"(stored.high), "=&r"(failed),
        "+Q"(*cell)
      : "r"(expected.low), "r"(expected.high), "r"(desired.low), "r"(desired.high)
      : "cc", "memory");
  return found;
}
#elif defined(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16)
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
  // Intel and AMD guarantee that an aligned vector load is atomic on their processors with AVX.
  // Other makers' processors take the CAS.
  if (__builtin_cpu_supports("avx") && (__builtin_cpu_is("intel") || __builtin_cpu_is("amd"))) {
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
