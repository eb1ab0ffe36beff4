// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/exact/floating_bins.hpp>
#include <floatomic/detail/update/binned_cells.hpp>
#include <floatomic/kokkos/scatter/reproducible/reproducible_pages.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

namespace floatomic::detail {

// The binned sums of a ScatterReproducible on host threads.
//
// Each thread adds to pages of its own, with plain code. The shared cells take only what finds no
// room there: they are cleared on first use, and until then occupy no memory.
//
// Invariant: each term is in exactly one private cell or shared cell. Which one makes no difference
// to the total. Cost: 40 bytes for each cell of a page that a thread touches.
template <class Real>
class host_bins {
  using cell = floating_bins<Real>;
  using pages_type = reproducible_pages<cell>;

 public:
  template <class Space>
  host_bins(const Space& space, binned_cells<Real> shared, std::int64_t row_length)
      : pages_(space, {shared.count, row_length}, 0, memory_bound(shared.count)), shared_(shared) {}

  std::int64_t row_length() const { return pages_.geometry().row_length; }
  cell* const* table() { return pages_.table(); }
  cell* const* empty_table() const { return pages_.empty_table(); }

  // `table` is this thread's, or the empty one.
  __attribute__((always_inline)) void add(cell* const* table, std::int64_t row_start,
                                          std::int64_t in_row, Real x) {
    cell* const row = pages_type::in(table, row_start);
    if (__builtin_expect(row == nullptr || !row[in_row].add_if_easy(x), 0))
      add_slowly(row_start + in_row, x);
  }

  __attribute__((noinline)) void add(std::int64_t index, binned_sum sum) {
    cell* const own = own_cell(index);
    if (own == nullptr || sum.terms > cell::most_terms) return prepared().add(index, sum);
    sum.add(own->as_integers());
    if (sum.terms > cell::most_terms) {
      prepared().add(index, sum);
      *own = {};
      return;
    }
    *own = cell(sum);
    shared_.report_if_huge(sum.top);
    if ((sum.flags & sum_errors) != 0) shared_.report(sum.flags & sum_errors);
  }

  const binned_cells<Real>& prepared() {
    if (is_shared_ready_.load(std::memory_order_acquire)) return shared_;
    const std::lock_guard<std::mutex> lock(preparing_);
    if (!is_shared_ready_) std::fill(shared_.words, shared_.status(), 0);
    is_shared_ready_ = true;
    return shared_;
  }

  // The rest is for use between kernels.

  void clear() {
    pages_.clear();
    is_shared_ready_ = false;
    *shared_.status() = 0;
  }

  // Calls `use(index, total)` for each cell that is not blank.
  template <class Space, class Use>
  void for_each_total(const Space& space, const char* label, const Use& use) const {
    const bool has_shared = is_shared_ready_;
    const auto gather = [&](std::int64_t first, std::int64_t size, const cell* const* copies,
                            int count) {
      for (std::int64_t i = 0; i < size && (count > 0 || has_shared); ++i) {
        bin_total total = total_of(copies, count, i);
        if (has_shared) total.add(shared_.read(first + i));
        if (!total.is_blank()) use(first + i, total);
      }
    };
    pages_.for_each_page(space, label, gather);
  }

 private:
  // Enough for threads that each touch all of a middling View, or a band of a large one.
  static std::size_t memory_bound(std::int64_t cells) {
    return std::max(std::size_t{1} << 30, 6 * static_cast<std::size_t>(cells) * sizeof(cell));
  }

  cell* own_cell(std::int64_t index) {
    const std::int64_t in_row = row_length() > 1 ? index % row_length() : 0;
    cell* const row = pages_.cell(index - in_row);
    return row != nullptr ? row + in_row : nullptr;
  }

  __attribute__((noinline)) void add_slowly(std::int64_t index, Real x) {
    if (detail::magnitude_bits(x) == 0) return;
    if (cell* const own = own_cell(index)) {
      if (own->top() == 0) {
        own->prepare_for(x);
        shared_.report_if_huge(own->top());
      }
      if (own->add_if_easy(x)) return;
    }
    binned_sum alone;
    alone.add(x);
    add(index, alone);
  }

  static bin_total total_of(const cell* const* copies, int count, std::int64_t i) {
    bin_total total;
    cell alike;
    for (int copy = 0; copy < count; ++copy) {
      if (alike.add_if_easy(copies[copy][i])) continue;
      if (!alike.is_blank()) total.add(bin_total(alike.as_integers()));
      alike = copies[copy][i];
    }
    if (alike.is_blank()) return total;
    if (total.is_blank()) return bin_total(alike.as_integers());
    total.add(bin_total(alike.as_integers()));
    return total;
  }

  pages_type pages_;
  binned_cells<Real> shared_;
  std::atomic<bool> is_shared_ready_{false};
  std::mutex preparing_;
};

}  // namespace floatomic::detail
