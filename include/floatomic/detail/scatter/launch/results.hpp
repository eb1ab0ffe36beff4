// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/reducers.hpp>
#include <floatomic/exact_sum.hpp>

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

// The results of a reduction. Each is a reducer, a View or a variable.
namespace floatomic::detail {

template <class Result>
using reducer_members = decltype(std::declval<typename Result::reducer>().view());
template <class Result>
inline constexpr bool is_a_reducer = compiles<reducer_members, std::decay_t<Result>>;

template <class Result, bool = is_a_reducer<Result> || Kokkos::is_view<Result>::value>
struct reduced_value {
  using type = Result;
};
template <class Result>
struct reduced_value<Result, true> {
  using type = typename Result::value_type;
};
template <class Result>
using value_in = typename reduced_value<std::decay_t<Result>>::type;

template <class... Results>
inline constexpr bool has_exact_sum = (is_exact_sum<value_in<Results>> || ...);

// An array has no size that a type tells.
template <class Result, class Value = value_in<Result>>
inline constexpr std::size_t bytes_of_result =
    sizeof(std::conditional_t<std::is_array_v<Value>, void*, Value>);
template <class... Results>
inline constexpr std::size_t reduced_bytes = (bytes_of_result<Results> + ... + 0);

// Sum, without the refusal of wide exact sums that protects Kokkos' own launches.
template <class T, class Space>
struct unguarded_sum : basic_reducer<unguarded_sum<T, Space>, add_op, T, Space, policy<>> {
  using unguarded_sum::basic_reducer::basic_reducer;
};

// A bare variable or View is a sum.
template <class Result>
auto as_reducer(Result& result) {
  using T = value_in<Result>;
  if constexpr (Kokkos::is_view<std::remove_const_t<Result>>::value) {
    using sum = unguarded_sum<T, typename Result::memory_space>;
    return sum(typename sum::result_view_type(result));
  } else if constexpr (!is_a_reducer<Result>) {
    return unguarded_sum<T, Kokkos::HostSpace>(result);
  } else if constexpr (is_exact_sum<T>) {
    using sum = unguarded_sum<T, typename Result::result_view_type::memory_space>;
    return result.references_scalar() ? sum(result.reference())
                                      : sum(typename sum::result_view_type(result.view()));
  } else {
    return result;
  }
}

template <class Result>
using tells_of_scalar = decltype(std::declval<const Result&>().references_scalar());

// Whether Kokkos returns only once this result is there.
template <class Result>
bool is_awaited([[maybe_unused]] const Result& result) {
  if constexpr (compiles<tells_of_scalar, Result>) {
    return result.references_scalar();
  } else {
    return !Kokkos::is_view<Result>::value;
  }
}

template <bool Reduces, class Policy, class Functor, class... Results>
void launch_by_kokkos(const std::string& label, const Policy& policy, const Functor& functor,
                      Results&&... results) {
  if constexpr (Reduces) {
    Kokkos::parallel_reduce(label, policy, functor, std::forward<Results>(results)...);
  } else {
    Kokkos::parallel_for(label, policy, functor);
  }
}

}  // namespace floatomic::detail
