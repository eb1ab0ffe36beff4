// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/block_copies.hpp>
#include <floatomic/kokkos/scatter/cost_model.hpp>
#include <floatomic/kokkos/scatter/phases.hpp>
#include <floatomic/kokkos/scatter/reusable.hpp>

#include <memory>
#include <optional>

// An ordinary sum, min or max in one call of parallel_scatter: it takes the method that was chosen
// for it through its phases.
namespace floatomic::detail {

template <class Op, class DataType, class Policy>
struct array_lender {
  using cells = lent_cells<Op, DataType, Policy>;
  using accessor = scatter_accessor<Op, cells>;
  using block = block_copies<Op, DataType, Policy>;
  static constexpr bool may_need_first_pass = false;

  cell_array<DataType> target;
  route way;
  host_copies<Op, DataType, Policy>* copies;  // On the host route.
  int copies_in_block;                        // On the block route.

  KOKKOS_FORCEINLINE_FUNCTION cells lend() const {
#if defined(FLOATOMIC_PASS_HOST)
    if (way == route::host) return cells::from(*copies, copies->lend());
#endif
    return cells::in(target, way);
  }

  template <class Team>
  KOKKOS_FUNCTION block begin_block(const Team& team) const {
    return block(team, target, way == route::block ? copies_in_block : 0);
  }

  KOKKOS_FUNCTION cells lend(const block& own, int thread, bool must_have_copies) const {
    if (must_have_copies || way == route::block) return own.lend(thread);
    return cells::in(target, way == route::nowhere ? route::nowhere : route::shared);
  }
};

// A target keeps its host copies, as fresh memory costs more than the scatter.
template <class Op, class DataType, class Policy>
using kept_copies = reusable<std::unique_ptr<host_copies<Op, DataType, Policy>>>;

template <class Op, class DataType, class Space, class Policy>
class array_job {
  using T = typename cell_array<DataType>::value_type;
  using S = settings_of<Policy>;
  using copies_type = host_copies<Op, DataType, Policy>;
  // Gathering updates re-associates them, and takes them out of the order of memory accesses.
  static constexpr bool can_copy = has_neutral<Op, T> && S::adapts;

 public:
  using lender = array_lender<Op, DataType, Policy>;

  array_job(const Space& space, const cell_array<DataType>& target,
            std::optional<scatter_options> options, kept_copies<Op, DataType, Policy> kept)
      : space_(space), lender_{target, route::shared, nullptr, 0}, kept_(std::move(kept)) {
    facts_.cells = target.shape.size();
    facts_.cell_bytes = sizeof(T);
    facts_.alignment = lender::block::alignment;
    facts_.selects = Op::selects;
    facts_.can_copy = can_copy;
    facts_.is_unshared = S::template has<thread_scope>;
    facts_.needs_atomics = shares_target<S>;
    if (options) {
      facts_.asked = options->method;
      facts_.given_bound = options->memory_bound;
    }
  }

  const target_facts& facts() const { return facts_; }

  void begin(scatter_method method, int copies_in_block) {
    if (copies_in_block > 0) {
      lender_.way = route::block;
      lender_.copies_in_block = copies_in_block;
    } else if (method == scatter_method::plain) {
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

  void gather() const {
    if constexpr (can_copy && runs_on_host<Space>) {
      if (lender_.way == route::host) lender_.copies->finish(space_, lender_.target);
    }
  }

  bool needs_first_pass() const { return false; }
  void end_first_pass() const {}
  int open() const { return 0; }
  void finish() const {}
  void throw_if_failed() const {}

 private:
  void begin_host_copies(scatter_method method) {
    // Whole copies are small, so their layout matters less than a kernel that knows it.
    const bool is_whole = method == scatter_method::private_copies;
    const packing order = is_whole ? packing::row_major : lender_.target.shape.nearest_packing();
    lease_ = kept_.take();
    std::unique_ptr<copies_type>& copies = lease_ ? *lease_ : spare_;
    if (!copies || copies->plan().is_whole != is_whole) {
      copies.reset();
      copies = std::make_unique<copies_type>(
          space_, lender_.target, copies_type::contents::users,
          host_copy_plan{is_whole, order, updates_that_pay_for_a_page, facts_.memory_bound()});
    }
    copies->begin();
    lender_.way = route::host;
    lender_.copies = copies.get();
  }

  Space space_;
  lender lender_;
  target_facts facts_;
  kept_copies<Op, DataType, Policy> kept_;
  typename kept_copies<Op, DataType, Policy>::lease lease_;
  std::unique_ptr<copies_type> spare_;  // If another call is using the kept ones.
};

}  // namespace floatomic::detail
