// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/block_copies.hpp>
#include <floatomic/kokkos/detail/held_view.hpp>
#include <floatomic/kokkos/detail/space.hpp>
#include <floatomic/kokkos/detail/thread_copies.hpp>
#include <floatomic/kokkos/scatter_options.hpp>

#include <memory>
#include <stdexcept>
#include <string>

namespace floatomic {
namespace detail {

template <class Op, class DataType, class Space, class Policy>
class scatter_target {
 public:
  using execution_space = typename checked_space<Space>::execution_space;
  using accessor = shared_accessor<Op, DataType, Policy>;
  using value_type = typename accessor::value_type;

  scatter_target() = default;

  template <class View, class = if_view<View>>
  explicit scatter_target(const View& view, scatter_options options = {})
      : view_(view),
        options_(options),
        memory_(on_host ? std::make_shared<workspace>() : nullptr) {}

  template <class Execution, class Functor>
  friend scatter_method run_scatter(const scatter_target& target, const std::string& label,
                                    const Execution& execution, const Functor& functor) {
    return target.run(label, execution, functor);
  }

 private:
  static constexpr bool on_host =
      Kokkos::SpaceAccessibility<execution_space, Kokkos::HostSpace>::accessible;

  template <sharing With>
  using source = whole_target<Op, DataType, Policy, With>;

  template <class Execution, class Functor>
  scatter_method run(const std::string& label, const Execution& execution,
                     const Functor& functor) const {
    const cell_array<DataType>& cells = view_.cells();
    const scatter_method asked = options_.method;
    // System scope says that others update the target too.
    const bool is_open = asked == scatter_method::automatic && !settings_of<Policy>::in_system;
    if constexpr (on_host) {
      if ((is_open || asked == scatter_method::plain) &&
          execution_space(execution.space()).concurrency() == 1) {
        detail::for_each_with(label, execution, functor, source<sharing::nobody>{cells});
        return scatter_method::plain;
      }
    }
    if (asked == scatter_method::plain) {
      throw std::invalid_argument(
          "floatomic: scatter '" + label +
          "' runs on several threads, where the plain method would lose updates; use automatic");
    }
    if (asked != scatter_method::atomics && run_on_copies(label, execution, functor)) {
      return scatter_method::private_copies;
    }
    detail::for_each_with(label, execution, functor, source<sharing::everybody>{cells});
    return scatter_method::atomics;
  }

  template <class Execution, class Functor>
  bool run_on_copies([[maybe_unused]] const std::string& label,
                     [[maybe_unused]] const Execution& execution,
                     [[maybe_unused]] const Functor& functor) const {
    constexpr bool is_possible = private_copy<Op, value_type, Policy>::is_possible;
    if constexpr (is_possible && on_host) {
      return detail::scatter_by_thread<Op, Policy>(label, execution, functor, view_.cells(),
                                                   options_, *memory_);
    } else if constexpr (is_possible && compiles<numbered_type, Execution>) {
      return detail::scatter_by_block<Op, Policy>(label, execution, functor, view_.cells(),
                                                  options_);
    } else {
      return false;
    }
  }

  held_view<DataType, execution_space> view_;
  scatter_options options_;
  std::shared_ptr<workspace> memory_;
};

template <class DataType>
using indexed_data = std::conditional_t<
    (sizeof(typename require_indexed<typename data_type_parts<DataType>::value_type>::type) > 0),
    DataType, void>;

}  // namespace detail

/// A View and its operation, for parallel_scatter. The functor takes a `const accessor&`.
template <class DataType, class Space = Kokkos::DefaultExecutionSpace, class Policy = policy<>>
using ScatterSum = detail::scatter_target<detail::add_op, DataType, Space, Policy>;

template <class DataType, class Space = Kokkos::DefaultExecutionSpace, class Policy = policy<>>
using ScatterMin = detail::scatter_target<detail::min_op, DataType, Space, Policy>;

template <class DataType, class Space = Kokkos::DefaultExecutionSpace, class Policy = policy<>>
using ScatterMax = detail::scatter_target<detail::max_op, DataType, Space, Policy>;

template <class DataType, class Space = Kokkos::DefaultExecutionSpace, class Policy = policy<>>
using ScatterArgMin = ScatterMin<detail::indexed_data<DataType>, Space, Policy>;

template <class DataType, class Space = Kokkos::DefaultExecutionSpace, class Policy = policy<>>
using ScatterArgMax = ScatterMax<detail::indexed_data<DataType>, Space, Policy>;

/// Calls the functor as parallel_for would, with an accessor as one more argument, and combines
/// what it contributes into the target. Returns the method that it used.
template <class Execution, class Functor, class Target>
scatter_method parallel_scatter(const std::string& label, const Execution& execution,
                                const Functor& functor, const Target& target) {
  static_assert(
      !Kokkos::is_view<Target>::value,
      "floatomic: the last argument names the operation too; write ScatterSum<double*>(view)");
  using space = typename Target::execution_space;
  const auto range = detail::as_execution_policy<space>(execution);
  constexpr bool spaces_agree = std::is_same_v<typename decltype(range)::execution_space, space>;
  static_assert(spaces_agree,
                "floatomic: the execution policy and the scatter target name different execution "
                "spaces; give the target the policy's space as its second template argument");
  if constexpr (spaces_agree && !Kokkos::is_view<Target>::value) {
    return run_scatter(target, label, range, functor);
  } else {
    return scatter_method::automatic;
  }
}

template <class Execution, class Functor, class Target>
scatter_method parallel_scatter(const Execution& execution, const Functor& functor,
                                const Target& target) {
  return floatomic::parallel_scatter("floatomic::scatter", execution, functor, target);
}

}  // namespace floatomic
