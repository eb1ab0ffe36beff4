// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The GPU toolkit's own types, under the macros of PyTorch's extensions and the typedefs of ports.

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __CUDA_NO_HALF_CONVERSIONS__
#define __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __HIP_NO_HALF_CONVERSIONS__

#include <floatomic/atomic.hpp>

#if defined(__HIP__)
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
using __nv_bfloat16 = hip_bfloat16;
using bfloat = __nv_bfloat16;
#else
#include <cuda_bf16.h>
#include <cuda_fp16.h>
using __hip_bfloat16 = __nv_bfloat16;
using bfloat = __hip_bfloat16;
// The operator of a helper header, and the line that keeps such a type member-wise.
__device__ float3 operator+(float3 a, float3 b);
template <>
struct floatomic::memberwise<float3> : floatomic::members<float, 3> {};
#endif
// NOLINTEND(bugprone-reserved-identifier)

__global__ void add_toolkit_types(half* halves, bfloat* bfloats, float3* vectors) {
  floatomic::atomic_add(halves, halves[1]);
  floatomic::atomic_add(bfloats, bfloats[1]);
  floatomic::atomic_add(vectors, vectors[1]);
}
