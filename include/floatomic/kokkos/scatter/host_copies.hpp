// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/cell_array.hpp>
#include <floatomic/kokkos/detail/space.hpp>
#include <floatomic/kokkos/scatter/partial_result.hpp>
#include <floatomic/kokkos/scatter/thread_count.hpp>
#include <floatomic/kokkos/scatter/thread_pages.hpp>
#include <floatomic/kokkos/scatter/thread_seats.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <new>
#include <vector>

// The method of host threads: each updates a private copy of the target, with plain code.
//
// An atomic add costs a CPU tens of plain ones, and more where threads meet. So each thread gets a
// copy, whole or in pages, when it first asks, and the copies are merged when the kernel has ended.
// An update that has no private cell to go to is made atomically on one shared array instead.
//
// Invariant: each update is in exactly one thread's copy or in the shared array, and no thread uses
// plain code on the shared array. So running out of memory or seats costs only time.
// Cost: filling and merging the copies. It loses to atomics where cells get few updates each.
namespace floatomic::detail {

struct host_copy_plan {
  bool is_whole;
  packing order;
  // A thread makes so many updates to a page atomically before it copies the page.
  int updates_before_paging;
  std::size_t memory_bound;
};

// Whether the updates of a row-major array look their page up once for each row. A long row would
// make a long page, so the last extent must be fixed and short, or one of several.
template <class DataType, class Parts = data_type_parts<DataType>>
inline constexpr bool pages_by_row =
    Parts::rank >= 3 ||
    (Parts::rank == 2 && Parts::fixed_last_extent > 0 && Parts::fixed_last_extent <= 64);

template <class Op, class DataType, class Policy>
class host_copies {
  using array = cell_array<DataType>;
  using T = typename array::value_type;
  using partial = partial_result<Op, T, Policy>;

 public:
  // What a thread is lent: a whole copy, or else a table of pages, which may be empty.
  struct loan {
    T* whole;
    T* const* pages;
  };

  // `shared` takes the updates that have no private cell. If it is the user's array, it has
  // `contents`. Otherwise it is made blank on first use, so that until then it occupies no memory.
  enum class contents { users, undefined };

  template <class Space>
  host_copies(const Space& space, const array& shared, contents held, host_copy_plan plan)
      : plan_(plan),
        shared_(shared),
        shared_positions_(shared.shape, plan.order),
        shape_(shared.shape.packed(plan.order)),
        geometry_{shape_.size(), has_rows() ? std::max<std::int64_t>(1, last_extent()) : 1},
        no_pages_(static_cast<std::size_t>(geometry_.pages())),
        thread_number_(detail::thread_numbering(space)),
        budget_(plan.memory_bound),
        is_shared_ready_(held == contents::users) {}

  const host_copy_plan& plan() const { return plan_; }
  const auto& shape() const { return shape_; }
  bool has_rows() const { return pages_by_row<DataType> && plan_.order == packing::row_major; }

  // Makes every copy blank. Each thread does the work for its own, when it next asks for it.
  void begin() { seats_.clear(); }

  loan lend() {
    const seat* const own = seats_.find();
    return own != nullptr ? own->lent : take_seat().lent;
  }

  // Right for every thread, since each update then comes to `contribute`.
  loan lend_nothing() const { return {nullptr, no_pages_.data()}; }

  // For an update whose page was not in the table that its thread was lent.
  template <class By>
  __attribute__((noinline, cold)) void contribute(std::int64_t row_start, std::int64_t in_row,
                                                  T x) {
    using S = settings_of<Policy>;
    if (T* const row = private_row(row_start)) {
      By::template apply<S>(row[in_row], x);
    } else {
      prepare_shared();
      detail::update<By, false, typename S::template with<typename partial::everybody>>(
          shared_.data + shared_positions_.offset_of(row_start + in_row), x);
    }
  }

  // Combines the threads' copies into an array of the same extents, and leaves them as they are.
  template <class Space>
  void finish(const Space& space, const array& target) const {
    const cell_positions<array::rank> positions(target.shape, plan_.order);
    const auto merge_page = [&](std::int64_t page) { merge(page, target.data, positions); };
    bool has_run = false;
    try {
      Kokkos::parallel_for("floatomic::scatter::merge",
                           long_range<Space>(space, 0, geometry_.pages()), [&](std::int64_t page) {
                             if (page == 0) has_run = true;
                             merge_page(page);
                           });
      space.fence();
    } catch (const std::bad_alloc&) {
      // Even a launch allocates, and the copies may have taken the last memory.
      for (std::int64_t page = 0; !has_run && page < geometry_.pages(); ++page) merge_page(page);
    }
  }

  // For a shared array that is not the user's.

  bool is_shared_ready() const { return is_shared_ready_.load(std::memory_order_acquire); }
  void forget_shared() { is_shared_ready_ = false; }

  void prepare_shared() {
    if (is_shared_ready()) return;
    const std::lock_guard<std::mutex> lock(preparing_);
    if (is_shared_ready()) return;
    shared_positions_.for_each(0, geometry_.cells, [&](std::int64_t, std::int64_t offset) {
      shared_.data[offset] = partial::blank();
    });
    is_shared_ready_ = true;
  }

 private:
  struct alignas(128) thread_copy {
    explicit thread_copy(memory_budget& budget) : memory(budget) {}
    copy_memory memory;
    T* whole = nullptr;
    thread_pages<T> pages;
  };

  struct seat {
    loan lent{};
    std::unique_ptr<thread_copy> copy;
  };

  std::int64_t last_extent() const { return shape_.extents[shape_.length - 1]; }

  __attribute__((noinline, cold)) const seat& take_seat() {
    if (seat* const earlier = seats_.search()) return *earlier;
    seat* const own = seats_.claim(thread_number_());
    if (own == nullptr) return standing_;
    if (!own->copy) own->copy.reset(new (std::nothrow) thread_copy(budget_));
    own->lent = own->copy ? make_blank(*own->copy) : lend_nothing();
    return *own;
  }

  // Not inlined, so that its loop is not compiled for size, as a cold caller's would be.
  __attribute__((noinline, hot)) loan make_blank(thread_copy& copy) const {
    copy.memory.try_again();
    if (!plan_.is_whole) {
      return copy.pages.clear(geometry_, copy.memory) ? loan{nullptr, copy.pages.table()}
                                                      : lend_nothing();
    }
    if (copy.whole == nullptr) copy.whole = copy.memory.template allocate<T>(geometry_.cells);
    if (copy.whole != nullptr)
      std::uninitialized_fill_n(copy.whole, geometry_.cells, partial::blank());
    return {copy.whole, no_pages_.data()};
  }

  // Where this thread keeps the row, or null if it is to update the shared array.
  __attribute__((noinline, hot)) T* private_row(std::int64_t row_start) {
    const seat* own = seats_.find();
    if (own == nullptr) own = &take_seat();
    if (own->lent.whole != nullptr) return own->lent.whole + row_start;
    if (own->lent.pages == no_pages_.data()) return nullptr;
    thread_pages<T>& pages = own->copy->pages;
    const std::int64_t page = geometry_.page_of(row_start);
    T* cells = pages.find(page);
    if (cells == nullptr && pages.visit(page) >= plan_.updates_before_paging) {
      cells = pages.add(page, partial::blank(), geometry_, own->copy->memory);
    }
    return cells != nullptr ? cells + geometry_.in_page(row_start) : nullptr;
  }

  // A piece of the total stays in the cache while it gathers the copies, in the order of the seats.
  void merge(std::int64_t page, T* target, const cell_positions<array::rank>& positions) const {
    constexpr std::int64_t piece_cells = page_geometry::cells_in_page + 64;
    using scope =
        std::conditional_t<partial::S::template has<system_scope>, system_scope, thread_scope>;
    alignas(T) unsigned char bytes[piece_cells * sizeof(T)];
    T* const gathered = reinterpret_cast<T*>(bytes);
    const std::int64_t page_end = geometry_.begin_of(page + 1);
    for (std::int64_t begin = geometry_.begin_of(page); begin < page_end; begin += piece_cells) {
      const std::int64_t count = std::min(piece_cells, page_end - begin);
      const T* total = nullptr;
      seats_.for_each_taken([&](const seat& taken) {
        const T* const part = taken.copy ? piece_of(*taken.copy, page, begin) : nullptr;
        if (part == nullptr) return;
        if (total == nullptr) return void(total = part);
        if (total != gathered) total = std::uninitialized_copy_n(total, count, gathered) - count;
        for (std::int64_t i = 0; i < count; ++i) partial::merge(gathered[i], part[i]);
      });
      if (total == nullptr) return;
      positions.for_each(begin, begin + count, [&](std::int64_t position, std::int64_t offset) {
        partial::template flush<scope>(target + offset, total[position - begin]);
      });
    }
  }

  static const T* piece_of(const thread_copy& copy, std::int64_t page, std::int64_t position) {
    if (copy.whole != nullptr) return copy.whole + position;
    const T* const cells = copy.pages.find(page);
    return cells != nullptr ? cells + (position - page * page_geometry::cells_in_page) : nullptr;
  }

  host_copy_plan plan_;
  array shared_;
  cell_positions<array::rank> shared_positions_;
  detail::shape<array::rank> shape_;  // Of a copy.
  page_geometry geometry_;
  std::vector<T*> no_pages_;
  std::function<int()> thread_number_;
  memory_budget budget_;
  thread_seats<seat> seats_;
  const seat standing_{lend_nothing(), nullptr};  // For a thread that finds no free seat.
  std::atomic<bool> is_shared_ready_;
  std::mutex preparing_;
};

}  // namespace floatomic::detail
