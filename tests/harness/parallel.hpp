// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "gpu_runtime.hpp"

#include <floatomic/atomic.hpp>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <utility>
#include <vector>

// Loops that run on the GPU if a GPU compiler builds them, and on host threads otherwise.
namespace harness {

#if defined(GPU_API)
#define PARALLEL_LAMBDA [=] __device__

constexpr bool on_gpu = true;

template <class T>
using buffer = gpu::array<T>;

template <class Body>
__global__ void strided_kernel(std::uint32_t threads, std::uint64_t count, Body body) {
  const std::uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= threads) return;
  for (std::uint64_t i = thread; i < count; i += threads) body(thread, i);
}
#else
#define PARALLEL_LAMBDA [=]

constexpr bool on_gpu = false;

template <class T>
class buffer {
 public:
  explicit buffer(std::vector<T> values) : values_(std::move(values)) {}
  T* data() const { return values_.data(); }
  std::vector<T> read() const { return values_; }

 private:
  mutable std::vector<T> values_;
};
#endif

// Calls `body(i % threads, i)` for each i below `count`.
template <class Body>
void in_parallel(std::uint32_t threads, std::uint64_t count, Body body) {
#if defined(GPU_API)
  strided_kernel<<<(threads + 127) / 128, 128>>>(threads, count, body);
  gpu::finish();
#else
  std::vector<std::thread> pool;
  pool.reserve(threads);
  for (std::uint32_t thread = 0; thread < threads; ++thread) {
    pool.emplace_back([=] {
      for (std::uint64_t i = thread; i < count; i += threads) {
        body(thread, i);
        asm volatile("" ::: "memory");  // Keeps a racy control's cell out of a register.
      }
    });
  }
  for (std::thread& thread : pool) thread.join();
#endif
}

inline void skip_without_processor() {
#if defined(GPU_API)
  if (gpu::is_present()) return;
  std::puts("Skipped: no GPU is present.");
  std::exit(77);
#endif
}

// A fixed pseudo-random permutation.
FLOATOMIC_FUNCTION std::uint32_t scramble(std::uint64_t i) {
  auto x = static_cast<std::uint32_t>(i) + 20240229U;
  x = (x ^ x >> 16) * 0x9e3779b1U;
  x = (x ^ x >> 15) * 0x9e3779b1U;
  return x ^ x >> 16;
}

// With `automatic` and `cas`, this makes three ways to one cell.
#if defined(__CUDACC__) && !defined(__HIP_PLATFORM_NVIDIA__)
using third_way = floatomic::backend::cuda;
#else
using third_way = floatomic::direct;
#endif

}  // namespace harness
