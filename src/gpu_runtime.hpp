// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

// CUDA's and HIP's runtimes under one spelling, for floatomic's own programs. SYCL's has no
// GPU_API, and shares only the names in `gpu`. HAS_GPU_RUNTIME says that there is one of the three.
#if defined(SYCL_LANGUAGE_VERSION)
#include "sycl_runtime.hpp"
#elif defined(__HIP__) || defined(__HIP_PLATFORM_NVIDIA__)
#include <hip/hip_runtime.h>
#define GPU_API(name) hip##name
#elif defined(__CUDACC__)
#include <cuda_runtime.h>
#define GPU_API(name) cuda##name
#endif

#if defined(GPU_API)
#define HAS_GPU_RUNTIME

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

namespace gpu {

inline void check(GPU_API(Error_t) status) {
  if (status != GPU_API(Success)) throw std::runtime_error(GPU_API(GetErrorString)(status));
}

inline bool is_present() {
  int count = 0;
  return GPU_API(GetDeviceCount)(&count) == GPU_API(Success) && count > 0;
}

inline std::string name() {
#if defined(__HIP__)
  hipDeviceProp_t properties;
  check(hipGetDeviceProperties(&properties, 0));
#else
  cudaDeviceProp properties;
  check(cudaGetDeviceProperties(&properties, 0));
#endif
  return properties.name;
}

inline void finish() {
  check(GPU_API(GetLastError)());
  check(GPU_API(DeviceSynchronize)());
}

// A copy of a vector in the GPU's memory.
template <class T>
class array {
 public:
  explicit array(const std::vector<T>& values) : size_(values.size()) {
    check(GPU_API(Malloc)(reinterpret_cast<void**>(&data_), size_ * sizeof(T)));
    check(GPU_API(Memcpy)(data_, values.data(), size_ * sizeof(T), GPU_API(MemcpyHostToDevice)));
  }
  array(const array&) = delete;
  array& operator=(const array&) = delete;
  ~array() { static_cast<void>(GPU_API(Free)(data_)); }

  T* data() const { return data_; }

  // Waits for the kernels in flight.
  std::vector<T> read() const {
    finish();
    std::vector<T> values(size_);
    check(GPU_API(Memcpy)(values.data(), data_, size_ * sizeof(T), GPU_API(MemcpyDeviceToHost)));
    return values;
  }

 private:
  T* data_ = nullptr;
  std::size_t size_;
};

}  // namespace gpu
#endif
