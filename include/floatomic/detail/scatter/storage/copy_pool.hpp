// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/light_mutex.hpp>
#include <floatomic/detail/scatter/storage/thread_copies.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <new>

// Hands the thread copies of a destroyed scatter to the next one.
//
// Problem. Many applications make a ScatterView anew in each step, and the page faults of fresh
// copies take longer than the kernel.
//
// Idea. Keep the last few sets of copies, with some room to grow. They stay as they were left, and
// the next scatter clears them, on its own threads. That is the reset that a kept one needs too.
//
// Cost. The memory that they hold, which is bounded, and freed when Kokkos is finalised.
namespace floatomic::detail {

// It has no destructor, as Kokkos may be finalised at exit.
class copy_pool {
 public:
  // They have yet to `serve` the array. It is a template so that only files that use it compile it.
  template <class = void>
  __attribute__((noinline)) thread_copies* take(const copy_format& format, std::int64_t cells,
                                                int threads) {
    {
      const locked lock(mutex_);
      if (!std::exchange(has_hook_, true)) Kokkos::push_finalize_hook([this] { close(); });
      if (thread_copies* const found = find(format, cells, threads)) return found;
    }
    try {
      return new thread_copies(format, cells + cells / tuning::host::growth_share, threads);
    } catch (const std::bad_alloc&) {
      free_all();
      return new thread_copies(format, cells, threads);
    }
  }

  // The oldest make room for it.
  __attribute__((noinline)) void keep(thread_copies* copies) {
    copies->drop_extras();
    const std::size_t bytes = copies->held_bytes();
    const std::size_t bound =
        static_cast<std::size_t>(copies->expected_threads()) * tuning::host::pooled_bytes_a_thread;
    const locked lock(mutex_);
    if (is_closed_ || bytes > bound) return delete copies;
    while (count_ == tuning::host::pooled_sets || bytes_ + bytes > bound) delete remove(0);
    entries_[count_++] = {copies, bytes, 0};
    bytes_ += bytes;
  }

  __attribute__((noinline)) void free_all() {
    const locked lock(mutex_);
    while (count_ > 0) delete remove(0);
  }

 private:
  struct entry {
    thread_copies* copies;
    std::size_t bytes;
    int times_passed_over;
  };

  // The newest that fits, since it is the likeliest to be in a cache.
  thread_copies* find(const copy_format& format, std::int64_t cells, int threads) {
    thread_copies* found = nullptr;
    for (int i = count_ - 1; i >= 0; --i) {
      const copy_layout& layout = entries_[i].copies->layout();
      if (found == nullptr && layout.format == format && cells <= layout.capacity &&
          layout.capacity <= 2 * cells && entries_[i].copies->expected_threads() == threads) {
        found = remove(i);
      } else if (++entries_[i].times_passed_over > tuning::host::pool_patience) {
        delete remove(i);
      }
    }
    return found;
  }

  thread_copies* remove(int number) {
    const entry removed = entries_[number];
    --count_;
    for (int i = number; i < count_; ++i) entries_[i] = entries_[i + 1];
    bytes_ -= removed.bytes;
    return removed.copies;
  }

  // A later hook of the user's may still destroy a ScatterView.
  void close() {
    is_closed_ = true;
    free_all();
  }

  light_mutex mutex_;
  entry entries_[tuning::host::pooled_sets] = {};
  int count_ = 0;
  std::size_t bytes_ = 0;
  bool has_hook_ = false, is_closed_ = false;
};

FLOATOMIC_ONE_FOR_ALL_LIBRARIES copy_pool pooled_copies;

// Runs `allocate()`, and if that fails once more with the pool's memory to spare. Kokkos' own
// failures are no bad_alloc in some versions.
template <class Allocate>
auto with_pool_as_reserve(const Allocate& allocate) {
  for (bool is_last_try = false;; is_last_try = true) {
    try {
      return allocate();
    } catch (const std::exception&) {
      pooled_copies.free_all();
      if (is_last_try) throw;
    }
  }
}

// Gives its copies to the pool when it ends.
struct leased_copies {
  thread_copies* copies = nullptr;

  leased_copies() = default;
  leased_copies(const leased_copies&) = delete;
  void operator=(const leased_copies&) = delete;
  ~leased_copies() {
    if (copies != nullptr) pooled_copies.keep(copies);
  }
};

}  // namespace floatomic::detail
