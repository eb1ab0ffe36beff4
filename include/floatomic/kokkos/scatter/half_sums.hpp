// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/array_job.hpp>
#include <floatomic/kokkos/scatter/whole_arrays.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

// A sum of halves in parallel_scatter.
//
// Problem. A half has 11 digits, so adding ones to it stops at 2048.
//
// Idea. The kernel scatters into an array of floats, by whichever method suits floats. Then each
// float is added to its half, which rounds once.
//
// Invariant. An update goes either to the floats or, where the options or the policy rule those
// out, straight to its half. One call does the same for all of them.
//
// Cost. Four bytes for each cell, which the target keeps, and two passes over them in each call.
namespace floatomic::detail {

// The data type with floats for elements.
template <class DataType>
struct with_floats {
  using type = float;
};
template <class Inner>
struct with_floats<Inner*> {
  using type = typename with_floats<Inner>::type*;
};
template <class Inner, std::size_t Extent>
struct with_floats<Inner[Extent]> {
  using type = typename with_floats<Inner>::type[Extent];
};
template <class DataType>
using float_data = typename with_floats<DataType>::type;

// The halves, if the updates go straight to them.
template <class Half>
struct direct_halves {
  Half* data = nullptr;
  bool are_own = false;  // Nobody else updates them.
};

// Lent floats that take halves. For direct updates they have the shape of the halves, and no data.
template <class DataType, class Policy>
struct half_cells {
  using T = typename cell_array<DataType>::value_type;
  using S = settings_of<Policy>;
  using float_cells = lent_cells<add_op, float_data<DataType>, Policy>;
  static constexpr bool has_routes = true;

  struct cell {
    using value_type = T;
    typename float_cells::cell sum;
    direct_halves<T> halves;

    template <class By>
    KOKKOS_FORCEINLINE_FUNCTION void contribute(const T& x) const {
      if (halves.data == nullptr) return sum.template contribute<By>(detail::widened(x));
      T* const target = halves.data + sum.position();
      if (halves.are_own) {
        detail::update<By, false, typename S::template with<thread_scope>>(target, x);
      } else {
        detail::update<By, false, S>(target, x);
      }
    }
  };

  float_cells floats;
  direct_halves<T> halves;

  KOKKOS_FUNCTION const typename float_cells::shape_type& shape() const { return floats.shape(); }
  KOKKOS_FORCEINLINE_FUNCTION cell at(typename float_cells::shape_type::place place) const {
    return {floats.at(place), halves};
  }

  KOKKOS_FUNCTION bool fits(known facts) const { return floats.fits(facts); }
  template <known Facts>
  KOKKOS_FORCEINLINE_FUNCTION half_cells assuming(known_constant<Facts> facts) const {
    constexpr bool has_floats = Facts == known::own_row_major || Facts == known::copy_row_major;
    return {floats.assuming(facts), has_floats ? direct_halves<T>{} : halves};
  }
};

template <class DataType, class Policy>
struct half_lender {
  using float_lender = array_lender<add_op, float_data<DataType>, Policy>;
  using cells = half_cells<DataType, Policy>;
  using accessor = scatter_accessor<add_op, cells>;
  static constexpr bool may_need_first_pass = false;

  float_lender floats;
  direct_halves<typename cells::T> halves;

  KOKKOS_FORCEINLINE_FUNCTION cells lend() const { return {floats.lend(), halves}; }

  struct share : float_lender::share {
    direct_halves<typename cells::T> halves;

    KOKKOS_FORCEINLINE_FUNCTION half_cells<DataType, Policy> lend(int thread, char* scratch,
                                                                  bool is_alone) const {
      return {float_lender::share::lend(thread, scratch, is_alone), halves};
    }
  };
  share share_for(const block_use& use) const { return {floats.share_for(use), halves}; }
};

template <class DataType, class Policy>
struct round_into_halves {
  using T = typename cell_array<DataType>::value_type;
  using partial = partial_result<add_op, float, Policy>;
  using S = typename partial::S::template with<typename partial::everybody>;
  T* halves;
  const float* sums;
  cell_positions<cell_array<DataType>::rank> positions;

  KOKKOS_FUNCTION void operator()(std::int64_t position) const {
    const float sum = sums[position];
    if (partial::is_blank(sum)) return;
    detail::transform<S>(halves + positions.offset_of(position), [sum](T& cell) {
      cell =
          detail::narrowed<T>(detail::float_add<S::keeps_subnormals>(detail::widened(cell), sum));
      return true;
    });
  }
};

template <class Space>
using instances_differ = decltype(std::declval<const Space&>() != std::declval<const Space&>());

// What a target of halves keeps between calls. The copies belong to these very floats.
template <class DataType, class Space, class Policy>
struct float_sums {
  Kokkos::View<float*, typename Space::memory_space> cells;
  kept_copies<add_op, float_data<DataType>, Policy> copies;
  std::optional<Space> last_space;

  float* for_use_on(const Space& space, std::int64_t count) {
    if (last_space) {
      // An earlier call may still be running on another instance.
      bool is_other = true;
      if constexpr (compiles<instances_differ, Space>) is_other = space != *last_space;
      if (is_other) last_space->fence();
    } else {
      cells = decltype(cells)(
          Kokkos::view_alloc(Kokkos::WithoutInitializing, "floatomic::scatter::floats"),
          static_cast<std::size_t>(count));
    }
    last_space = space;
    return cells.data();
  }
};

template <class DataType, class Space, class Policy>
class half_job {
  using float_job = array_job<add_op, float_data<DataType>, Space, Policy>;
  using sums_type = float_sums<DataType, Space, Policy>;

 public:
  using lender = half_lender<DataType, Policy>;
  using kept_state = reusable<sums_type>;

  half_job(const Space& space, const cell_array<DataType>& target,
           const std::optional<scatter_options>& options, const kept_state& sums,
           kept_learner<Space> learner)
      : space_(space),
        target_(target),
        uses_floats_(may_use_floats(options)),
        lease_(sums.take()),
        floats_(floats_in(lease_ ? *lease_ : spare_)),
        job_(space, floats_, less_the_floats(options), (lease_ ? *lease_ : spare_).copies,
             std::move(learner)),
        facts_(job_.facts()) {
    facts_.can_copy &= uses_floats_;
  }

  const target_facts& facts() const { return facts_; }
  const kept_learner<Space>& learner() const { return job_.learner(); }

  void begin(scatter_method method) {
    if (uses_floats_) {
      detail::fill_cells(space_, floats_, partial_result<add_op, float, Policy>::blank());
      job_.begin(method);
    } else {
      halves_ = {target_.data, method == scatter_method::plain};
    }
  }

  lender lender_for(pass which) const {
    return {job_.lender_for(which), which == pass::first ? decltype(halves_){} : halves_};
  }

  void gather() {
    if (!uses_floats_) return;
    job_.gather();
    Kokkos::parallel_for(
        "floatomic::scatter::round", long_range<Space>(space_, 0, target_.shape.size()),
        round_into_halves<DataType, Policy>{
            target_.data, floats_.data, {target_.shape, target_.shape.nearest_packing()}});
  }

  bool needs_first_pass() const { return false; }
  void end_first_pass() const {}
  int open() const { return 0; }
  void finish() const {}
  void throw_if_failed() const {}

 private:
  std::size_t float_bytes() const {
    return static_cast<std::size_t>(target_.shape.size()) * sizeof(float);
  }

  bool may_use_floats(const std::optional<scatter_options>& options) const {
    return settings_of<Policy>::adapts &&
           (!options ||
            (options->method != scatter_method::atomics &&
             options->method != scatter_method::plain && float_bytes() <= options->memory_bound));
  }

  cell_array<float_data<DataType>> floats_in(sums_type& sums) const {
    if (!uses_floats_) return {nullptr, target_.shape};
    return {sums.for_use_on(space_, target_.shape.size()),
            target_.shape.packed(target_.shape.nearest_packing()),
            is_coarse_space<typename Space::memory_space>};
  }

  std::optional<scatter_options> less_the_floats(std::optional<scatter_options> options) const {
    if (options && uses_floats_) options->memory_bound -= float_bytes();
    return options;
  }

  Space space_;
  cell_array<DataType> target_;
  bool uses_floats_;
  typename kept_state::lease lease_;
  sums_type spare_;  // If another call is using the kept ones.
  cell_array<float_data<DataType>> floats_;
  float_job job_;
  target_facts facts_;
  direct_halves<typename cell_array<DataType>::value_type> halves_;
};

}  // namespace floatomic::detail
