// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/platform.hpp>

// The floating-point adds of global memory: relaxed, at device scope. __hip_atomic_fetch_add is no
// way to them, for whether it gives the instruction or a loop depends on flags and Clang's version.
#if defined(FLOATOMIC_PASS_AMD)
namespace floatomic::detail {

template <class T>
using global_cell = __attribute__((address_space(1))) T;

template <class Number, bool Returns>
inline constexpr bool has_global_add = false;

#if defined(__SPIRV__)
// The GPU is chosen when the program runs, and Clang claims every builtin. So none is used.
#elif defined(__gfx908__)
template <>
inline constexpr bool has_global_add<float, false> = true;

// This one returns nothing, so Clang refuses the builtin. A later fence cannot know that the add
// is in flight, hence the wait.
FLOATOMIC_DEVICE float global_add(float* cell, float value) {
  asm volatile("global_atomic_add_f32 %0, %1, off\ns_waitcnt vmcnt(0)"
               :
               : "v"(cell), "v"(value)
               : "memory");
  return value;
}
#elif defined(__GFX12__) && __clang_major__ < 20
template <bool Returns>
inline constexpr bool has_global_add<float, Returns> = true;

// Here the builtin would leave out the scope.
FLOATOMIC_DEVICE float global_add(float* cell, float value) {
  float old;
  asm volatile(
      "global_atomic_add_f32 %0, %1, %2, off th:TH_ATOMIC_RETURN scope:SCOPE_DEV\ns_wait_loadcnt 0"
      : "=v"(old)
      : "v"(cell), "v"(value)
      : "memory");
  return old;
}
#elif __has_builtin(__builtin_amdgcn_global_atomic_fadd_f32) && \
    (__clang_major__ >= 15 || defined(__gfx90a__))  // Clang 14 claims it for every target.
template <bool Returns>
inline constexpr bool has_global_add<float, Returns> = true;

FLOATOMIC_DEVICE float global_add(float* cell, float value) {
  return __builtin_amdgcn_global_atomic_fadd_f32((global_cell<float>*)cell, value);
}

#if __has_builtin(__builtin_amdgcn_global_atomic_fadd_f64)
template <bool Returns>
inline constexpr bool has_global_add<double, Returns> = true;

FLOATOMIC_DEVICE double global_add(double* cell, double value) {
  return __builtin_amdgcn_global_atomic_fadd_f64((global_cell<double>*)cell, value);
}
#endif
#endif

template <class Number>
__device__ Number global_add(Number* cell, Number value) = delete;

}  // namespace floatomic::detail
#endif
