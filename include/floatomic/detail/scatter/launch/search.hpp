// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/destination.hpp>
#include <floatomic/detail/scatter/launch/facts.hpp>
#include <floatomic/detail/scatter/launch/report.hpp>
#include <floatomic/detail/scatter/senders/binned_cells.hpp>
#include <floatomic/detail/scatter/storage/launch_cells.hpp>

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <utility>
#include <vector>

// How our launch finds the scatters inside a functor, and tells them where their updates go.
//
// It copies the functor while a thread-local is set, and the copy constructor of each scatter's
// destination answers. That reaches the members of a functor and the captures of a lambda. Only the
// copy is changed, and the kernel runs that. A scatter that is not found, behind a pointer say,
// works as it does in Kokkos' launch.
namespace floatomic::detail {

// On the host only sums of halves have anything to gain, so until one exists nothing is searched.
FLOATOMIC_ONE_FOR_ALL_LIBRARIES std::atomic<bool> has_sums_of_halves{false};

// Only CUDA and HIP can time a kernel without waiting for it.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
template <class Space>
inline constexpr bool chooses_senders = !runs_on_host<Space>;
#else
template <class Space>
inline constexpr bool chooses_senders = false;
#endif

// What the updates of the first array that was found went through.
struct launch_report {
  const void* first_array = nullptr;
  scatter_method method = scatter_method::atomics;
};

template <class Space>
class scatter_search;

template <class Accumulator, int Rank, class Space>
struct findable : destination<Accumulator, Rank> {
  using base = destination<Accumulator, Rank>;
  static constexpr bool has_halves =
      sums_halves<typename Accumulator::operation, typename Accumulator::value_type>;
  static constexpr bool can_be_copied = !has_halves && !Accumulator::can_fail;
  static constexpr bool has_senders =
      chooses_senders<Space> && !std::is_void_v<typename Accumulator::sent_number>;

  scatter_options options;
  bool is_in_place = false;  // Whether a team could read its updates, after a barrier.

  findable() = default;
  findable& operator=(const findable&) = default;
  ~findable() = default;

  explicit findable(const base& to, bool in_place = false) : base(to), is_in_place(in_place) {
    // nvcc builds only the kernels that its pass for the GPU sees, and that pass skips `meet`
    // below.
    if constexpr (has_halves || has_senders)
      static_cast<void>(&scatter_search<Space>::template meet<Accumulator, Rank>);
    if (has_halves && in_place) has_sums_of_halves = true;
    reported_call::start();
  }

  template <class OtherSpace>
  KOKKOS_FUNCTION findable(const findable<Accumulator, Rank, OtherSpace>& other)
      : base(other), options(other.options), is_in_place(other.is_in_place) {}

  KOKKOS_FORCEINLINE_FUNCTION findable(const findable& other)
      : base(other), options(other.options), is_in_place(other.is_in_place) {
#if defined(FLOATOMIC_PASS_HOST)
    if (__builtin_expect(is_reporting.load(std::memory_order_relaxed), 0)) show_to_report();
    if constexpr (has_halves || has_senders) {
      if (auto* const search = scatter_search<Space>::running) search->meet(*this);
    }
#endif
  }

 private:
  __attribute__((noinline, cold)) void show_to_report() const {
    if (open_call == nullptr) return;
    const void* array = this->copies != nullptr ? this->copies : this->cells.array().data;
    if constexpr (has_halves) array = array != nullptr ? array : this->cells.halves.data;
    open_call->see(array, this->copies, this->own_bytes, has_senders);
  }
};

template <class Space>
class scatter_search {
 public:
  static inline thread_local scatter_search* running = nullptr;

  // The first copy fills in the arrays, and a second one follows the plan.
  kernel_facts kernel;
  kernel_plan plan;

  scatter_search(const Space& space, bool has_teams, bool waits)
      : space_(space), has_teams_(has_teams), waits_(waits) {}

  template <class Functor>
  Functor copy(const Functor& functor) {
    struct stop {
      scatter_search* earlier;
      ~stop() { running = earlier; }
    };
    const stop at_end{std::exchange(running, this)};
    return functor;
  }

  template <class Accumulator, int Rank>
  void meet(findable<Accumulator, Rank, Space>& to) {
    using found = findable<Accumulator, Rank, Space>;
    if constexpr (found::has_halves) {
      if (to.is_in_place && !has_teams_ && to.cells.halves.data != nullptr) give_floats(to);
    }
    if constexpr (found::has_senders) {
      const sent_array array = describe(to);
      const int i = number_of(array);
      if (i < 0) return;
      if constexpr (found::can_be_copied) {
        if (plan.copies[i] > 0 && !give_copies(to, i)) return;
      }
      to.how = plan.blocks.parts[i].how;
      plan.blocks.parts[i].array = to.cells.array();
    }
  }

  // Runs the kernel, and then finishes the cells that stand in for its arrays.
  template <class Launch>
  void around(const Launch& launch) const {
    launch();
    for (const auto& one : cells_) one->finish(space_);
    if (waits_ && !cells_.empty()) space_.fence();
  }

  launch_report report() const {
    if (plan.is_whole[0] || plan.copies[0] > 0)
      return {kernel.arrays[0].data, scatter_method::private_copies};
    const bool has_tile = plan.blocks.parts[0].how.kind == sender::tile;
    return {kernel.arrays[0].data,
            has_tile ? scatter_method::private_pages : scatter_method::atomics};
  }

 private:
  // Two copies of a ScatterView share their cells, so that their halves too are rounded once. Null
  // if others stand in for that address, and `may_add` is false.
  template <class Accumulator, int Rank>
  auto* cells_for(const cell_array<typename Accumulator::value_type, Rank>& array, packing order,
                  std::uint32_t copies, bool may_add) {
    using cells = launch_cells<Accumulator, Rank, Space>;
    bool is_taken = false;
    for (const auto& one : cells_) {
      if (one->stands_for != array.data) continue;
      auto* const known = dynamic_cast<cells*>(one.get());
      if (known != nullptr && known->original().shape.is_indexed_like(array.shape)) return known;
      is_taken = !may_add;
    }
    if (!is_taken) cells_.push_back(std::make_unique<cells>(space_, array, order, copies));
    return is_taken ? nullptr : static_cast<cells*>(cells_.back().get());
  }

  // The accessor may know which index of the View has a stride of 1, so that must stay true.
  template <class Accumulator, int Rank>
  void give_floats(destination<Accumulator, Rank>& to) {
    const bool is_row_major = to.shape.strides[to.shape.length - 1] == 1;
    to = cells_for<Accumulator, Rank>({to.cells.halves.data, to.shape},
                                      is_row_major ? packing::row_major : packing::column_major, 1,
                                      true)
             ->to();
  }

  // Where the memory cannot be had, the kernel runs without.
  template <class Accumulator, int Rank>
  bool give_copies(destination<Accumulator, Rank>& to, int i) try {
    const auto* const cells = cells_for<Accumulator, Rank>(
        {to.cells.data, to.shape}, packing::row_major, plan.copies[i], false);
    if (cells != nullptr) to = cells->to();
    return cells != nullptr;
  } catch (const std::exception&) {
    plan.copies[i] = 0;
    plan.blocks.parts[i].how = {};
    return false;
  }

  template <class Accumulator, int Rank>
  sent_array describe(const findable<Accumulator, Rank, Space>& to) const {
    using total = typename Accumulator::total;
    using number = typename Accumulator::sent_number;
    constexpr bool is_binned = Accumulator::can_fail;
    constexpr std::size_t members =
        sizeof(total) / (is_binned ? sizeof(binned_sum) : sizeof(number));
    constexpr int last = shape<Rank>::length - 1;
    static char type;
    sent_array array;
    array.data = to.cells.array().data;
    array.type = &type;
    array.span = static_cast<std::size_t>(to.shape.span()) * members;
    if (is_binned && array.span > 0) array.span = 2 * array.span + binned_header::words / 2;
    array.number_bytes = sizeof(number);
    array.is_binned = is_binned;
    array.cell_bytes = sizeof(total);
    array.line_words =
        is_binned ? binned_line_words : line_words_for<typename Accumulator::operation, number>;
    if (to.can_be_copied) array.copy_bytes = detail::launch_copy_bytes<total>(to.shape);
    array.row = (Rank > 1 ? static_cast<std::size_t>(to.shape.extents[last]) : 1) * members;
    array.is_row_major = Rank < 2 || to.shape.strides[last] == 1;
    array.may_wait = !has_teams_ || !to.is_in_place;
    array.options = to.options;
    return array;
  }

  // Its place among the kernel's arrays, or -1 if it has none. Copies of a ScatterView share one.
  int number_of(const sent_array& array) {
    if (array.data == nullptr || array.span == 0 ||
        array.span * array.number_bytes > largest_sent_array ||
        reinterpret_cast<std::uintptr_t>(array.data) % array.number_bytes != 0)
      return -1;
    for (int i = 0; i < kernel.array_count; ++i) {
      const sent_array& known = kernel.arrays[i];
      if (known.data != array.data) continue;
      const bool is_same = known.type == array.type && known.span == array.span &&
                           known.copy_bytes == array.copy_bytes && known.may_wait == array.may_wait;
      return is_same ? i : -1;
    }
    if (kernel.array_count == most_sent_arrays) return -1;
    kernel.arrays[kernel.array_count] = array;
    return kernel.array_count++;
  }

  Space space_;
  bool has_teams_;
  bool waits_;  // For a reduction, after which the caller may read the arrays too.
  std::vector<std::unique_ptr<any_launch_cells<Space>>> cells_;
};

}  // namespace floatomic::detail
