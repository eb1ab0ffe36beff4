// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>

// The memory of a host thread's private copy. Threads get it inside the user's kernel, so nothing
// here throws: a refusal is a null pointer. It is no View, as freeing one fences globally.
namespace floatomic::detail {

// What all the threads of one target may still allocate.
class memory_budget {
 public:
  explicit memory_budget(std::size_t bytes) : left_(bytes) {}

  bool take(std::size_t bytes) {
    for (std::size_t left = left_.load(std::memory_order_relaxed); left >= bytes;) {
      if (left_.compare_exchange_weak(left, left - bytes)) return true;
    }
    return false;
  }
  void give_back(std::size_t bytes) { left_ += bytes; }

 private:
  std::atomic<std::size_t> left_;
};

// Uninitialised blocks that share no cache line with any other memory, and are freed together.
class copy_memory {
 public:
  explicit copy_memory(memory_budget& budget) : budget_(budget) {}
  copy_memory(const copy_memory&) = delete;
  void operator=(const copy_memory&) = delete;

  ~copy_memory() {
    while (newest_ != nullptr) {
      const header freed = *newest_;
      ::operator delete(newest_, std::align_val_t{freed.alignment});
      budget_.give_back(freed.bytes);
      newest_ = freed.older;
    }
  }

  template <class T>
  T* allocate(std::int64_t count) {
    constexpr std::size_t alignment = std::max(alignof(T), pair_of_cache_lines);
    const std::size_t bytes =
        (static_cast<std::size_t>(count) * sizeof(T) + alignment - 1) / alignment * alignment;
    if (has_failed_ || !budget_.take(bytes)) return nullptr;
    void* const block =
        ::operator new(alignment + bytes, std::align_val_t{alignment}, std::nothrow);
    if (block == nullptr) {
      has_failed_ = true;
      budget_.give_back(bytes);
      return nullptr;
    }
    newest_ = new (block) header{newest_, bytes, alignment};
    return reinterpret_cast<T*>(static_cast<char*>(block) + alignment);
  }

  // Asking the system is slow, so after one refusal it is not asked again until this is called.
  void try_again() { has_failed_ = false; }

 private:
  static constexpr std::size_t pair_of_cache_lines = 128;

  struct header {
    header* older;
    std::size_t bytes, alignment;
  };

  memory_budget& budget_;
  header* newest_ = nullptr;
  bool has_failed_ = false;
};

}  // namespace floatomic::detail
