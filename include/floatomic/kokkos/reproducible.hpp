// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/exact_sum.hpp>
#include <floatomic/kokkos/parallel_scatter.hpp>
#include <floatomic/kokkos/reducers.hpp>
#include <floatomic/kokkos/scatter/reproducible/reproducible_job.hpp>
#include <floatomic/local_sum.hpp>

#include <stdexcept>
#include <type_traits>

namespace floatomic {

/// A reducer into an exact_sum<T>, whose value() is the same in every order.
template <class T, class Space = Kokkos::HostSpace>
using ReproducibleSum = Sum<exact_sum<T>, Space>;

/// A target for parallel_scatter whose sums have the same bits in every order, on every processor.
template <class DataType, class Space = Kokkos::DefaultExecutionSpace, class Policy = policy<>>
class ScatterReproducibleSum : public detail::target_tag {
  using array = detail::reproducible_array<DataType, Policy>;

 public:
  using execution_space = typename detail::checked_space<Space>::execution_space;
  using accessor = typename detail::reproducible_lender<DataType, Policy>::accessor;
  using value_type = typename accessor::value_type;
  using real_type = typename array::real;

  ScatterReproducibleSum() = default;

  /// Contributions are given twice, first to find each cell's scale.
  template <class View, class = std::enable_if_t<!detail::is_target<View>>>
  explicit ScatterReproducibleSum(const View& view) : store_(view) {}

  /// Contributions are given once, and none may exceed the bound in magnitude. Its type is deduced
  /// so that `{}` cannot pass for a bound of 0.
  template <class View, class Number,
            class = std::enable_if_t<std::is_convertible_v<Number, real_type>>>
  ScatterReproducibleSum(const View& view, Number bound) : ScatterReproducibleSum(view) {
    store_.bound = detail::to_word(static_cast<real_type>(bound));
    if (store_.bound >= detail::float_format<real_type>::infinity) {
      throw std::invalid_argument(
          "floatomic: the bound of a reproducible sum must be finite and not negative");
    }
  }

  /// Calls `launch(accessor)` once or twice to run your own kernels on `space`, then adds the sums
  /// to the View. Waits for `space`. On an error it throws std::overflow_error, and the View is as
  /// it was. `ranks` is a floatomic::mpi::ranks, to sum over a communicator.
  template <class Launch, class Ranks = detail::single_process>
  void accumulate(const execution_space& space, const Launch& launch,
                  [[maybe_unused]] const Ranks& ranks = {}) const {
    static_assert(std::is_class_v<Ranks>,
                  "floatomic: wrap the communicator in floatomic::mpi::ranks");
    if constexpr (std::is_class_v<Ranks>) {
      detail::reproducible_job<DataType, execution_space, Policy, Ranks> job(space, store_, ranks);
      job.begin();
      detail::run_phases([&](const auto& lender) { launch(accessor(lender.all)); }, job);
    }
  }

  friend auto make_job(const ScatterReproducibleSum& target, const execution_space& space) {
    return detail::reproducible_job<DataType, execution_space, Policy>(space, target.store_);
  }

 private:
  detail::reproducible_store<DataType, execution_space, Policy> store_;
};

}  // namespace floatomic
