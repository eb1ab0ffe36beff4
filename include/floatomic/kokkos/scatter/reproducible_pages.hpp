// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/space.hpp>
#include <floatomic/kokkos/scatter/thread_count.hpp>
#include <floatomic/kokkos/scatter/thread_pages.hpp>
#include <floatomic/kokkos/scatter/thread_seats.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <new>
#include <vector>

namespace floatomic::detail {

// The pages (thread_pages.hpp) in which host threads keep their parts of a reproducible sum.
//
// A private cell has another format than a shared one, and sums that are the same in every order
// need no care in merging. So this only keeps the cells; its owner updates and reads them, and has
// a shared array for updates that get no cell here. Cell{} is blank.
template <class Cell>
class reproducible_pages {
 public:
  // A thread makes `patience` updates to a page elsewhere before it gets the page.
  template <class Space>
  reproducible_pages(const Space& space, page_geometry geometry, int patience,
                     std::size_t memory_bound)
      : geometry_(geometry),
        patience_(patience),
        no_pages_(static_cast<std::size_t>(geometry_.pages())),
        thread_number_(detail::thread_numbering(space)),
        budget_(memory_bound) {}

  // Null if the table lacks the page. Here and below, an index is that of the first cell of a row.
  static Cell* in(Cell* const* table, std::int64_t index) {
    Cell* const page = table[page_geometry::page_of(index)];
    return __builtin_expect(page != nullptr, 1) ? page + page_geometry::in_page(index) : nullptr;
  }

  // The table of this thread.
  Cell* const* table() {
    const seat* const own = seats_.find();
    return (__builtin_expect(own != nullptr, 1) ? *own : take_seat()).table;
  }

  // Right for every thread, since each update then comes to `cell`.
  Cell* const* empty_table() const { return no_pages_.data(); }

  // This thread's cell, in a new page if need be. Null if the update is to go elsewhere.
  Cell* cell(std::int64_t index) {
    const seat* own = seats_.find();
    if (own == nullptr) own = &take_seat();
    if (Cell* const found = in(own->table, index)) return found;
    if (own->table == no_pages_.data()) return nullptr;
    const std::int64_t page = page_geometry::page_of(index);
    if (own->copy->pages.visit(page) >= patience_)
      own->copy->pages.add(page, Cell{}, geometry_, own->copy->memory);
    return in(own->table, index);
  }

  // The rest is for use between kernels.

  // Each thread does the work for its own pages, when it next asks for them.
  void clear() { seats_.clear(); }

  // Calls `use(first index, count, copies, number of copies)` for each page, in parallel.
  template <class Space, class Use>
  void for_each_page(const Space& space, const char* label, const Use& use) const {
    const auto visit = [&](std::int64_t page) {
      const std::int64_t first = geometry_.begin_of(page);
      Cell* copies[thread_seats<seat>::capacity];
      int count = 0;
      seats_.for_each_taken([&](const seat& taken) {
        if (Cell* const copy = taken.table[page])
          copies[count++] = copy + (first - page * page_geometry::cells_in_page);
      });
      use(first, geometry_.begin_of(page + 1) - first, copies, count);
    };
    // The pages in use may lie close together, so the threads take turns along the array.
    constexpr std::int64_t most_turns = 256;
    const std::int64_t pages = geometry_.pages(), turns = std::min(pages, most_turns);
    Kokkos::parallel_for(label, long_range<Space>(space, 0, turns), [&](std::int64_t turn) {
      for (std::int64_t page = turn; page < pages; page += turns) visit(page);
    });
    space.fence();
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

  __attribute__((noinline)) const seat& take_seat() {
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
  int patience_;
  std::vector<Cell*> no_pages_;
  std::function<int()> thread_number_;
  memory_budget budget_;
  thread_seats<seat> seats_;
  const seat standing_{no_pages_.data(), nullptr};  // For a thread that finds no free seat.
};

}  // namespace floatomic::detail
