// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/platform.hpp>

#include <type_traits>

// The integer min and max of AArch64's Large System Extensions. GCC has no builtin for them.
namespace floatomic::detail {

#if defined(__aarch64__) && defined(__ARM_FEATURE_ATOMICS)
inline constexpr bool has_lse = true;

// An instruction's name must be a string literal, so its suffixes are chosen by macros.
#define FLOATOMIC_LSE_SIZED(name)                                                        \
  if constexpr (sizeof(Integer) == 4) {                                                  \
    asm volatile(name " %w2, %w0, %1" : "=r"(old), "+Q"(*cell) : "r"(value) : "memory"); \
  } else {                                                                               \
    asm volatile(name " %x2, %x0, %1" : "=r"(old), "+Q"(*cell) : "r"(value) : "memory"); \
  }
#define FLOATOMIC_LSE(name)                   \
  if constexpr (S::acquires || S::releases) { \
    FLOATOMIC_LSE_SIZED(name "al")            \
  } else {                                    \
    FLOATOMIC_LSE_SIZED(name)                 \
  }

template <class S, bool IsMax, class Integer>
FLOATOMIC_FUNCTION Integer lse_fetch_extreme(Integer* cell, Integer value) {
  Integer old;
  if constexpr (IsMax && std::is_signed_v<Integer>) {
    FLOATOMIC_LSE("ldsmax")
  } else if constexpr (IsMax) {
    FLOATOMIC_LSE("ldumax")
  } else if constexpr (std::is_signed_v<Integer>) {
    FLOATOMIC_LSE("ldsmin")
  } else {
    FLOATOMIC_LSE("ldumin")
  }
  return old;
}

#undef FLOATOMIC_LSE
#undef FLOATOMIC_LSE_SIZED
#else
inline constexpr bool has_lse = false;

template <class S, bool IsMax, class Integer>
Integer lse_fetch_extreme(Integer* cell, Integer value);
#endif

}  // namespace floatomic::detail
