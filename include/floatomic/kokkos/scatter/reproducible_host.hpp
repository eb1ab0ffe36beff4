// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/update/binned_cells.hpp>
#include <floatomic/kokkos/scatter/reproducible_pages.hpp>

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
  using pages_type = reproducible_pages<binned_sum>;

 public:
  template <class Space>
  host_bins(const Space& space, binned_cells<Real> shared)
      : pages_(space, shared.count, 0, memory_bound(shared.count)), shared_(shared) {}

  binned_sum* const* table() { return pages_.table(); }
  binned_sum* const* empty_table() const { return pages_.empty_table(); }

  // `table` is this thread's, or the empty one.
  __attribute__((always_inline)) void add(binned_sum* const* table, std::int64_t index, Real x) {
    binned_sum* const own = pages_type::in(table, index);
    if (__builtin_expect(own == nullptr || !own->add_if_easy(x), 0)) add_slowly(index, x);
  }

  __attribute__((noinline)) void add(std::int64_t index, const binned_sum& sum) {
    binned_sum* const own = cell_with_room(index, sum.terms);
    if (own == nullptr) return prepared().add(index, sum);
    own->add(sum);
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
    const auto gather = [&](std::int64_t first, std::int64_t size, const binned_sum* const* copies,
                            int count) {
      for (std::int64_t i = 0; i < size && (count > 0 || has_shared); ++i) {
        const bin_total total = total_of(copies, count, i, has_shared ? first + i : -1);
        if (!total.is_blank()) use(first + i, total);
      }
    };
    pages_.for_each_page(space, label, gather);
  }

 private:
  // Enough for threads that each touch all of a middling View, or a band of a large one.
  static std::size_t memory_bound(std::int64_t cells) {
    return std::max(std::size_t{1} << 30, 6 * static_cast<std::size_t>(cells) * sizeof(binned_sum));
  }

  __attribute__((noinline)) void add_slowly(std::int64_t index, Real x) {
    binned_sum* const own = cell_with_room(index, 1);
    if (own == nullptr) return prepared().add(index, x);
    if (!own->start_with(x) && !own->add_if_easy(x)) own->add(x);
    shared_.report_if_huge(own->top);
  }

  binned_sum* cell_with_room(std::int64_t index, std::int32_t terms) {
    binned_sum* const own = pages_.cell(index);
    if (own != nullptr && !own->has_room_for(terms)) {
      prepared().add(index, *own);
      *own = {};
    }
    return own;
  }

  // Narrow sums are quicker to add, so they are widened only when they fill up.
  bin_total total_of(const binned_sum* const* copies, int count, std::int64_t i,
                     std::int64_t shared_index) const {
    binned_sum narrow = count > 0 ? copies[0][i] : binned_sum{};
    int next = 1;
    for (; next < count && narrow.has_room_for(copies[next][i].terms); ++next)
      narrow.add(copies[next][i]);
    bin_total total(narrow);
    for (; next < count; ++next) total.add(bin_total(copies[next][i]));
    if (shared_index >= 0) total.add(shared_.read(shared_index));
    return total;
  }

  pages_type pages_;
  binned_cells<Real> shared_;
  std::atomic<bool> is_shared_ready_{false};
  std::mutex preparing_;
};

}  // namespace floatomic::detail
