// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/held_view.hpp>
#include <floatomic/kokkos/detail/space.hpp>
#include <floatomic/kokkos/scatter/arguments.hpp>
#include <floatomic/kokkos/scatter/array_job.hpp>
#include <floatomic/kokkos/scatter/half_sums.hpp>
#include <floatomic/kokkos/scatter_options.hpp>

#include <optional>
#include <string>
#include <type_traits>
#include <utility>

namespace floatomic {
namespace detail {

template <class Op, class DataType, class Space, class Policy>
using job_for =
    std::conditional_t<std::is_same_v<Op, add_op> &&
                           is_half<typename data_type_parts<DataType>::value_type>,
                       half_job<DataType, Space, Policy>, array_job<Op, DataType, Space, Policy>>;

template <class Op, class DataType, class Space, class Policy>
class scatter_target : public target_tag {
  using job = job_for<Op, DataType, typename checked_space<Space>::execution_space, Policy>;

 public:
  using execution_space = typename checked_space<Space>::execution_space;
  using accessor = typename job::lender::accessor;
  using value_type = typename accessor::value_type;

  scatter_target() = default;

  template <class View, class = std::enable_if_t<!is_target<View>>>
  explicit scatter_target(const View& view) : view_(view) {}

  template <class View>
  explicit scatter_target(const View& view, scatter_options options)
      : view_(view), options_(options) {}

  friend auto make_job(const scatter_target& target, const execution_space& space) {
    return job(space, target.view_.cells(), target.options_, target.kept_, target.learner_);
  }

 private:
  held_view<DataType, execution_space> view_;
  std::optional<scatter_options> options_;
  typename job::kept_state kept_;
  kept_learner<execution_space> learner_;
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
