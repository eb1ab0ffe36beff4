// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <algorithm>
#include <atomic>

// Gives each host thread something of its own, with no trust in thread numbers or counts.
//
// Kokkos' numbers repeat across instances and nested teams, and the count is not always known. But
// the address of a thread_local variable differs between any two living threads. So a thread claims
// a seat by writing that address into it, and remembers in the same variable which seat it took.
//
// Invariant: a seat's content is used only by the thread whose address it holds, until `clear`.
// Cost: two loads and a comparison, as long as a thread gets the same seat in each table, which
// asking for its Kokkos number makes usual. That also keeps the seats in the order of the threads,
// so that sums merged seat by seat round alike in every run.
namespace floatomic::detail {

inline thread_local int usual_seat = 0;

template <class Content>
class thread_seats {
 public:
  static constexpr int capacity = 512;  // Kokkos' own limit on the threads of an instance.

  // This thread's content if it is in its usual seat, or else null.
  Content* find() {
    seat& usual = seats_[usual_seat];
    return is_mine(usual) ? &usual.content : nullptr;
  }

  // This thread's content in any seat, or else null.
  Content* search() {
    for (int i = 0, end = size(); i < end; ++i) {
      if (is_mine(seats_[i])) return &seats_[usual_seat = i].content;
    }
    return nullptr;
  }

  // Takes the first free seat from `wanted` on. Null if there is none.
  Content* claim(int wanted) {
    for (int tried = 0; tried < capacity; ++tried) {
      const int i = (wanted + tried) % capacity;
      const void* nobody = nullptr;
      if (!seats_[i].owner.compare_exchange_strong(nobody, &usual_seat)) continue;
      for (int end = size(); end <= i && !size_.compare_exchange_weak(end, i + 1);) {
      }
      return &seats_[usual_seat = i].content;
    }
    return nullptr;
  }

  // The rest is for use between kernels.

  template <class Use>
  void for_each_taken(Use use) const {
    for (int i = 0, end = size(); i < end; ++i) {
      if (seats_[i].owner.load(std::memory_order_relaxed) != nullptr) use(seats_[i].content);
    }
  }

  // Taken or not. No seat from `most()` on has ever been.
  Content& operator[](int i) { return seats_[i].content; }
  const Content& operator[](int i) const { return seats_[i].content; }
  int most() const { return std::max(most_, size()); }

  // The contents stay, for the next owners to use again.
  void clear() {
    most_ = most();
    for (int i = 0, end = size_.exchange(0); i < end; ++i) seats_[i].owner = nullptr;
  }

 private:
  struct seat {
    std::atomic<const void*> owner{nullptr};
    Content content;
  };

  static bool is_mine(const seat& one) {
    return one.owner.load(std::memory_order_relaxed) == &usual_seat;
  }
  int size() const { return size_.load(std::memory_order_relaxed); }

  seat seats_[capacity];
  std::atomic<int> size_{0};  // No seat from here on is taken.
  int most_ = 0;
};

}  // namespace floatomic::detail
