// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_Core.hpp>
#include <floatomic/exact_sum.hpp>
#include <floatomic/policy.hpp>

#include <cstddef>
#include <tuple>
#include <type_traits>

// Reduces exact sums over a team of host threads, where they are too wide for Kokkos.
//
// Kokkos passes each thread's value through a buffer that is sure to hold only 512 bytes. It does
// not check, and the team's scratch memory lies right behind. So these overloads of parallel_reduce
// take such calls over: each thread sums its part of the range, and then the team joins one member
// of one result at a time.
//
// Invariant: no exact sum that Kokkos sees has more than one member. Cost: a barrier for each.
namespace floatomic {

template <class T, class Space, class Policy>
struct Sum;

namespace detail {

inline constexpr std::size_t team_buffer_bytes = 512;

using host_team = Kokkos::TeamPolicy<Kokkos::DefaultHostExecutionSpace>::member_type;

// The template behind TeamThreadRange and, on the host, TeamVectorRange. It has no public name.
template <class Range>
struct range_template;
template <template <class, class> class Range, class AnyIndex, class Team>
struct range_template<Range<AnyIndex, Team>> {
  template <class Index>
  using with = Range<Index, Team>;
};
template <class Index>
using host_team_range = range_template<decltype(Kokkos::TeamThreadRange(
    std::declval<const host_team&>(), 0))>::with<Index>;

// A result is a reducer, a View or a variable.
template <class Result, bool = Kokkos::is_reducer<Result>::value || Kokkos::is_view<Result>::value>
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
inline constexpr bool overflows_team_buffer = (is_exact_sum<value_in<Results>> || ...) &&
                                              (sizeof(value_in<Results>) + ...) > team_buffer_bytes;

template <class Result>
value_in<Result> start_of([[maybe_unused]] const Result& result) {
  value_in<Result> value{};
  if constexpr (Kokkos::is_reducer<Result>::value) result.init(value);
  return value;
}

// A thread with no index in the range gives nothing, and has nothing to give.
template <class Range, class Value, class Result>
void join_over_team(const Range& range, const Value& own, Result&& result) {
  bool is_given = false;
  const auto give = [&](auto&&... arguments) {
    if (!is_given) std::get<sizeof...(arguments) - 1>(std::tie(arguments...)) = own;
    is_given = true;
  };
  Kokkos::parallel_reduce(range, give, result);
}

template <bool TakesReducers, class Range, class Value, class Result>
void join_in_parts(const Range& range, const Value& own, Result& result) {
  if constexpr (!is_exact_sum<Value>) {
    detail::join_over_team(range, own, result);
  } else {
    Value total;
    for (int m = 0; m < sum_members::count<Value>; ++m) {
      exact_sum<typename reals_of<typename Value::value_type>::real> part, joined;
      sum_members::at(part, 0) = sum_members::at(own, m);
      if constexpr (TakesReducers) {
        detail::join_over_team(range, part,
                               Sum<decltype(part), Kokkos::HostSpace, policy<>>(joined));
      } else {
        detail::join_over_team(range, part, joined);
      }
      sum_members::at(total, m) = sum_members::at(joined, 0);
    }
    if constexpr (is_exact_sum<Result>) {
      result = total;
    } else {
      result.reference() = total;
    }
  }
}

template <bool TakesReducers, class Range, class Functor, class... Results>
KOKKOS_INLINE_FUNCTION void reduce_in_parts([[maybe_unused]] const Range& range,
                                            [[maybe_unused]] const Functor& functor,
                                            [[maybe_unused]] Results&... results) {
#if defined(FLOATOMIC_PASS_HOST)
  const auto with_own = [&](value_in<Results>... own) {
    Kokkos::parallel_for(range, [&](auto... indices) { functor(indices..., own...); });
    (detail::join_in_parts<TakesReducers>(range, own, results), ...);
  };
  with_own(detail::start_of(results)...);
#endif
}

}  // namespace detail
}  // namespace floatomic

// Each differs from one of Kokkos' own only in naming the host's team, and so is preferred to it.
namespace Kokkos {

template <class Index, class Functor, class Reducer>
KOKKOS_INLINE_FUNCTION
std::enable_if_t<is_reducer<Reducer>::value && floatomic::detail::overflows_team_buffer<Reducer>>
parallel_reduce(const floatomic::detail::host_team_range<Index>& range, const Functor& functor,
                const Reducer& reducer) {
  floatomic::detail::reduce_in_parts<true>(range, functor, reducer);
}

template <class Index, class Functor, class T>
KOKKOS_INLINE_FUNCTION
std::enable_if_t<floatomic::detail::overflows_team_buffer<floatomic::exact_sum<T>>>
parallel_reduce(const floatomic::detail::host_team_range<Index>& range, const Functor& functor,
                floatomic::exact_sum<T>& result) {
  floatomic::detail::reduce_in_parts<true>(range, functor, result);
}

template <class Index, class Functor, class First, class Second, class... Others>
KOKKOS_INLINE_FUNCTION
std::enable_if_t<floatomic::detail::overflows_team_buffer<First, Second, Others...>>
parallel_reduce(const floatomic::detail::host_team_range<Index>& range, const Functor& functor,
                First&& first, Second&& second, Others&&... others) {
  floatomic::detail::reduce_in_parts<true>(range, functor, first, second, others...);
}

#if KOKKOS_VERSION >= 40000
template <class Rank, class Functor, class T>
KOKKOS_INLINE_FUNCTION
std::enable_if_t<floatomic::detail::overflows_team_buffer<floatomic::exact_sum<T>>>
parallel_reduce(const TeamThreadMDRange<Rank, floatomic::detail::host_team>& range,
                const Functor& functor, floatomic::exact_sum<T>& result) {
  floatomic::detail::reduce_in_parts<false>(range, functor, result);
}

template <class Rank, class Functor, class T>
KOKKOS_INLINE_FUNCTION
std::enable_if_t<floatomic::detail::overflows_team_buffer<floatomic::exact_sum<T>>>
parallel_reduce(const TeamVectorMDRange<Rank, floatomic::detail::host_team>& range,
                const Functor& functor, floatomic::exact_sum<T>& result) {
  floatomic::detail::reduce_in_parts<false>(range, functor, result);
}
#endif

}  // namespace Kokkos
