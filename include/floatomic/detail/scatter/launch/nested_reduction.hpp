// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/launch/adaptor.hpp>
#include <floatomic/detail/scatter/launch/results.hpp>

#include <cstddef>

// A reduction over a range within a team, whose exact sums may be too wide for Kokkos.
//
// Kokkos passes the values of a host team through a buffer that is sure to hold only 512 bytes for
// each thread. So each thread sums its part of the range, and then the team joins one member of one
// result at a time. That costs a barrier for each.
namespace floatomic::detail {

inline constexpr std::size_t team_buffer_bytes = 512;

template <class Result>
KOKKOS_FUNCTION value_in<Result> start_of([[maybe_unused]] const Result& result) {
  value_in<Result> value{};
  if constexpr (is_a_reducer<Result>) result.init(value);
  return value;
}

// A thread with no index in the range gives nothing, and has nothing to give.
template <class Range, class Value, class Result>
KOKKOS_FUNCTION void join_over_team(const Range& range, const Value& own, Result& result) {
  bool is_given = false;
  const auto give = [&](auto&&... arguments) {
    if (!is_given) detail::argument<sizeof...(arguments) - 1>(arguments...) = own;
    is_given = true;
  };
  Kokkos::parallel_reduce(range, give, result);
}

template <class Range, class Value, class Result>
KOKKOS_FUNCTION void join_in_parts(const Range& range, const Value& own, Result& result) {
  if constexpr (!is_exact_sum<Value>) {
    detail::join_over_team(range, own, result);
  } else {
    Value total;
    for (int m = 0; m < sum_members::count<Value>; ++m) {
      exact_sum<typename reals_of<typename Value::value_type>::real> part, joined;
      sum_members::at(part, 0) = sum_members::at(own, m);
      detail::join_over_team(range, part, joined);
      sum_members::at(total, m) = sum_members::at(joined, 0);
    }
    if constexpr (is_a_reducer<Result>) {
      result.reference() = total;
    } else {
      result = total;
    }
  }
}

template <class Range, class Functor, class... Results>
KOKKOS_FORCEINLINE_FUNCTION void reduce_nested(const Range& range, const Functor& functor,
                                               Results&&... results) {
  if constexpr (has_exact_sum<Results...> && reduced_bytes<Results...> >= team_buffer_bytes) {
    const auto with_own = [&](value_in<Results>... own) {
      Kokkos::parallel_for(range, [&](auto... indices) { functor(indices..., own...); });
      (detail::join_in_parts(range, own, results), ...);
    };
    with_own(detail::start_of(results)...);
  } else {
    Kokkos::parallel_reduce(range, functor, static_cast<Results&&>(results)...);
  }
}

}  // namespace floatomic::detail
