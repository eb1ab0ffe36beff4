// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <stdexcept>
#include <string>

// Launches blocks that may take all of a processor's shared memory.
namespace floatomic::detail {

// The members of a Kokkos team that our kernels use. Threads run along y, as Kokkos' do: its random
// pools and tokens rely on that.
struct cuda_block {
  __device__ int league_rank() const {
    return static_cast<int>(blockIdx.z * gridDim.x + blockIdx.x);
  }
  __device__ void team_barrier() const { __syncthreads(); }
};

// In bytes. Every GPU and driver of CUDA 13 takes the larger number, which a class that is its own
// functor often needs.
#if defined(__NVCC__) && CUDART_VERSION >= 13000
inline constexpr std::size_t most_cuda_arguments = 32000;
#else
inline constexpr std::size_t most_cuda_arguments = 4000;
#endif

// Or each thread would copy a functor whose members it reaches by address.
#if defined(__NVCC__) && CUDART_VERSION >= 11070 && \
    (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700)
#define FLOATOMIC_NOT_COPIED __grid_constant__
#else
#define FLOATOMIC_NOT_COPIED
#endif

template <class Kernel, class Runner>
__global__ void run_cuda_block(const FLOATOMIC_NOT_COPIED Kernel kernel, int blocks) {
  __builtin_assume(gridDim.y == 1);
  __builtin_assume(gridDim.z == Runner::mark);
  if (cuda_block{}.league_rank() < blocks) Runner::run(kernel, cuda_block{});
}

// Runner has `run(kernel, block)`, and the `mark` that `launch_mark` (nvidia.hpp) is to give.
template <class Kernel, class Runner>
struct cuda_launch {
  static cudaFuncAttributes attributes() {
    cudaFuncAttributes found{};
    check(cudaFuncGetAttributes(&found, run_cuda_block<Kernel, Runner>));
    return found;
  }

  static void run(const Kernel& kernel, cudaStream_t stream, int blocks, int threads,
                  std::size_t scratch_bytes, std::size_t most_scratch_bytes) {
    // Any kernel may have so much. Past that it asks for the most, so that calls from several host
    // threads cannot undo each other's request.
    constexpr std::size_t unasked_bytes = 16 << 10;
    if (scratch_bytes > unasked_bytes) {
      check(cudaFuncSetAttribute(run_cuda_block<Kernel, Runner>,
                                 cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(most_scratch_bytes)));
    }
    void* arguments[] = {const_cast<Kernel*>(&kernel), &blocks};
    const dim3 grid((static_cast<unsigned>(blocks) + Runner::mark - 1) / Runner::mark, 1,
                    Runner::mark);
    check(cudaLaunchKernel(run_cuda_block<Kernel, Runner>, grid,
                           dim3(1, static_cast<unsigned>(threads)), arguments, scratch_bytes,
                           stream));
  }

 private:
  static void check(cudaError_t answer) {
    if (answer == cudaSuccess) return;
    throw std::runtime_error(std::string("floatomic: CUDA could not launch a scatter: ") +
                             cudaGetErrorString(answer));
  }
};

}  // namespace floatomic::detail
