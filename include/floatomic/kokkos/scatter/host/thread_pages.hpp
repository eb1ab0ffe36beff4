// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/host/copy_memory.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

// The pages of a target that one host thread has a private copy of.
//
// A whole copy for each thread costs memory and merging time in proportion to the threads, though
// in a mesh or particle code each thread touches only its own band of the array. So a thread has a
// table with an entry for each page of the target, and gets a blank page when it needs one.
//
// A row belongs to the page in which it starts, and a page has room for its last row to hang over
// the end. The updates of one row then share one look-up.
//
// Invariant: a page in the table holds all that this thread has put into it since `clear`, and is
// blank elsewhere. Cost: a load and a test for each row updated.
namespace floatomic::detail {

struct page_geometry {
  static constexpr int bits = 9;
  static constexpr std::int64_t cells_in_page = std::int64_t{1} << bits;

  std::int64_t cells;       // In the target.
  std::int64_t row_length;  // 1 if each cell is looked up by itself.

  static constexpr std::int64_t page_of(std::int64_t row_start) { return row_start >> bits; }
  static constexpr std::int64_t in_page(std::int64_t row_start) {
    return row_start & (cells_in_page - 1);
  }

  std::int64_t pages() const { return page_of(cells + cells_in_page - 1); }
  std::int64_t room() const { return cells_in_page + row_length - 1; }

  // The position of the first cell that belongs to the page, or to a later one.
  std::int64_t begin_of(std::int64_t page) const {
    return std::min(cells, (page * cells_in_page + row_length - 1) / row_length * row_length);
  }
};

template <class T>
class thread_pages {
 public:
  // Empties the table, and keeps the pages to use again. False if there is no memory for a table.
  bool clear(const page_geometry& geometry, copy_memory& memory) {
    if (table_ == nullptr) {
      visits_ = visits_ != nullptr ? visits_ : memory.allocate<std::uint8_t>(geometry.pages());
      table_ = visits_ != nullptr ? memory.allocate<T*>(geometry.pages()) : nullptr;
      if (table_ == nullptr) return false;
      std::fill_n(table_, geometry.pages(), nullptr);
      lowest_ = 0, highest_ = geometry.pages() - 1;
    }
    for (std::int64_t page = highest_; page >= lowest_; --page) {
      if (table_[page] != nullptr) keep(table_[page]);
      table_[page] = nullptr;
      visits_[page] = 0;
    }
    lowest_ = geometry.pages(), highest_ = -1, visited_ = 0;
    return true;
  }

  T* const* table() const { return table_; }

  T* find(std::int64_t page) const {
    return lowest_ <= page && page <= highest_ ? table_[page] : nullptr;
  }

  // Counts one more update to a page that is not in the table, and gives the count before it.
  int visit(std::int64_t page) {
    lowest_ = std::min(lowest_, page), highest_ = std::max(highest_, page);
    visited_ += visits_[page] == 0 ? 1 : 0;
    return visits_[page] < UINT8_MAX ? visits_[page]++ : UINT8_MAX;
  }

  std::int64_t visited() const { return visited_; }

  // Puts a visited page into the table. Null if there is no memory for it.
  T* add(std::int64_t page, const T& blank, const page_geometry& geometry, copy_memory& memory) {
    if (spare_ == nullptr) {
      // Whole cache lines, which also aligns the link in a spare page.
      const std::int64_t spacing = (geometry.room() + 7) / 8 * 8;
      const std::int64_t count = std::max<std::int64_t>(1, cells_at_once / spacing);
      T* const block = memory.allocate<T>(count * spacing);
      if (block == nullptr) return nullptr;
      for (std::int64_t i = count - 1; i >= 0; --i) keep(block + i * spacing);
    }
    T* const cells = reinterpret_cast<T*>(std::exchange(spare_, spare_->next));
    std::uninitialized_fill_n(cells, geometry.room(), blank);
    return table_[page] = cells;
  }

 private:
  static constexpr std::int64_t cells_at_once = 16 * page_geometry::cells_in_page;

  struct spare_page {
    spare_page* next;
  };
  void keep(T* cells) { spare_ = new (static_cast<void*>(cells)) spare_page{spare_}; }

  T** table_ = nullptr;
  std::uint8_t* visits_ = nullptr;
  std::int64_t lowest_ = 0, highest_ = -1;  // No page outside these has been visited.
  std::int64_t visited_ = 0;
  spare_page* spare_ = nullptr;
};

}  // namespace floatomic::detail
