// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/primitives.hpp>

// The CPU's instructions. They have no tag: they serve every host call but those of backend::cas.
#if defined(FLOATOMIC_PASS_HOST)
#include <floatomic/backends/host/double_word.hpp>
#include <floatomic/backends/host/lse.hpp>

#include <cstdio>
#include <cstdlib>

namespace floatomic::detail {

#if defined(__x86_64__)
// The compiler would supply a CAS loop.
inline constexpr bool returns_old_bits = false;
#else
inline constexpr bool returns_old_bits = true;
#endif

// A thread that loses a CAS tries again at once. Pausing triples the speed where all threads want
// one cell, but divides it by as much where a few hot cells lie among many cold ones.
struct host_primitives : basic_primitives {
  static constexpr std::size_t narrowest_word = 1, widest_word = has_double_word_cas ? 16 : 8;
  template <class Word>
  static constexpr bool swaps = sizeof(Word) <= 8;
  template <instruction I, class Number, class S, region Region, bool Returns>
  static constexpr bool has_native =
      std::is_integral_v<Number> &&
      (I == instruction::add || (is_bitwise<I> && (!Returns || returns_old_bits)) ||
       (is_extreme<I> && is_full_integer<Number> && has_lse));

  template <class S, class Word>
  static FLOATOMIC_FUNCTION Word load(const Word* cell) {
    if constexpr (sizeof(Word) == 16) {
      return double_word_load(cell);
    } else {
      return __atomic_load_n(cell, (builtin_order<S, true, false>));
    }
  }

  template <class S, class Word>
  static FLOATOMIC_FUNCTION Word compare_exchange(Word* cell, Word expected, Word desired) {
    if constexpr (sizeof(Word) == 16) {
      return double_word_cas(cell, expected, desired);
    } else {
      __atomic_compare_exchange_n(cell, &expected, desired, false, builtin_order<S>,
                                  (builtin_order<S, true, false>));
      return expected;
    }
  }

  template <class S, class Word>
  static FLOATOMIC_FUNCTION void store(Word* cell, Word value) {
    __atomic_store_n(cell, value, (builtin_order<S, false, true>));
  }

  template <class S, class Word>
  static FLOATOMIC_FUNCTION Word exchange(Word* cell, Word value) {
    return __atomic_exchange_n(cell, value, builtin_order<S>);
  }

  template <class S, bool Returns, class Word>
  static FLOATOMIC_FUNCTION Word add(Word* cell, Word value) {
    return __atomic_fetch_add(cell, value, builtin_order<S>);
  }

  template <class S, instruction I, bool Returns, class Word>
  static FLOATOMIC_FUNCTION Word fetch_bits(Word* cell, Word value) {
    const Word old = I == instruction::bit_and  ? __atomic_fetch_and(cell, value, builtin_order<S>)
                     : I == instruction::bit_or ? __atomic_fetch_or(cell, value, builtin_order<S>)
                                                : __atomic_fetch_xor(cell, value, builtin_order<S>);
    return Returns ? old : value;
  }

  template <class S, bool IsMax, bool Returns = true, class Integer>
  static FLOATOMIC_FUNCTION Integer fetch_extreme(Integer* cell, Integer value) {
    return lse_fetch_extreme<S, IsMax>(cell, value);
  }

  [[noreturn]] static FLOATOMIC_FUNCTION void stop(const char* message) {
    std::fprintf(stderr, "%s\n", message);
    std::abort();
  }
};

using native_primitives = host_primitives;

}  // namespace floatomic::detail
#endif
