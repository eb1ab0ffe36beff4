// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// A CUDA program that needs nothing but floatomic's include folder.

#include <floatomic/atomic.hpp>

#include <cstdio>

struct pair {
  float x, y;
};

__device__ pair sum;

__global__ void add_up() { floatomic::atomic_add(&sum, {1, static_cast<float>(threadIdx.x)}); }

int main() {
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess) return std::puts("built; no GPU is present"), 77;
  add_up<<<1, 512>>>();
  pair result{};
  cudaMemcpyFromSymbol(&result, sum, sizeof(result));
  std::printf("sum %g %g\n", result.x, result.y);
}
