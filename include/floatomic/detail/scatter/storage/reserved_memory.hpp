// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <sys/mman.h>
#include <Kokkos_Core.hpp>

#include <cstddef>
#include <new>
#include <utility>

namespace floatomic::detail {

struct no_memory_for_cells : std::bad_alloc {
  const char* what() const noexcept override {
    return "floatomic: there is no memory for a scatter's private cells, of which each host thread "
           "has a copy; use fewer threads, or a ScatterView with ScatterNonDuplicated";
  }
};

// One block of host memory, which Kokkos Tools is told of. It is no View, as freeing one fences
// globally. Threads may ask inside the user's kernel, so a refusal leaves it null, and does not
// throw.
//
// An *ordinary* block is uninitialised. A *sparse* one is a range of addresses that read as zeros,
// and take memory as they are written. Its pages are small even where the system would give huge
// ones, of which a single update would occupy one.
class reserved_memory {
 public:
  static constexpr std::size_t alignment = 128;  // A pair of cache lines.
  static constexpr std::size_t largest_page = 64 << 10;

  reserved_memory() = default;

  __attribute__((noinline)) reserved_memory(std::size_t bytes, bool is_sparse)
      : bytes_(bytes), is_sparse_(is_sparse) {
    void* const block = is_sparse
                            ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                            : ::operator new(bytes, std::align_val_t{alignment}, std::nothrow);
    if (block == MAP_FAILED || block == nullptr) return;
    data_ = static_cast<char*>(block);
#if defined(MADV_NOHUGEPAGE)
    if (is_sparse) madvise(block, bytes, MADV_NOHUGEPAGE);
#endif
    tell_tools(Kokkos::Profiling::allocateData);
  }

  reserved_memory(const reserved_memory&) = delete;

  reserved_memory& operator=(reserved_memory&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    std::swap(is_sparse_, other.is_sparse_);
    return *this;
  }

  __attribute__((noinline)) ~reserved_memory() {
    if (data_ == nullptr) return;
    tell_tools(Kokkos::Profiling::deallocateData);
    if (is_sparse_) {
      munmap(data_, bytes_);
    } else {
      ::operator delete(data_, std::align_val_t{alignment});
    }
  }

  char* data() const { return data_; }
  bool is_sparse() const { return is_sparse_; }

  // These take whole pages of a sparse block, which must hold only zeros.

  static void give_back(char* start, std::size_t bytes) { madvise(start, bytes, MADV_DONTNEED); }

  static void use_huge_pages([[maybe_unused]] char* start, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE)
    if (madvise(start, bytes, MADV_HUGEPAGE) == 0) give_back(start, bytes);
#endif
  }

 private:
  template <class Event>
  void tell_tools(Event* event) const {
    if (Kokkos::Profiling::profileLibraryLoaded()) {
      event(Kokkos::Profiling::make_space_handle(Kokkos::HostSpace::name()),
            "floatomic::scatter::cells", data_, bytes_);
    }
  }

  char* data_ = nullptr;
  std::size_t bytes_ = 0;
  bool is_sparse_ = false;
};

}  // namespace floatomic::detail
