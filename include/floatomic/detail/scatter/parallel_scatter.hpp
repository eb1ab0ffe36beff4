// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/target_launch.hpp>

#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace floatomic {
namespace detail {

template <class DataType>
using value_type_of = typename data_type_parts<DataType>::value_type;

template <class Op, class DataType, class Space, class Policy>
class scatter_target
    : public basic_target<accumulator_for<Op, value_type_of<DataType>, settings_of<Policy>>,
                          DataType, typename checked_space<Space>::execution_space> {
 public:
  scatter_target() = default;

  template <class View, class = std::enable_if_t<!is_target<View>>>
  explicit scatter_target(const View& view, scatter_options options = {})
      : scatter_target::basic_target(view, options) {}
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

/// A target whose sums have the same bits in every order, on every processor.
template <class DataType, class Space = Kokkos::DefaultExecutionSpace, class Policy = policy<>>
class ScatterReproducibleSum
    : public detail::basic_target<
          detail::reproducible_accumulator<detail::value_type_of<DataType>,
                                           detail::settings_of<Policy>, true>,
          DataType, typename detail::checked_space<Space>::execution_space> {
  using base = typename ScatterReproducibleSum::basic_target;
  using reals = detail::reals_of<detail::value_type_of<DataType>>;

 public:
  using real_type = typename reals::real;

  ScatterReproducibleSum() = default;

  template <class View, class = std::enable_if_t<!detail::is_target<View>>>
  explicit ScatterReproducibleSum(const View& view) : base(view, {}) {}

  /// No contribution may exceed the bound in magnitude. Its type is deduced so that `{}` cannot
  /// pass for a bound of 0.
  template <class View, class Number,
            class = std::enable_if_t<std::is_convertible_v<Number, real_type>>>
  ScatterReproducibleSum(const View& view, Number bound) : ScatterReproducibleSum(view) {
    this->prototype().bound = detail::to_word(static_cast<real_type>(bound));
    if (this->prototype().bound >= detail::float_format<real_type>::infinity) {
      throw std::invalid_argument(
          "floatomic: the bound of a reproducible sum must be finite and not negative");
    }
  }

  /// Calls `launch(accessor)` to run your own kernels on `space`, then adds the sums to the View.
  /// Waits for `space`. On an error it throws std::overflow_error, and the View is as it was.
  /// `ranks` is a floatomic::mpi::ranks, to sum over a communicator.
  template <class Launch, class Ranks = detail::single_process>
  void accumulate(const typename base::execution_space& space, const Launch& launch,
                  [[maybe_unused]] const Ranks& ranks = {}) const {
    static_assert(std::is_class_v<Ranks>,
                  "floatomic: wrap the communicator in floatomic::mpi::ranks");
    constexpr bool has_ranks =
        std::is_class_v<Ranks> && !std::is_same_v<Ranks, detail::single_process>;
    const typename base::call sum(*this, "", space,
                                  detail::facts_of_host(space, detail::unknown_count));
    if constexpr (has_ranks) {
      require_agreement(ranks, sum.view().shape.extents, sum.view().rank,
                        sizeof(typename base::value_type), reals::count, sum.to.cells.bound);
    }
    launch(typename base::accessor(sum.to));
    if constexpr (has_ranks) {
      sum.finish_over(ranks);
    } else {
      sum.check();
      sum.finish();
    }
  }
};

/// Calls the functor as parallel_for or parallel_reduce would, and combines what it contributes
/// into the targets. After the functor come one or more targets, and then any reducers. The functor
/// takes an accessor for each target and a value for each reducer, in that order. Returns the
/// method that was used for the first target.
template <class Execution, class Functor, class Target, class... Others>
scatter_method parallel_scatter(const std::string& label, const Execution& execution,
                                const Functor& functor, const Target& target, Others&&... others) {
  return detail::scatter(label, execution, functor, target, std::forward<Others>(others)...);
}

template <class Execution, class Functor, class Target, class... Others>
std::enable_if_t<!std::is_convertible_v<const Execution&, std::string>, scatter_method>
parallel_scatter(const Execution& execution, const Functor& functor, const Target& target,
                 Others&&... others) {
  return detail::scatter("floatomic::scatter", execution, functor, target,
                         std::forward<Others>(others)...);
}

}  // namespace floatomic
