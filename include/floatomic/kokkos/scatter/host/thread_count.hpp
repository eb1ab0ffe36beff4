// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/space.hpp>
#include <floatomic/kokkos/value_types.hpp>

#include <type_traits>
#include <utility>

#if defined(KOKKOS_ENABLE_OPENMP)
#include <omp.h>
#endif

// How many threads will run a kernel. `concurrency()` does not say: in Kokkos 4 it answers for the
// default OpenMP instance unless it is handed another, and inside a parallel region it answers for
// that region's team.
namespace floatomic::detail {

struct thread_count {
  int expected;
  bool is_limit;  // Whether there can be no more. Only then may an answer depend on the count.
};

template <class Space>
using asks_for_instance = decltype(Space::concurrency(std::declval<const Space&>()));

template <class Space>
thread_count count_threads(const Space& space) {
#if defined(KOKKOS_ENABLE_OPENMP)
  if constexpr (std::is_same_v<Space, Kokkos::OpenMP>) {
    if (const int outer_level = omp_get_level(); outer_level > 0) {
      // Whether a nested kernel gets threads is up to Kokkos and the OpenMP runtime, so try one.
      int threads = 1;
      Kokkos::parallel_for("floatomic::scatter::count_threads", long_range<Space>(space, 0, 1),
                           [&](std::int64_t) {
                             if (omp_get_level() > outer_level) threads = omp_get_num_threads();
                           });
      return {threads, false};
    }
  }
#endif
  if constexpr (compiles<asks_for_instance, Space>) {
    return {Space::concurrency(space), true};
  } else {
    return {Space(space).concurrency(), true};
  }
}

// False if it cannot be told.
template <class Space>
bool is_outside_kernels() {
#if defined(KOKKOS_ENABLE_OPENMP)
  if constexpr (std::is_same_v<Space, Kokkos::OpenMP>) return omp_get_level() == 0;
#endif
  return false;
}

// Gives a function that tells a kernel's thread its number. Other teams have the same numbers.
template <class Space>
auto thread_numbering(const Space& space) {
  using scope = Kokkos::Experimental::UniqueTokenScope;
  return [tokens = Kokkos::Experimental::UniqueToken<Space, scope::Global>(space)] {
    const auto number = tokens.acquire();
    tokens.release(number);
    return static_cast<int>(number);
  };
}

}  // namespace floatomic::detail
