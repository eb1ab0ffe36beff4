// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

// Gives each host thread something of its own, with no trust in thread numbers or counts.
//
// Kokkos' numbers repeat across instances and nested teams, and the count is not always known. But
// the address of a thread_local variable differs between any two living threads. So a thread claims
// a seat by writing that address into it, and remembers in the same variable which seat it took.
//
// Invariant: a seat's content is used only by the thread whose address it holds, until `clear`.
// Cost: three loads and a comparison, as long as a thread gets the same seat in each table, which
// asking for its Kokkos number makes usual. That also keeps the seats in the order of the threads,
// so that sums merged seat by seat round alike in every run.
namespace floatomic::detail {

// Both are as a kernel needs them: it may look for its seat at every update.
struct seat_ticket {
  std::size_t usual = 0;
  std::uintptr_t owner = 1;  // Its own address, from when the thread first takes a seat.
};
inline thread_local seat_ticket own_ticket;

template <class Content>
class thread_seats {
 public:
  static constexpr int capacity = 512;  // Kokkos' own limit on the threads of an instance.

  // Whether this thread's usual seat is its own here. `search` and `claim` make it so, or fail.
  bool is_seated() const {
    return __builtin_expect(owner_of(own_ticket.usual) == own_ticket.owner, 1) != 0;
  }
  Content& usual() { return contents_[own_ticket.usual]; }

  // This thread's content in any seat, or else null.
  Content* search() {
    for (int i = 0, end = size(); i < end; ++i) {
      if (owner_of(i) == this_thread()) return sit_in(i);
    }
    return nullptr;
  }

  // Takes the first free seat from `wanted` on. Null if there is none.
  Content* claim(int wanted) {
    for (int tried = 0; tried < capacity; ++tried) {
      const int i = (wanted + tried) % capacity;
      std::uintptr_t nobody = 0;
      if (!owners_[i].compare_exchange_strong(nobody, this_thread())) continue;
      for (int end = size(); end <= i && !size_.compare_exchange_weak(end, i + 1);) {
      }
      return sit_in(i);
    }
    return nullptr;
  }

  // The rest is for use between kernels.

  template <class Use>
  void for_each_taken(Use use) const {
    for (int i = 0, end = size(); i < end; ++i) {
      if (owner_of(i) != 0) use(contents_[i]);
    }
  }

  // Taken or not. No seat from `most()` on has ever been.
  Content& operator[](int i) { return contents_[i]; }
  const Content& operator[](int i) const { return contents_[i]; }
  int most() const { return std::max(most_, size()); }

  // The contents stay, for the next owners to use again.
  void clear() {
    most_ = most();
    for (int i = 0, end = size_.exchange(0); i < end; ++i) owners_[i] = 0;
  }

 private:
  static std::uintptr_t this_thread() { return reinterpret_cast<std::uintptr_t>(&own_ticket); }

  template <class Index>
  std::uintptr_t owner_of(Index seat) const {
    return owners_[seat].load(std::memory_order_relaxed);
  }

  Content* sit_in(int seat) {
    own_ticket = {static_cast<std::size_t>(seat), this_thread()};
    return &contents_[seat];
  }

  int size() const { return size_.load(std::memory_order_relaxed); }

  std::atomic<std::uintptr_t> owners_[capacity] = {};  // 0 for a free seat.
  Content contents_[capacity] = {};
  std::atomic<int> size_{0};  // No seat from here on is taken.
  int most_ = 0;
};

}  // namespace floatomic::detail
