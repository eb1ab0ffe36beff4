// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/launch/points.hpp>
#include <floatomic/detail/scatter/launch/results.hpp>
#include <floatomic/detail/scatter/launch/search.hpp>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#include <floatomic/detail/scatter/launch/gpu_launch.hpp>
#endif

#include <memory>
#include <string>
#include <utility>

// The one launch behind parallel_for, parallel_reduce and parallel_scatter.
//
// The threads of a Range or MDRange have no barrier to wait on, so their updates need only land by
// the end of the kernel. That lets a GPU use queues, tiles and copies, and lets halves be summed in
// floats. A kernel that gains nothing goes to Kokkos as it is.
namespace floatomic::detail {

// Lives around a launch while the report is on, which then waits for the kernel.
template <class Space>
struct launch_in_report {
  Space space;
  reported_call call;

  static __attribute__((noinline, cold)) launch_in_report* open(const std::string& name,
                                                                const Space& space) {
    space.fence();
    return new launch_in_report{space, {name, true}};
  }
  ~launch_in_report() { space.fence(); }
};

template <bool Reduces, class Policy, class Functor, class... Results>
launch_report launch(const std::string& label, const Policy& policy, const Functor& functor,
                     Results&&... results) {
  using Space = typename Policy::execution_space;
  const auto name = [&]() -> const std::string& {
    return label.empty() ? detail::name_of_kernel<Functor, typename Policy::work_tag>() : label;
  };
  const std::unique_ptr<launch_in_report<Space>> reported(
      reported_call::start() ? launch_in_report<Space>::open(name(), policy.space()) : nullptr);
  const auto by_kokkos = [&](const Functor& kernel) {
    detail::launch_by_kokkos<Reduces>(label, policy, kernel, std::forward<Results>(results)...);
  };
  if constexpr (runs_on_host<Space>) detail::note_instance(Space(policy.space()));
  if constexpr (is_numbered<Policy> || (has_teams<Policy> && chooses_senders<Space>)) {
    if (chooses_senders<Space> || has_sums_of_halves.load(std::memory_order_relaxed)) {
      scatter_search<Space> search(policy.space(), has_teams<Policy>,
                                   (detail::is_awaited(results) || ...));
      const Functor found = search.copy(functor);
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
      if constexpr (chooses_senders<Space>) {
        if (search.kernel.array_count > 0) {
          detail::launch_on_gpu<Reduces>(name(), policy, functor, search, by_kokkos,
                                         std::forward<Results>(results)...);
          return search.report();
        }
      }
#endif
      search.around([&] { by_kokkos(found); });
      return {};
    }
  }
  by_kokkos(functor);
  return {};
}

}  // namespace floatomic::detail
