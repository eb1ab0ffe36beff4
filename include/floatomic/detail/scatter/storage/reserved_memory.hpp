// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/tuning.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <utility>

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

namespace floatomic::detail {

enum class reservation {
  ordinary,     // From `new`, uninitialised. The allocator may have it ready, with no page faults.
  sparse,       // Addresses that read as zeros, and take memory as they are written, page by page.
  sparse_huge,  // The same, in pages as large as the system likes.
};

// For the copies of so many threads.
inline reservation reservation_for(std::size_t bytes, int threads) {
  const auto count = static_cast<std::size_t>(threads);
  // Two copies take little more memory than their touched pages.
  if (bytes * count <= tuning::host::ordinary_copies &&
      (bytes <= tuning::host::ordinary_copy || threads <= 2))
    return reservation::ordinary;
  return bytes >= count * tuning::host::band_for_huge_pages ? reservation::sparse_huge
                                                            : reservation::sparse;
}

// One block for private copies. Threads may ask inside the user's kernel, so a refusal does not
// throw, and leaves it null. It is no View, as freeing one fences globally.
class reserved_memory {
 public:
  static constexpr std::size_t alignment = 128;  // A pair of cache lines.

  reserved_memory() = default;

  reserved_memory(std::size_t bytes, [[maybe_unused]] reservation kind) {
#if defined(MAP_ANONYMOUS) && defined(MAP_NORESERVE)
    if (kind != reservation::ordinary) {
      void* const block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      if (block == MAP_FAILED) return;
      data_ = static_cast<char*>(block), mapped_bytes_ = bytes;
#if defined(MADV_NOHUGEPAGE)
      if (kind == reservation::sparse) madvise(block, bytes, MADV_NOHUGEPAGE);
#endif
      return;
    }
#endif
    data_ = static_cast<char*>(::operator new(bytes, std::align_val_t{alignment}, std::nothrow));
    if (data_ != nullptr && kind != reservation::ordinary) std::memset(data_, 0, bytes);
  }

  reserved_memory(const reserved_memory&) = delete;

  reserved_memory& operator=(reserved_memory&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(mapped_bytes_, other.mapped_bytes_);
    return *this;
  }

  ~reserved_memory() {
    if (!is_sparse()) ::operator delete(data_, std::align_val_t{alignment});
#if defined(MAP_ANONYMOUS)
    if (is_sparse()) munmap(data_, mapped_bytes_);
#endif
  }

  char* data() const { return data_; }
  bool is_sparse() const { return mapped_bytes_ > 0; }

  // Lets the system take back a stretch of sparse memory that holds only zeros.
  static void release([[maybe_unused]] void* begin, [[maybe_unused]] void* end) {
#if defined(MADV_DONTNEED)
    const auto bytes =
        static_cast<std::size_t>(static_cast<char*>(end) - static_cast<char*>(begin));
    constexpr std::size_t largest_page = 64 << 10;
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(begin) % largest_page;
    if (bytes < skipped + largest_page) return;
    madvise(static_cast<char*>(begin) + skipped, (bytes - skipped) / largest_page * largest_page,
            MADV_DONTNEED);
#endif
  }

 private:
  char* data_ = nullptr;
  std::size_t mapped_bytes_ = 0;
};

}  // namespace floatomic::detail
