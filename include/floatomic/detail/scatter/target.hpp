// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/accessor.hpp>
#include <floatomic/detail/scatter/host_method.hpp>
#include <floatomic/detail/scatter/launch/search.hpp>
#include <floatomic/detail/scatter/storage/copied_totals.hpp>

#include <algorithm>
#include <atomic>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>

// A target of parallel_scatter: a ScatterView that picks its storage for each call, and contributes
// by itself.
namespace floatomic::detail {

struct target_tag {};

template <class Argument>
inline constexpr bool is_target = std::is_base_of_v<target_tag, std::decay_t<Argument>>;

template <class Accumulator, class DataType, class Space>
class basic_target : public target_tag {
  using Op = typename Accumulator::operation;
  using S = typename Accumulator::settings;
  using array = array_for<DataType>;
  using cells_type = private_cells<Accumulator, array::rank>;
  static constexpr bool is_reproducible = Accumulator::can_fail;
  static constexpr bool has_halves = sums_halves<Op, typename array::value_type>;
  // Gathering updates re-associates them, and takes them out of the order of memory accesses.
  static constexpr bool can_copy =
      is_reproducible || (has_neutral<Op, typename array::value_type> && S::adapts);
  static constexpr unsigned its_routes = routes<route::atomic> |
                                         (is_reproducible ? 0 : routes<route::plain>) |
                                         (can_copy ? routes<route::copy> : 0);

  // It keeps its private cells, as fresh memory costs more than the scatter.
  struct kept_cells {
    std::unique_ptr<cells_type> cells;
    int copies = 0;
    bool are_sparse = false;  // Because that was asked for.
    std::int64_t touched = unknown_count;
    host_trials trials;
    std::unique_ptr<Space> last_space;
  };

  // What the copies of a target share.
  struct state {
    array cells;
    scatter_options options;
    Accumulator prototype{};
    // A call takes these, and puts them back. Another meanwhile makes its own.
    std::atomic<kept_cells*> kept{nullptr};

    ~state() { delete kept; }
  };

  // It keeps the View alive.
  template <class View>
  struct state_with : state {
    View view;
  };

 public:
  using execution_space = Space;
  using value_type = typename array::value_type;
  using accessor = detail::accessor<Accumulator, DataType, its_routes>;

  basic_target() = default;

  // Its part in one call of a kernel.
  class call {
   public:
    using data_type = DataType;
    using accessor = typename basic_target::accessor;
    static constexpr bool can_fail = is_reproducible;

    findable<Accumulator, array::rank, Space> to;
    scatter_method method = scatter_method::atomics;  // Unless a GPU's launch finds a better one.

    call(const basic_target& target, const std::string& label, const Space& space,
         const host_facts& host)
        : shared_(target.state_), space_(space) {
      if (!shared_) {
        throw std::invalid_argument(
            "floatomic: this scatter target has no View; assign it a target made from one");
      }
      kept_.reset(shared_->kept.exchange(nullptr));
      if (!kept_) kept_ = std::make_unique<kept_cells>();
      const scatter_options options = shared_->options;
      if (options.method == scatter_method::plain && (!runs_on_host<Space> || host.threads > 1)) {
        throw std::invalid_argument(
            "floatomic: scatter '" + label +
            "' runs on several threads, where the plain method would lose updates; use automatic");
      }
      if constexpr (runs_on_host<Space>) {
        method = is_reproducible ? scatter_method::private_copies : choose_on_host(facts(), host);
      }
      if constexpr (can_copy) choose_cells(options, host.threads);
      if (uses_cells_) {
        to = decltype(to)(kept_->cells->to());
      } else if constexpr (!is_reproducible) {
        to = decltype(to)(decltype(to)::in(view()));
      }
      if constexpr (is_reproducible) to.cells.bound = shared_->prototype.bound;
      if (method == scatter_method::plain) to.way = route::plain;
      to.options = options;
    }

    ~call() { delete shared_->kept.exchange(kept_.release()); }

    const array& view() const { return shared_->cells; }

    void check() const {
      if constexpr (is_reproducible) detail::check_finish(space_, *kept_->cells, view());
    }

    void finish() const {
      if constexpr (can_copy && (runs_on_host<Space> || has_halves || is_reproducible)) {
        kept_cells& kept = *kept_;
        if (uses_cells_) detail::finish(space_, *kept.cells, view());
        if (to.way == route::copy) kept.touched = kept.cells->touched_cells();
        kept.trials.record(to.way == route::copy, timer_.seconds());
        if constexpr (is_reproducible) space_.fence();
      }
    }

    // In place of `check` and `finish`.
    template <class Ranks>
    void finish_over(const Ranks& ranks) const {
      const copied_totals<Accumulator, array::rank, Space> totals(space_, *kept_->cells);
      totals.sum_over(space_, ranks);
      detail::check_finish(space_, totals, view(), ranks);
      detail::finish(space_, totals, view());
      space_.fence();
    }

   private:
    target_facts facts() const {
      target_facts target;
      target.cells = view().shape.size();
      target.cell_bytes = sizeof(typename Accumulator::total);
      target.row_cells =
          std::clamp<std::int64_t>(data_type_parts<DataType>::fixed_last_extent, 1, 4);
      target.selects = Op::selects;
      target.can_copy = can_copy;
      target.is_unshared = S::in_thread;
      target.needs_atomics = S::in_system || S::acquires || S::releases;
      target.options = shared_->options;
      target.touched_before = kept_->touched;
      target.trials = kept_->trials;
      return target;
    }

    // Where copies are refused their memory, atomics do.
    void choose_cells([[maybe_unused]] const scatter_options& options,
                      [[maybe_unused]] int threads) {
      if constexpr (runs_on_host<Space>) {
        if (method == scatter_method::private_copies || method == scatter_method::private_pages) {
          try {
            return use_cells(threads);
          } catch (const std::bad_alloc&) {
            if (is_reproducible) throw;
            method = scatter_method::atomics;
          }
        }
      }
      if constexpr (has_halves || is_reproducible) {
        const bool are_floats_allowed = options.method != scatter_method::atomics &&
                                        options.method != scatter_method::plain &&
                                        facts().bytes() <= options.memory_bound;
        if (are_floats_allowed) return use_cells(0);
      }
      if (!kept_->trials.try_atomics()) kept_->cells.reset();
    }

    void use_cells(int copies) {
      auto& [cells, their_copies, are_sparse, touched, trials, last_space] = *kept_;
      // An earlier call may still be running on another instance.
      if constexpr (compiles<instances_differ, Space>) {
        if (!runs_on_host<Space> && last_space && *last_space != space_) last_space->fence();
      } else if (last_space) {
        last_space->fence();
      }
      if (!runs_on_host<Space>) last_space = std::make_unique<Space>(space_);
      const bool wants_sparse = method == scatter_method::private_pages;
      if (cells && their_copies == copies && are_sparse == wants_sparse) {
        cells->clear(space_, true);
      } else {
        const bool keeps_order =
            copies == 0 || facts().bytes() > tuning::host::largest_transposed_copy;
        cells.reset();
        cells = pooled_copies.as_reserve_for([&](bool /*is_last_try*/) {
          return std::make_unique<cells_type>(
              space_, view().shape,
              keeps_order
                  ? detail::order_of_cells<Accumulator, Space>(view().shape.nearest_packing())
                  : packing::row_major,
              copies, wants_sparse);
        });
        their_copies = copies;
        are_sparse = wants_sparse;
      }
      uses_cells_ = true;
    }

    std::shared_ptr<state> shared_;
    std::unique_ptr<kept_cells> kept_;
    Space space_;
    bool uses_cells_ = false;
    Kokkos::Timer timer_;
  };

 protected:
  template <class View>
  basic_target(const View& view, const scatter_options& options) {
    const array cells = array::template of<Space>(view);
    if constexpr (is_kokkos_array<View>) {
      const auto made = std::make_shared<state_with<View>>();
      made->view = view;
      state_ = made;
    }
    state_->cells = cells;
    state_->options = options;
  }

  // Holds what all its calls have in common, such as a bound.
  Accumulator& prototype() const { return state_->prototype; }

 private:
  std::shared_ptr<state> state_;
};

}  // namespace floatomic::detail
