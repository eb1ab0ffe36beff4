// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

// Included before a source that is built for HIP's NVIDIA platform. HIP 5's host header names
// calls that CUDA 12 removed, so this takes its place with the calls that the tests make.
#define HIP_INCLUDE_HIP_HIP_RUNTIME_API_H

#define hipDeviceSynchronize cudaDeviceSynchronize
#define hipError_t cudaError_t
#define hipFree cudaFree
#define hipGetDeviceCount cudaGetDeviceCount
#define hipGetErrorString cudaGetErrorString
#define hipGetLastError cudaGetLastError
#define hipMalloc cudaMalloc
#define hipMallocManaged cudaMallocManaged
#define hipMemcpy cudaMemcpy
#define hipMemcpyDefault cudaMemcpyDefault
#define hipMemcpyDeviceToHost cudaMemcpyDeviceToHost
#define hipMemcpyHostToDevice cudaMemcpyHostToDevice
#define hipSuccess cudaSuccess
