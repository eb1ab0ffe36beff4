// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

// The few names that floatomic takes from HIP's headers, which build only with a Clang of their own
// age. With these, any Clang can compile the library's device code. Nothing built so is ever run.

#include <cstddef>

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))

template <class T, unsigned Count>
struct HIP_vector_type;

__device__ inline unsigned __lane_id() {
  return __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
}

__device__ inline unsigned long long __ballot(int vote) {
  constexpr int not_equal = 33;
  return __builtin_amdgcn_uicmp(vote, 0, not_equal);
}

__device__ inline void* memcpy(void* to, const void* from, std::size_t size) {
  return __builtin_memcpy(to, from, size);
}

__device__ void __assert_fail(const char*, const char*, unsigned, const char*);

// Clang's own <new> and its kernel stubs name these.
extern "C" __device__ void* malloc(std::size_t);
extern "C" __device__ void free(void*);
extern "C" int hipLaunchKernel(...);
