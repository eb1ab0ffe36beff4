// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/cost_model.hpp>
#include <floatomic/kokkos/scatter/host/host_copies.hpp>
#include <floatomic/kokkos/scatter/host/marked_copy.hpp>
#include <floatomic/kokkos/scatter/host/thread_count.hpp>
#include <floatomic/kokkos/scatter/host/thread_seats.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <new>

// The usual method of host threads: each has a marked_copy of the whole target.
//
// The copies of the expected threads are reserved beforehand, where a refusal can still throw. Any
// further thread reserves its own when it first asks, and may get none.
//
// Invariant: the copies that are in use hold all that was given since they were last cleared.
// Cost: clearing and merging each page once for every thread that touched it. It loses to atomics
// where such a page gets only a few updates.
namespace floatomic::detail {

template <class Op, class DataType, class Policy>
class whole_copies : public host_copies<DataType> {
  using array = cell_array<DataType>;
  using T = typename array::value_type;

 public:
  using copy_type = marked_copy<Op, T, Policy>;

  template <class Space>
  whole_copies(const Space& space, const typename host_copies<DataType>::shape_type& target,
               packing order, bool by_row, std::size_t memory_bound)
      : host_copies<DataType>(space, target, order, by_row),
        reserved_(std::min(this->threads(), seats_type::capacity)),
        kind_(detail::reservation_for(cell_bytes(), reserved_)),
        memory_(block_bytes(reserved_), kind_),
        thread_number_(detail::thread_numbering(space)),
        budget_(memory_bound) {
    if (memory_.data() == nullptr) throw std::bad_alloc();
    budget_.take(std::min(memory_bound, static_cast<std::size_t>(reserved_) * cell_bytes()));
    for (int i = 0; i < reserved_; ++i) furnish(seats_[i], memory_, i);
  }

  // From now on some updates mark the page of their row, and others that of their cell. Those are
  // the same or neighbours, as such rows are short.
  void expect_both_kinds_of_mark() { reach_.store(1, std::memory_order_relaxed); }

  // Makes every copy blank. Each thread does the work for its own, when it next asks for it.
  void begin() {
    seats_.clear();
    for (int i = 0; i < seats_.most(); ++i) seats_[i].is_in_use = false;
  }

  // Makes every copy blank at once, so that those that have been lent stay good.
  template <class Space>
  void clear(const Space& space) {
    if (seats_.most() == 0) return;
    Kokkos::parallel_for("floatomic::scatter::reset", long_range<Space>(space, 0, seats_.most()),
                         [&](std::int64_t i) {
                           seat& one = seats_[static_cast<int>(i)];
                           if (one.is_in_use) make_blank(one);
                         });
    space.fence();
    seats_.clear();  // Their owners may have ended.
  }

  // This thread's copy. Its cells are null if there is none to be had.
  copy_type lend() { return seats_.is_seated() ? seats_.usual().copy : take_seat(); }

  // For a caller that cannot do without.
  __attribute__((always_inline)) copy_type lend_or_stop() {
    if (!seats_.is_seated()) take_seat_or_stop();
    return seats_.usual().copy;
  }

  // Combines the copies into an array of the same extents, and leaves them as they are. Gives the
  // number of pages that it merged.
  template <class Space>
  std::int64_t finish(const Space& space, const array& target) const {
    copy_type copies[seats_type::capacity];
    int count = 0;
    for (int i = 0; i < seats_.most(); ++i) {
      if (seats_[i].is_in_use) copies[count++] = seats_[i].copy;
    }
    const int reach = reach_;
    const auto for_each_part = [&](std::int64_t page, const auto& use) {
      for (int i = 0; i < count; ++i) {
        if (copies[i].is_touched(this->geometry(), page, reach))
          use(copies[i].cells + page * page_geometry::cells_in_page);
      }
    };
    return this->template merge<partial_result<Op, T, Policy>>(
        space, target, for_each_part, [](const T& x) { return copy_type::flipped(x); },
        copy_type::flipped(copy_type::empty(memory_.is_sparse())));
  }

 private:
  struct seat {
    copy_type copy{};
    reserved_memory memory;  // Of a thread that was not expected.
    bool is_initialised = false, is_in_use = false;
  };
  using seats_type = thread_seats<seat>;

  static std::size_t rounded(std::size_t bytes, std::size_t unit) {
    return (bytes + unit - 1) / unit * unit;
  }

  std::size_t cell_bytes() const {
    return rounded(static_cast<std::size_t>(this->geometry().cells) * sizeof(T),
                   reserved_memory::alignment);
  }

  // The marks follow the cells. A sparse copy starts on a page of the system's.
  std::size_t copy_bytes() const {
    return rounded(cell_bytes() + static_cast<std::size_t>(this->geometry().pages()) + 1,
                   kind_ == reservation::ordinary ? reserved_memory::alignment : 4096);
  }

  std::size_t block_bytes(int copies) const {
    return static_cast<std::size_t>(copies) * copy_bytes();
  }

  void furnish(seat& one, const reserved_memory& block, int number) const {
    static_assert(alignof(T) <= reserved_memory::alignment,
                  "floatomic: a scatter's cells may be aligned to 128 bytes at most");
    char* const start = block.data() + block_bytes(number);
    one.copy = {reinterpret_cast<T*>(start), reinterpret_cast<page_mark*>(start + cell_bytes())};
    one.is_initialised = block.is_sparse();
  }

  // Not inlined, so that its loops are not compiled for size, as a cold caller's would be.
  __attribute__((noinline, hot)) void make_blank(seat& one) const {
    if (one.is_initialised) return one.copy.clear(this->geometry(), reach_, memory_.is_sparse());
    one.copy.initialise(this->geometry());
    one.is_initialised = true;
  }

  __attribute__((noinline, cold)) copy_type take_seat() {
    if (const seat* const earlier = seats_.search()) return earlier->copy;
    seat* const own = seats_.claim(thread_number_());
    if (own == nullptr) return {};
    if (own->copy.cells == nullptr && budget_.take(cell_bytes())) {
      own->memory = reserved_memory(block_bytes(1), kind_);
      if (own->memory.data() != nullptr) {
        furnish(*own, own->memory, 0);
      } else {
        budget_.give_back(cell_bytes());
      }
    }
    if (own->copy.cells != nullptr && !own->is_in_use) {
      make_blank(*own);
      own->is_in_use = true;
    }
    return own->copy;
  }

  __attribute__((noinline, cold)) void take_seat_or_stop() {
    if (take_seat().cells == nullptr) {
      Kokkos::abort(
          "floatomic: more threads use this ScatterView than the execution space that it was made "
          "for has, and there is no room for their copies; construct it on the larger instance");
    }
  }

  int reserved_;
  reservation kind_;
  reserved_memory memory_;
  std::function<int()> thread_number_;
  memory_budget budget_;
  std::atomic<int> reach_{0};  // Of a mark, in pages to either side.
  seats_type seats_;
};

}  // namespace floatomic::detail
