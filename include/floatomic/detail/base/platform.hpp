// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#if defined(_NVHPC_CUDA) || defined(__SYCL_DEVICE_ONLY__)
#error "floatomic supports device code through nvcc, Clang CUDA and HIP, not nvc++ or SYCL"
#endif

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#endif

#if defined(__CUDACC__) || defined(__HIP__)
#define FLOATOMIC_FUNCTION __host__ __device__ inline
#define FLOATOMIC_DEVICE __device__ inline
#else
#define FLOATOMIC_FUNCTION inline
#endif

// Which processor this pass of the compiler emits code for.
#if defined(__CUDA_ARCH__)
#define FLOATOMIC_PASS_NVIDIA
#elif defined(__HIP_DEVICE_COMPILE__)
#define FLOATOMIC_PASS_AMD
#else
#define FLOATOMIC_PASS_HOST
#endif

// Inlines all that a function calls, as the compilers for GPUs do unasked.
#if defined(FLOATOMIC_PASS_HOST)
#define FLOATOMIC_FLATTEN __attribute__((flatten))
#else
#define FLOATOMIC_FLATTEN
#endif
