// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/core.hpp>
#include <floatomic/detail/kokkos/reduction_start.hpp>
#include <floatomic/detail/kokkos/space.hpp>
#include <floatomic/exact_sum.hpp>

#include <type_traits>

namespace floatomic {
namespace detail {

// Stands for a min and a max at once, on the two members of a Kokkos::MinMaxScalar.
struct both_extremes {};

// Kokkos' reducer concept over one of our operations.
template <class Reducer, class Op, class T, class Space, class Policy>
class basic_reducer {
  static constexpr bool has_both = std::is_same_v<Op, both_extremes>;

 public:
  using reducer = Reducer;
  using value_type = std::remove_cv_t<T>;
  using result_view_type = Kokkos::View<value_type, checked_space<Space>>;

  KOKKOS_FUNCTION basic_reducer(value_type& result) : result_(&result), is_scalar_(true) {}
  KOKKOS_FUNCTION basic_reducer(const result_view_type& result)
      : result_(result), is_scalar_(false) {}

  template <class Other, class = std::enable_if_t<std::is_floating_point_v<Other>>>
  explicit basic_reducer(Other& /*result*/) : is_scalar_(true) {
    static_assert(sizeof(Other) == 0,
                  "floatomic: the result must be a variable of the reducer's value_type; for "
                  "ReproducibleSum<T> that is floatomic::exact_sum<T>");
  }

  KOKKOS_FUNCTION void init(value_type& value) const {
    if constexpr (has_both) {
      start<min_op>(value.min_val);
      start<max_op>(value.max_val);
    } else {
      start<Op>(value);
    }
  }

  KOKKOS_FUNCTION void join(value_type& into, const value_type& from) const {
    if constexpr (has_both) {
      into.min_val = floatomic::minimum(into.min_val, from.min_val, Policy{});
      into.max_val = floatomic::maximum(into.max_val, from.max_val, Policy{});
    } else if constexpr (joins_by_plus_equals<Op, value_type>) {
      into += from;
    } else {
      into = detail::checked_combine<Op, Policy>(into, from);
    }
  }

#if KOKKOS_VERSION < 30700
  KOKKOS_FUNCTION void join(volatile value_type& into, const volatile value_type& from) const {
    join(const_cast<value_type&>(into), const_cast<const value_type&>(from));
  }
#endif

  KOKKOS_FUNCTION value_type& reference() const { return *result_.data(); }
  KOKKOS_FUNCTION result_view_type view() const { return result_; }
  KOKKOS_FUNCTION bool references_scalar() const { return is_scalar_; }

 private:
  template <class By, class Value>
  static KOKKOS_FUNCTION void start(Value& value) {
    if constexpr (can_combine<By, Value>) value = reduction_start<By, Value>();
  }

  result_view_type result_;
  bool is_scalar_;
};

// Kokkos' own reductions overwrite a host team's scratch memory with a wider value, and throw on a
// GPU. No reducer can tell which reduction it is given to, so all of Kokkos' refuse such a sum.
template <class T>
struct guard_against_wide_sum {
  static_assert(!is_exact_sum<T> || sizeof(T) <= 1024,
                "floatomic: this exact_sum is too wide for Kokkos' own reductions; write "
                "floatomic::parallel_reduce for Kokkos::parallel_reduce or team_reduce");
  static constexpr bool passes = true;
};

}  // namespace detail

/// Reducers for Kokkos::parallel_reduce that agree with the atomics.
template <class T, class Space = Kokkos::HostSpace, class Policy = policy<>>
struct Sum : detail::basic_reducer<Sum<T, Space, Policy>, detail::add_op, T, Space, Policy> {
  using Sum::basic_reducer::basic_reducer;

  KOKKOS_FUNCTION void join(std::remove_cv_t<T>& into, const std::remove_cv_t<T>& from) const {
    static_assert(detail::guard_against_wide_sum<T>::passes);
    Sum::basic_reducer::join(into, from);
  }
  using Sum::basic_reducer::join;
};

/// A reducer into an exact_sum<T>, whose value() is the same in every order.
template <class T, class Space = Kokkos::HostSpace>
using ReproducibleSum = Sum<exact_sum<T>, Space>;

template <class T, class Space = Kokkos::HostSpace, class Policy = policy<>>
struct Min : detail::basic_reducer<Min<T, Space, Policy>, detail::min_op, T, Space, Policy> {
  using Min::basic_reducer::basic_reducer;
};

template <class T, class Space = Kokkos::HostSpace, class Policy = policy<>>
struct Max : detail::basic_reducer<Max<T, Space, Policy>, detail::max_op, T, Space, Policy> {
  using Max::basic_reducer::basic_reducer;
};

/// The result is a Kokkos::MinMaxScalar<T>.
template <class T, class Space = Kokkos::HostSpace, class Policy = policy<>>
struct MinMax : detail::basic_reducer<MinMax<T, Space, Policy>, detail::both_extremes,
                                      Kokkos::MinMaxScalar<std::remove_cv_t<T>>, Space, Policy> {
  using MinMax::basic_reducer::basic_reducer;
};

template <class T, class... Properties>
MinMax(const Kokkos::View<Kokkos::MinMaxScalar<T>, Properties...>&)
    -> MinMax<T, typename Kokkos::View<Kokkos::MinMaxScalar<T>, Properties...>::memory_space>;
template <class T, class... Properties>
Sum(const Kokkos::View<T, Properties...>&)
    -> Sum<T, typename Kokkos::View<T, Properties...>::memory_space>;
template <class T, class... Properties>
Min(const Kokkos::View<T, Properties...>&)
    -> Min<T, typename Kokkos::View<T, Properties...>::memory_space>;
template <class T, class... Properties>
Max(const Kokkos::View<T, Properties...>&)
    -> Max<T, typename Kokkos::View<T, Properties...>::memory_space>;

/// Min and Max of a floatomic::indexed or Kokkos::ValLocScalar.
template <class T, class Space = Kokkos::HostSpace, class Policy = policy<>>
using ArgMin = Min<typename detail::require_indexed<T>::type, Space, Policy>;

template <class T, class Space = Kokkos::HostSpace, class Policy = policy<>>
using ArgMax = Max<typename detail::require_indexed<T>::type, Space, Policy>;

}  // namespace floatomic

template <class T>
struct Kokkos::reduction_identity<floatomic::exact_sum<T>> {
  static KOKKOS_FUNCTION floatomic::exact_sum<T> sum() { return {}; }
};

// Each of Kokkos' reductions asks this of a bare variable.
template <class T>
struct Kokkos::is_reducer<floatomic::exact_sum<T>>
    : std::bool_constant<
          !floatomic::detail::guard_against_wide_sum<floatomic::exact_sum<T>>::passes> {};
