// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/host/reserved_memory.hpp>
#include <floatomic/kokkos/scatter/host/thread_pages.hpp>
#include <floatomic/kokkos/scatter/partial_result.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>

// One host thread's copy of a whole target, of which only the touched pages cost anything.
//
// In a mesh or particle code each thread touches only its own band of the array. A table of pages
// would save the rest, but its test and its rare call keep the compiler from unrolling and
// vectorising the kernel. So the processor's own page table does that job: the copy is a range of
// addresses that read as zeros until they are written. Each update also marks its page, so that
// merging and clearing can pass the others by.
//
// Zeros must then stand for a blank cell. A min, max or product stores its cells with the bits of
// the blank value flipped. A sum does not, as that would cost it a tenth of its speed. Its blank is
// -0, and in sparse memory +0, so there it cannot tell a total of +0 from no update at all.
//
// Invariant: a page that is not marked as touched holds only empty cells.
// Cost: a shift and a store for each row, which is up to a seventh of a kernel. There is no branch.
namespace floatomic::detail {

// Counts up from `touched` with each clearing. It is no char, which could alias every cell.
enum class page_mark : std::uint8_t { unused, touched, long_idle = 9 };

template <class Op, class T, class Policy>
struct marked_copy {
  static constexpr bool flips = !(std::is_same_v<Op, add_op> && has_neutral<Op, T>);

  // Tells the compiler that an update leaves the members of the user's structs as they were.
  struct private_cell {
    T stored;
  };

  T* cells;
  page_mark* marks;

  template <class By>
  KOKKOS_FORCEINLINE_FUNCTION void contribute(std::int64_t row_start, std::int64_t in_row,
                                              const T& x) const {
    // As an array, so that the cells of a row share one address.
    auto& row = *reinterpret_cast<private_cell(*)[]>(cells + row_start);
    T value = flipped(row[in_row].stored);
    if (By::template apply<settings_of<Policy>>(value, x)) row[in_row].stored = flipped(value);
    // Last, so that the one mark that the compiler keeps for a row does not split its updates.
    marks[row_start >> page_geometry::bits] = page_mark::touched;
  }

  // Turns a value into what a cell stores, and back.
  static KOKKOS_FORCEINLINE_FUNCTION T flipped(T x) {
    if constexpr (flips) {
      using word = typename word_with<(alignof(T) < 8 ? alignof(T) : 8)>::type;
      using words = pack<word, sizeof(T) / sizeof(word)>;
      const auto blank = detail::from_bytes<words>(partial_result<Op, T, Policy>::blank());
      auto bits = detail::from_bytes<words>(x);
      for (std::size_t i = 0; i < sizeof(T) / sizeof(word); ++i) bits.at[i] ^= blank.at[i];
      return detail::from_bytes<T>(bits);
    } else {
      return x;
    }
  }

  // What a cell stores until it is updated.
  static T empty(bool is_sparse) {
    return is_sparse || flips ? detail::from_bytes<T>(char{0})
                              : partial_result<Op, T, Policy>::blank();
  }

  // For memory that is not sparse.
  void initialise(const page_geometry& geometry) const {
    std::uninitialized_fill_n(cells, geometry.cells, empty(false));
    std::fill_n(marks, geometry.pages(), page_mark::unused);
  }

  // A mark may also stand for `reach` pages to either side.
  bool is_touched(const page_geometry& geometry, std::int64_t page, int reach) const {
    const page_mark* const end = marks + std::min(geometry.pages(), page + reach + 1);
    for (const page_mark* at = marks + std::max<std::int64_t>(0, page - reach); at < end; ++at) {
      if (*at == page_mark::touched) return true;
    }
    return false;
  }

  // Makes every cell blank. Where work drifts, a sparse copy would come to occupy all its pages, so
  // it gives back those that have long been idle.
  void clear(const page_geometry& geometry, int reach, bool is_sparse) const {
    const auto start_of = [&](std::int64_t page) {
      return cells + geometry.begin_of(std::max<std::int64_t>(0, page));
    };
    for_each_run(geometry, page_mark::touched, page_mark::touched, [&](auto first, auto end) {
      std::uninitialized_fill(start_of(first - reach), start_of(end + reach), empty(is_sparse));
    });
    if (is_sparse) {
      for_each_run(geometry, page_mark::long_idle, page_mark::unused, [&](auto first, auto end) {
        reserved_memory::release(start_of(first), start_of(end));
      });
    }
    for (std::int64_t page = 0, pages = geometry.pages(); page < pages; ++page) {
      const auto mark = static_cast<std::uint8_t>(marks[page]);
      const bool ages = marks[page] != page_mark::unused && marks[page] != page_mark::long_idle;
      marks[page] = static_cast<page_mark>(ages ? mark + 1 : 0);
    }
  }

 private:
  // Calls `use(first, end)` for each longest run of pages that have one of two marks, and include
  // the first of them.
  template <class Use>
  void for_each_run(const page_geometry& geometry, page_mark wanted, page_mark also,
                    Use use) const {
    const std::int64_t pages = geometry.pages();
    const auto belongs = [&](std::int64_t at) { return marks[at] == wanted || marks[at] == also; };
    for (std::int64_t end = 0; end < pages;) {
      const auto* const found = static_cast<const page_mark*>(std::memchr(
          marks + end, static_cast<int>(wanted), static_cast<std::size_t>(pages - end)));
      if (found == nullptr) return;
      std::int64_t first = end = found - marks;
      while (first > 0 && belongs(first - 1)) --first;
      while (end < pages && belongs(end)) ++end;
      use(first, end);
    }
  }
};

}  // namespace floatomic::detail
