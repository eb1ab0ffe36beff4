// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/blocks/block_share.hpp>
#include <floatomic/kokkos/scatter/blocks/learner.hpp>
#include <floatomic/kokkos/scatter/cost_model.hpp>
#include <floatomic/kokkos/scatter/phases.hpp>
#include <floatomic/kokkos/scatter/reusable.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>

// An ordinary sum, min or max in one call of parallel_scatter: it takes the method that was chosen
// for it through its phases.
namespace floatomic::detail {

template <class Op, class DataType, class Policy>
struct array_lender {
  using cells = lent_cells<Op, DataType, Policy>;
  using accessor = scatter_accessor<Op, cells>;
  using share = block_share<Op, DataType, Policy>;
  static constexpr bool may_need_first_pass = false;

  cell_array<DataType> target;
  route way;
  whole_copies<Op, DataType, Policy>* copies;  // On the copy route.
  paged_copies<Op, DataType, Policy>* pages;   // On the pages route.

  KOKKOS_FORCEINLINE_FUNCTION cells lend() const {
#if defined(FLOATOMIC_PASS_HOST)
    if (way == route::pages) return cells::from(*pages);
    if (way == route::copy) {
      const auto own = copies->lend();
      return own.cells != nullptr ? cells::from(*copies, own) : cells::in(target, route::shared);
    }
#endif
    return cells::in(target, way);
  }

  share share_for(const block_use& use) const { return share::of(target, use, way); }
};

// A target keeps its host copies, as fresh memory costs more than the scatter.
template <class Op, class DataType, class Policy>
struct host_state {
  std::unique_ptr<whole_copies<Op, DataType, Policy>> copies;
  std::unique_ptr<paged_copies<Op, DataType, Policy>> pages;
  std::optional<std::int64_t> touched_cells;
};
template <class Op, class DataType, class Policy>
using kept_copies = reusable<host_state<Op, DataType, Policy>>;

template <class Op, class DataType, class Space, class Policy>
class array_job {
  using T = typename cell_array<DataType>::value_type;
  using S = settings_of<Policy>;
  using copies_type = whole_copies<Op, DataType, Policy>;
  using pages_type = paged_copies<Op, DataType, Policy>;
  // Gathering updates re-associates them, and takes them out of the order of memory accesses.
  static constexpr bool can_copy = has_neutral<Op, T> && S::adapts;

 public:
  using lender = array_lender<Op, DataType, Policy>;
  using kept_state = kept_copies<Op, DataType, Policy>;

  array_job(const Space& space, const cell_array<DataType>& target,
            std::optional<scatter_options> options, const kept_state& kept,
            kept_learner<Space> learner)
      : space_(space),
        lender_{target, route::shared, nullptr, nullptr},
        learner_(std::move(learner)) {
    facts_.cells = target.shape.size();
    facts_.cell_bytes = sizeof(T);
    facts_.alignment = alignof(T);
    facts_.span = target.shape.span();
    if constexpr (lender::cells::row_width > 1) {
      facts_.columns = target.shape.extents[lender::cells::rank - 1];
      facts_.are_columns_adjacent = target.shape.strides[lender::cells::rank - 1] == 1;
    }
    if constexpr (pages_by_row<DataType>) {
      facts_.row_cells =
          std::clamp<std::int64_t>(data_type_parts<DataType>::fixed_last_extent, 1, 4);
    }
    facts_.selects = Op::selects;
    facts_.can_copy = can_copy;
    facts_.is_unshared = S::template has<thread_scope>;
    facts_.needs_atomics = shares_target<S>;
    if (options) {
      facts_.asked = options->method;
      facts_.given_bound = options->memory_bound;
    }
    if constexpr (runs_on_host<Space>) {
      lease_ = kept.take();
      facts_.touched_before = state().touched_cells;
    }
  }

  const target_facts& facts() const { return facts_; }

  const kept_learner<Space>& learner() const { return learner_; }

  void begin(scatter_method method) {
    if (method == scatter_method::plain) {
      lender_.way = route::own;
    } else if (method != scatter_method::atomics) {
      if constexpr (can_copy && runs_on_host<Space>) begin_host_copies(method);
    }
  }

  lender lender_for(pass which) const {
    lender result = lender_;
    if (which == pass::first) result.way = route::nowhere;
    return result;
  }

  void gather() {
    if constexpr (can_copy && runs_on_host<Space>) {
      if (lender_.way != route::copy && lender_.way != route::pages) return;
      const std::int64_t pages = lender_.way == route::copy
                                     ? lender_.copies->finish(space_, lender_.target)
                                     : lender_.pages->finish(space_, lender_.target);
      state().touched_cells = pages * page_geometry::cells_in_page;
    }
  }

  bool needs_first_pass() const { return false; }
  void end_first_pass() const {}
  int open() const { return 0; }
  void finish() const {}
  void throw_if_failed() const {}

 private:
  host_state<Op, DataType, Policy>& state() { return lease_ ? *lease_ : spare_; }

  // The other method's memory goes first. Pages also serve where whole copies are refused.
  void begin_host_copies(scatter_method method) {
    auto& [copies, pages, touched_cells] = state();
    if (method == scatter_method::private_copies && !copies) {
      pages.reset();
      copies = make_whole_copies();
    }
    if (method == scatter_method::private_copies && copies) {
      copies->begin();
      lender_.way = route::copy;
      lender_.copies = copies.get();
      return;
    }
    copies.reset();
    if (!pages) {
      pages = std::make_unique<pages_type>(space_, lender_.target, updates_that_pay_for_a_page,
                                           facts_.memory_bound());
    }
    pages->begin();
    lender_.way = route::pages;
    lender_.pages = pages.get();
  }

  std::unique_ptr<copies_type> make_whole_copies() const try {
    // The kernel is fastest on row-major copies. They follow the target only where its neighbours
    // would otherwise lie far apart, in more memory than a cache holds.
    const auto& shape = lender_.target.shape;
    const bool keeps_order =
        facts_.bytes() > std::size_t{1} << 20 && !(shape.length == 2 && pages_by_row<DataType>);
    return std::make_unique<copies_type>(space_, shape,
                                         keeps_order ? shape.nearest_packing() : packing::row_major,
                                         pages_by_row<DataType>, facts_.memory_bound());
  } catch (const std::bad_alloc&) {
    return nullptr;
  }

  Space space_;
  lender lender_;
  target_facts facts_;
  kept_learner<Space> learner_;
  typename kept_state::lease lease_;
  host_state<Op, DataType, Policy> spare_;  // If another call is using the kept one.
};

}  // namespace floatomic::detail
