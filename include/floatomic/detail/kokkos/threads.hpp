// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/core.hpp>
#include <floatomic/detail/kokkos/loops.hpp>

#include <type_traits>
#include <utility>

#if defined(KOKKOS_ENABLE_OPENMP)
#include <omp.h>
#endif
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

// How many threads will run a kernel. `concurrency()` does not say: in Kokkos 4 it answers for the
// default OpenMP instance unless it is handed another, and inside a parallel region it answers for
// that region's team.
namespace floatomic::detail {

struct thread_count {
  int expected;
  bool is_limit;  // Whether there can be no more. Only then may an answer depend on the count.
};

inline bool is_in_parallel_region() {
#if defined(KOKKOS_ENABLE_OPENMP)
  return omp_get_level() > 0;
#else
  return false;
#endif
}

template <class Space>
using asks_for_instance = decltype(Space::concurrency(std::declval<const Space&>()));

template <class Space>
__attribute__((noinline)) thread_count count_threads(const Space& space) {
#if defined(KOKKOS_ENABLE_OPENMP)
  if constexpr (std::is_same_v<Space, Kokkos::OpenMP>) {
    if (const int outer_level = omp_get_level(); outer_level > 0) {
      // Whether a nested kernel gets threads is up to Kokkos and the OpenMP runtime, so try one.
      int threads = 1;
      detail::run_on_threads(space, "floatomic::scatter::count_threads", 1, [&](std::int64_t) {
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

// Whether the whole program has one thread, so that nobody else can be updating a View. False if
// the C library does not tell.
inline bool is_only_thread() {
#if __has_include(<sys/single_threaded.h>)
  return __libc_single_threaded != 0;
#else
  return false;
#endif
}

// The number of a kernel's thread. Other teams have the same numbers.
template <class Space>
int thread_number() {
#if defined(KOKKOS_ENABLE_OPENMP)
  // The tokens would construct an instance, and so allocate inside the kernel.
  if constexpr (std::is_same_v<Space, Kokkos::OpenMP>) return omp_get_thread_num();
#endif
  const Kokkos::Experimental::UniqueToken<Space, Kokkos::Experimental::UniqueTokenScope::Global>
      tokens;
  const auto number = tokens.acquire();
  tokens.release(number);
  return static_cast<int>(number);
}

}  // namespace floatomic::detail
