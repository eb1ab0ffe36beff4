// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/host/thread_count.hpp>
#include <floatomic/kokkos/scatter/host/thread_pages.hpp>
#include <floatomic/kokkos/scatter/host/thread_seats.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <new>
#include <vector>

namespace floatomic::detail {

// The pages of all the threads that update one target, within one memory bound. It only keeps the
// cells. Its owner updates and merges them, and has a place for the updates that get no cell here.
template <class Cell>
class thread_tables {
 public:
  // A thread asks for a page `patience` times before it gets it.
  template <class Space>
  thread_tables(const Space& space, page_geometry geometry, const Cell& blank, int patience,
                std::size_t memory_bound)
      : geometry_(geometry),
        blank_(blank),
        patience_(patience),
        no_pages_(static_cast<std::size_t>(geometry.pages())),
        thread_number_(detail::thread_numbering(space)),
        budget_(memory_bound) {}

  const page_geometry& geometry() const { return geometry_; }

  // Null if the table lacks the page.
  static Cell* in(Cell* const* table, std::int64_t row_start) {
    Cell* const page = table[page_geometry::page_of(row_start)];
    return __builtin_expect(page != nullptr, 1) ? page + page_geometry::in_page(row_start)
                                                : nullptr;
  }

  // The table of this thread.
  Cell* const* table() { return own_seat().table; }

  // Right for every thread, since each update then comes to `cell`.
  Cell* const* empty_table() const { return no_pages_.data(); }

  // Where this thread keeps the row, in a new page if need be. Null if it is to go elsewhere.
  // Not inlined, so that its loops are not compiled for size, as a cold caller's would be.
  __attribute__((noinline, hot)) Cell* cell(std::int64_t row_start) {
    const seat& own = own_seat();
    if (Cell* const found = in(own.table, row_start)) return found;
    if (own.table == no_pages_.data()) return nullptr;
    const std::int64_t page = page_geometry::page_of(row_start);
    if (own.copy->pages.visit(page) >= patience_)
      own.copy->pages.add(page, blank_, geometry_, own.copy->memory);
    return in(own.table, row_start);
  }

  // The rest is for use between kernels.

  // Each thread does the work for its own pages, when it next asks for them.
  void clear() { seats_.clear(); }

  static constexpr int most_copies = thread_seats<int>::capacity;

  template <class Use>
  void for_each_copy_of(std::int64_t page, const Use& use) const {
    seats_.for_each_taken([&](const seat& taken) {
      if (Cell* const cells = taken.copy ? taken.copy->pages.find(page) : nullptr) use(cells);
    });
  }

  // By all the threads together, whether or not they got them.
  std::int64_t visited_pages() const {
    std::int64_t pages = 0;
    seats_.for_each_taken(
        [&](const seat& taken) { pages += taken.copy ? taken.copy->pages.visited() : 0; });
    return pages;
  }

 private:
  struct alignas(128) thread_copy {
    explicit thread_copy(memory_budget& budget) : memory(budget) {}
    copy_memory memory;
    thread_pages<Cell> pages;
  };

  struct seat {
    Cell* const* table = nullptr;
    std::unique_ptr<thread_copy> copy;
  };

  const seat& own_seat() { return seats_.is_seated() ? seats_.usual() : take_seat(); }

  __attribute__((noinline, hot)) const seat& take_seat() {
    if (seat* const earlier = seats_.search()) return *earlier;
    seat* const own = seats_.claim(thread_number_());
    if (own == nullptr) return standing_;
    if (!own->copy) own->copy.reset(new (std::nothrow) thread_copy(budget_));
    own->table = no_pages_.data();
    if (own->copy) {
      own->copy->memory.try_again();
      if (own->copy->pages.clear(geometry_, own->copy->memory))
        own->table = own->copy->pages.table();
    }
    return *own;
  }

  page_geometry geometry_;
  Cell blank_;
  int patience_;
  std::vector<Cell*> no_pages_;
  std::function<int()> thread_number_;
  memory_budget budget_;
  thread_seats<seat> seats_;
  const seat standing_{no_pages_.data(), nullptr};  // For a thread that finds no free seat.
};

}  // namespace floatomic::detail
