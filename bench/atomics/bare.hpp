// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/bits.hpp>

// The processor's integer atomics, with nothing of the library in between.
namespace bench::bare {

template <class Word>
FLOATOMIC_FUNCTION Word compare_exchange(Word* cell, Word expected, Word desired) {
#if defined(FLOATOMIC_PASS_HOST)
  __atomic_compare_exchange_n(cell, &expected, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#else
  return atomicCAS(cell, expected, desired);
#endif
}

template <class Word>
FLOATOMIC_FUNCTION Word add(Word* cell, Word value) {
#if defined(FLOATOMIC_PASS_HOST)
  return __atomic_fetch_add(cell, value, __ATOMIC_RELAXED);
#else
  return atomicAdd(cell, value);
#endif
}

template <class Word>
FLOATOMIC_FUNCTION Word max(Word* cell, Word value) {
#if defined(FLOATOMIC_PASS_HOST)
  Word old = __atomic_load_n(cell, __ATOMIC_RELAXED);
  while (old < value && !__atomic_compare_exchange_n(cell, &old, value, false, __ATOMIC_RELAXED,
                                                     __ATOMIC_RELAXED)) {
  }
  return old;
#else
  return atomicMax(cell, value);
#endif
}

}  // namespace bench::bare
