// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/launch/exact_reduction.hpp>
#include <floatomic/detail/scatter/launch/nested_reduction.hpp>
#include <floatomic/detail/scatter/launch/pins.hpp>

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

namespace floatomic {
namespace detail {

template <class Functor>
using names_space = typename Functor::execution_space;
template <class Functor>
using names_device = typename Functor::device_type::execution_space;

template <class Execution>
inline constexpr bool is_policy_or_count =
    Kokkos::is_execution_policy<Execution>::value || std::is_convertible_v<Execution, std::size_t>;
template <class First>
inline constexpr bool is_nested_range =
    !is_policy_or_count<First> && !std::is_convertible_v<const First&, std::string>;

// As in Kokkos, a count runs on the space that the functor names, or else on the default one.
template <class Functor, class Execution>
decltype(auto) policy_of(const Execution& execution) {
  if constexpr (Kokkos::is_execution_policy<Execution>::value) {
    return execution;
  } else {
    const auto range_on = [&](auto* space) {
      using range = Kokkos::RangePolicy<std::remove_pointer_t<decltype(space)>>;
      return range(0, static_cast<std::size_t>(execution));
    };
    if constexpr (compiles<names_space, Functor>) {
      return range_on(static_cast<names_space<Functor>*>(nullptr));
    } else if constexpr (compiles<names_device, Functor>) {
      return range_on(static_cast<names_device<Functor>*>(nullptr));
    } else {
      return range_on(static_cast<Kokkos::DefaultExecutionSpace*>(nullptr));
    }
  }
}

// Argument-dependent lookup does not follow the directive below. So a bare call of Kokkos'
// functions stays unambiguous, even if an argument has one of our types. A count comes by value, as
// in Kokkos, since a static member may have no address.
namespace launches {

/// Kokkos::parallel_for. In a Range or MDRange, updates of the functor's ScatterViews land by the
/// end of the kernel, which makes them faster.
template <class Execution, class Functor, class = std::enable_if_t<is_policy_or_count<Execution>>>
void parallel_for(const std::string& label, Execution execution, const Functor& functor) {
  detail::launch<false>(label, detail::policy_of<Functor>(execution), functor);
}

template <class Execution, class Functor, std::enable_if_t<is_policy_or_count<Execution>, int> = 0>
void parallel_for(Execution execution, const Functor& functor, const std::string& label = {}) {
  launches::parallel_for(label, execution, functor);
}

template <class Range, class Functor, class = std::enable_if_t<is_nested_range<Range>>>
KOKKOS_FORCEINLINE_FUNCTION void parallel_for(const Range& range, const Functor& functor) {
  Kokkos::parallel_for(range, functor);
}

/// Kokkos::parallel_reduce, likewise. It also takes exact sums of any width.
template <class Execution, class Functor, class... Results>
std::enable_if_t<is_policy_or_count<Execution>> parallel_reduce(const std::string& label,
                                                                Execution execution,
                                                                const Functor& functor,
                                                                Results&&... results) {
  detail::reduce(label, detail::policy_of<Functor>(execution), functor,
                 std::forward<Results>(results)...);
}

template <class Execution, class Functor, class... Results>
std::enable_if_t<is_policy_or_count<Execution>> parallel_reduce(Execution execution,
                                                                const Functor& functor,
                                                                Results&&... results) {
  launches::parallel_reduce(std::string(), execution, functor, std::forward<Results>(results)...);
}

template <class Range, class Functor, class... Results>
KOKKOS_FORCEINLINE_FUNCTION std::enable_if_t<is_nested_range<Range>> parallel_reduce(
    const Range& range, const Functor& functor, Results&&... results) {
  detail::reduce_nested(range, functor, static_cast<Results&&>(results)...);
}

}  // namespace launches
}  // namespace detail

using namespace detail::launches;  // NOLINT(google-build-using-namespace)

/// From now on, our launches with this label use that method on a GPU, wherever it can serve.
inline void pin_method(const std::string& label, gpu_method method) {
  detail::pins.set(label, detail::ways_of(method));
}

}  // namespace floatomic
