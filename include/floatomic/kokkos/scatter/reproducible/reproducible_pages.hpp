// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/space.hpp>
#include <floatomic/kokkos/scatter/host/thread_tables.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace floatomic::detail {

// The pages (thread_tables.hpp) in which host threads keep their parts of a reproducible sum.
//
// A private cell has another format than a shared one, and sums that are the same in every order
// need no care in merging. So this only keeps the cells; its owner updates and reads them, and has
// a shared array for updates that get no cell here. Cell{} is blank.
template <class Cell>
class reproducible_pages : public thread_tables<Cell> {
 public:
  // A thread makes `patience` updates to a page elsewhere before it gets the page.
  template <class Space>
  reproducible_pages(const Space& space, page_geometry geometry, int patience,
                     std::size_t memory_bound)
      : thread_tables<Cell>(space, geometry, Cell{}, patience, memory_bound) {}

  // Calls `use(first index, count, copies, number of copies)` for each page, in parallel.
  template <class Space, class Use>
  void for_each_page(const Space& space, const char* label, const Use& use) const {
    const page_geometry& geometry = this->geometry();
    const auto visit = [&](std::int64_t page) {
      const std::int64_t first = geometry.begin_of(page);
      Cell* copies[thread_tables<Cell>::most_copies];
      int count = 0;
      this->for_each_copy_of(page, [&](Cell* copy) {
        copies[count++] = copy + (first - page * page_geometry::cells_in_page);
      });
      use(first, geometry.begin_of(page + 1) - first, copies, count);
    };
    // The pages in use may lie close together, so the threads take turns along the array.
    constexpr std::int64_t most_turns = 256;
    const std::int64_t pages = geometry.pages(), turns = std::min(pages, most_turns);
    Kokkos::parallel_for(label, long_range<Space>(space, 0, turns), [&](std::int64_t turn) {
      for (std::int64_t page = turn; page < pages; page += turns) visit(page);
    });
    space.fence();
  }
};

}  // namespace floatomic::detail
