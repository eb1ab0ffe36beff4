// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/launch/points.hpp>
#include <floatomic/detail/scatter/launch/results.hpp>
#include <floatomic/detail/scatter/launch/search.hpp>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#include <floatomic/detail/scatter/launch/tiled_launch.hpp>
#endif

#include <string>
#include <utility>

// The one launch behind parallel_for, parallel_reduce and parallel_scatter.
//
// The threads of a Range or MDRange have no barrier to wait on, so their updates need only land by
// the end of the kernel. That lets a GPU hold rows back and use tiles, and lets halves be summed in
// floats. Any other kernel, and any that gains nothing, goes to Kokkos as it is.
namespace floatomic::detail {

template <class Functor>
using counts_values = decltype(std::declval<const Functor&>().value_count);

// The reduction of an array may need any amount of scratch memory.
template <bool Reduces, class Functor, class... Results>
inline constexpr bool leaves_room_for_tiles =
    can_derive_from<Functor> && !compiles<names_scratch, Functor> &&
    (!Reduces ||
     (sizeof...(Results) > 0 && reduced_bytes<Results...> <= tuning::gpu::widest_tiled_results &&
      !compiles<counts_values, Functor> && !(std::is_array_v<value_in<Results>> || ...)));

// Gives the tiles that it used.
template <bool Reduces, class Policy, class Functor, class... Results>
block_plan launch(const std::string& label, const Policy& policy, const Functor& functor,
                  Results&&... results) {
  using Space = typename Policy::execution_space;
  const auto launch_plainly = [&](const Functor& kernel) {
    detail::launch_by_kokkos<Reduces>(label, policy, kernel, std::forward<Results>(results)...);
  };
  if constexpr (runs_on_host<Space>) detail::note_instance(Space(policy.space()));
  block_plan plan;
  if constexpr (is_numbered<Policy>) {
    if (!runs_on_host<Space> || has_sums_of_halves.load(std::memory_order_relaxed)) {
      scatter_search<Space> search(policy.space());
      const Functor found = search.copy(functor, plan);
      bool has_run = false;
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
      if constexpr (!runs_on_host<Space> && leaves_room_for_tiles<Reduces, Functor, Results...>) {
        has_run = search.request_count() > 0 && detail::leaves_blocks_open(policy) &&
                  detail::numbered(policy).size() > 0;
        if (has_run) {
          plan = detail::launch_tiled<Reduces>(
              label, policy, functor, search, [&] { launch_plainly(found); },
              std::forward<Results>(results)...);
        }
      }
#endif
      if (!has_run) launch_plainly(found);
      search.finish();
      return plan;
    }
  }
  launch_plainly(functor);
  return plan;
}

}  // namespace floatomic::detail
