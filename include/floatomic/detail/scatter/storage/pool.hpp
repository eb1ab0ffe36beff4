// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_Core.hpp>
#include <floatomic/detail/base/light_mutex.hpp>

#include <cstddef>
#include <exception>
#include <utility>

// Hands the memory of a destroyed scatter to the next one.
//
// Problem. Many applications make a ScatterView anew in each step. The page faults of fresh memory
// on the host, and an allocation on a GPU, take longer than the kernel.
//
// Idea. Keep the last few items, as they were left. The next scatter clears them if need be, which
// is the reset that a kept one needs too.
//
// Cost. The memory that they hold, which is bounded, and freed when Kokkos is finalised.
namespace floatomic::detail {

// It frees an item that Patience requests have not wanted. It has no destructor, as Kokkos may be
// finalised at exit.
template <class Item, int Capacity, int Patience>
class pool {
 public:
  // The newest that fits, since it is the likeliest to be in a cache, or else null.
  template <class Fits>
  Item* take(const Fits& fits) {
    const locked lock(mutex_);
    if (!std::exchange(has_hook_, true)) Kokkos::push_finalize_hook([this] { free_all(true); });
    Item* found = nullptr;
    for (int i = count_ - 1; i >= 0; --i) {
      if (found == nullptr && fits(*entries_[i].item)) {
        found = remove(i);
      } else if (++entries_[i].times_passed_over > Patience) {
        delete remove(i);
      }
    }
    return found;
  }

  // The oldest make room for it.
  __attribute__((noinline)) void keep(Item* item, std::size_t bytes, std::size_t bound) {
    const locked lock(mutex_);
    if (is_closed_ || bytes > bound) return delete item;
    while (count_ == Capacity || bytes_ + bytes > bound) delete remove(0);
    entries_[count_++] = {item, bytes, 0};
    bytes_ += bytes;
  }

  // A later hook of the user's may still destroy a ScatterView, so finalising `closes` it.
  __attribute__((noinline)) void free_all(bool closes = false) {
    const locked lock(mutex_);
    is_closed_ |= closes;
    while (count_ > 0) delete remove(0);
  }

  // Runs `allocate(is_last_try)`, and if that fails once more with the pool's memory to spare.
  // Kokkos' own failures are no bad_alloc in some versions.
  template <class Allocate>
  auto as_reserve_for(const Allocate& allocate) {
    for (bool is_last_try = false;; is_last_try = true) {
      try {
        return allocate(is_last_try);
      } catch (const std::exception&) {
        free_all();
        if (is_last_try) throw;
      }
    }
  }

 private:
  struct entry {
    Item* item;
    std::size_t bytes;
    int times_passed_over;
  };

  __attribute__((noinline)) Item* remove(int number) {
    const entry removed = entries_[number];
    --count_;
    for (int i = number; i < count_; ++i) entries_[i] = entries_[i + 1];
    bytes_ -= removed.bytes;
    return removed.item;
  }

  light_mutex mutex_;
  entry entries_[Capacity] = {};
  int count_ = 0;
  std::size_t bytes_ = 0;
  bool has_hook_ = false, is_closed_ = false;
};

}  // namespace floatomic::detail
