// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kokkos/allocator.hpp"

#include <cstdint>
#include <cstdlib>
#include <new>

namespace allocator {

std::atomic<std::size_t> allocated_bytes{0}, limit{SIZE_MAX};

}  // namespace allocator

// The standard library's other forms of `new` and `delete` call these. nvcc would also
// compile them for the GPU, which has an allocator of its own.
#ifndef __CUDA_ARCH__

void* operator new(std::size_t bytes, std::align_val_t alignment) {
  void* block = nullptr;
  if (allocator::allocated_bytes + bytes > allocator::limit ||
      posix_memalign(&block, static_cast<std::size_t>(alignment), bytes) != 0) {
    throw std::bad_alloc();
  }
  allocator::allocated_bytes += bytes;
  return block;
}

void* operator new(std::size_t bytes) {
  return operator new(bytes, std::align_val_t{alignof(std::max_align_t)});
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  std::free(block);
}

#endif
