// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/host/host_copies.hpp>
#include <floatomic/kokkos/scatter/host/thread_tables.hpp>

#include <cstddef>
#include <cstdint>

// The method for a target that is too large to copy for every thread, or is updated too thinly.
//
// Each thread looks its updates up in a table of pages (thread_pages.hpp). It updates the target
// atomically until a page has earned a copy, and whenever the memory bound refuses one.
//
// Invariant: each update is in exactly one thread's page or in the target, and no thread uses plain
// code on the target. So running out of memory or seats costs only time.
// Cost: the look-up. A kernel that does little else runs at half the speed of a whole copy.
namespace floatomic::detail {

template <class Op, class DataType, class Policy>
class paged_copies : public host_copies<DataType> {
  using array = cell_array<DataType>;
  using T = typename array::value_type;
  using partial = partial_result<Op, T, Policy>;

 public:
  // A thread makes `patience` updates to a page atomically before it copies the page.
  template <class Space>
  paged_copies(const Space& space, const array& target, int patience, std::size_t memory_bound)
      : host_copies<DataType>(space, target.shape, target.shape.nearest_packing(),
                              pages_by_row<DataType>),
        target_(target.data),
        positions_(target.shape, this->order()),
        tables_(space, this->geometry(), partial::blank(), patience, memory_bound) {}

  void begin() { tables_.clear(); }

  T* const* lend() { return tables_.table(); }

  // For an update whose page was not in the table that its thread was lent.
  template <class By>
  __attribute__((noinline, cold)) void contribute(std::int64_t row_start, std::int64_t in_row,
                                                  T x) {
    using S = settings_of<Policy>;
    if (T* const row = tables_.cell(row_start)) {
      By::template apply<S>(row[in_row], x);
    } else {
      detail::update<By, false, typename S::template with<typename partial::everybody>>(
          target_ + positions_.offset_of(row_start + in_row), x);
    }
  }

  // Gives the number of pages that whole copies would have had to merge.
  template <class Space>
  std::int64_t finish(const Space& space, const array& target) const {
    this->template merge<partial>(
        space, target,
        [&](std::int64_t page, const auto& use) { tables_.for_each_copy_of(page, use); },
        [](const T& cell) { return cell; }, partial::blank());
    return tables_.visited_pages();
  }

 private:
  T* target_;
  cell_positions<array::rank> positions_;
  thread_tables<T> tables_;
};

}  // namespace floatomic::detail
