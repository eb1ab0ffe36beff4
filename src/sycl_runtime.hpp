// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <sycl/sycl.hpp>

#include <cstddef>
#include <string>
#include <vector>

#define HAS_GPU_RUNTIME

// gpu_runtime.hpp's names on SYCL's default device, which may be a CPU.
namespace gpu {

inline bool is_present() { return !sycl::device::get_devices().empty(); }

inline sycl::queue& queue() {
  static sycl::queue only{sycl::property::queue::in_order()};
  return only;
}

inline std::string name() { return queue().get_device().get_info<sycl::info::device::name>(); }

inline void finish() { queue().wait_and_throw(); }

// A copy of a vector in the device's memory.
template <class T>
class array {
 public:
  explicit array(const std::vector<T>& values)
      : data_(sycl::malloc_device<T>(values.size(), queue())), size_(values.size()) {
    queue().memcpy(data_, values.data(), size_ * sizeof(T)).wait_and_throw();
  }
  array(const array&) = delete;
  array& operator=(const array&) = delete;
  ~array() { sycl::free(data_, queue()); }

  T* data() const { return data_; }

  // Waits for the kernels in flight.
  std::vector<T> read() const {
    std::vector<T> values(size_);
    queue().memcpy(values.data(), data_, size_ * sizeof(T)).wait_and_throw();
    return values;
  }

 private:
  T* data_;
  std::size_t size_;
};

}  // namespace gpu
