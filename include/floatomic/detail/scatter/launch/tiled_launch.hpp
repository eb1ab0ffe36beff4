// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/launch/points.hpp>
#include <floatomic/detail/scatter/launch/results.hpp>
#include <floatomic/detail/scatter/launch/search.hpp>
#include <floatomic/detail/scatter/launch/tuner.hpp>
#include <floatomic/detail/scatter/senders/tiled_block.hpp>

#if defined(KOKKOS_ENABLE_CUDA)
#include <floatomic/backends/cuda/launch.hpp>
#endif

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <typeinfo>

// Runs the points of a range in blocks of our own, which have tiles. For CUDA and HIP.
namespace floatomic::detail {

template <class Points>
struct tiled_walk {
  block_plan plan_of_blocks;
  Points points_of_blocks;
};

template <class Functor, class Points, class... Values>
struct tiled_kernel : tiled_walk<Points>, adaptor<Functor, Values...> {
  tiled_kernel(const tiled_walk<Points>& walk, const Functor& functor)
      : tiled_walk<Points>(walk), adaptor<Functor, Values...>(functor) {}

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()([[maybe_unused]] const Team& team,
                                              [[maybe_unused]] Values&... values) const {
#if defined(FLOATOMIC_PASS_GPU)
    const tiled_walk<Points>& walk = *this;
    detail::run_tiled_block<settings<>>(walk.plan_of_blocks, team, [&](std::int64_t point) {
      walk.points_of_blocks.call(this->users_functor(), point, values...);
    });
#endif
  }

  // The teams have the range's tag, so that Kokkos picks the init and join for that.
  template <class Tag, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Tag& /*tag*/, const Team& team,
                                              Values&... values) const {
    (*this)(team, values...);
  }
};

// A launcher says what the GPU offers, and then runs a plan that was made from that. Kokkos' teams
// serve reductions too, but with at most 48 KB on CUDA.
template <class Space, class Tag, class Kernel, bool Reduces, class = void>
struct block_launcher {
  using teams_type = std::conditional_t<std::is_void_v<Tag>, Kokkos::TeamPolicy<Space>,
                                        Kokkos::TeamPolicy<Space, Tag>>;
  static constexpr bool loads_early = false;  // Whether `facts` loads the kernel.

  static gpu_facts facts(const Space& space) {
    constexpr int threads = 256;  // So many can be launched whatever registers they need.
    constexpr std::size_t for_reducers = Reduces ? 8 * tuning::kibibyte : 0;
    return {threads, static_cast<std::size_t>(teams_type::scratch_size_max(0)) - for_reducers, 1,
            Space(space).concurrency(), std::numeric_limits<std::size_t>::max()};
  }

  template <class... Results>
  static void run(const std::string& label, const Space& space, const block_plan& plan,
                  const Kernel& kernel, Results&&... results) {
    teams_type teams(space, plan.blocks, plan.threads);
    teams.set_scratch_size(0, Kokkos::PerTeam(plan.scratch_bytes));
    detail::launch_by_kokkos<Reduces>(label, teams, kernel, std::forward<Results>(results)...);
  }
};

#if defined(KOKKOS_ENABLE_CUDA)
template <class Tag, class Kernel>
struct block_launcher<Kokkos::Cuda, Tag, Kernel, false,
                      std::enable_if_t<cuda_launch<Kernel>::is_possible>> {
  static constexpr bool loads_early = true;

  static gpu_facts facts(const Kokkos::Cuda& space) {
    static const cudaFuncAttributes kernel = [&] {
      // A file's first launch through Kokkos sets up the locks that Kokkos' wide atomics need.
      Kokkos::parallel_for("floatomic::scatter::prepare",
                           Kokkos::RangePolicy<Kokkos::Cuda>(space, 0, 1), nothing{});
      return cuda_launch<Kernel>::attributes();
    }();
    const cudaDeviceProp& gpu = space.cuda_device_prop();
    // Registers are dealt out by eights, and to a processor's four schedulers by whole warps.
    const int registers = std::max(8, (kernel.numRegs + 7) / 8 * 8);
    const int threads = gpu.regsPerMultiprocessor / registers / 128 * 128;
    return {kernel.maxThreadsPerBlock, gpu.sharedMemPerBlockOptin - kernel.sharedSizeBytes,
            gpu.multiProcessorCount, std::min(gpu.maxThreadsPerMultiProcessor, threads),
            gpu.sharedMemPerMultiprocessor};
  }

  static void run(const std::string& label, const Kokkos::Cuda& space, const block_plan& plan,
                  const Kernel& kernel) {
    namespace tools = Kokkos::Profiling;
    const bool is_watched = tools::profileLibraryLoaded();
    std::uint64_t id = 0;
    if (is_watched) tools::beginParallelFor(label, tools::Experimental::device_id(space), &id);
    cuda_launch<Kernel>::run(kernel, detail::stream_of(space), plan.blocks, plan.threads,
                             plan.scratch_bytes, facts(space).block_scratch);
    if (is_watched) tools::endParallelFor(id);
  }

  struct nothing {
    KOKKOS_FUNCTION void operator()(int /*index*/) const {}
  };
};
#endif

// Chooses a plan for the arrays that the search has found, and gives it. If that has no tile,
// `launch_plainly()` runs the kernel.
template <bool Reduces, class Policy, class Functor, class Space, class Plainly, class... Results>
block_plan launch_tiled(const std::string& label, const Policy& policy, const Functor& functor,
                        scatter_search<Space>& search, const Plainly& launch_plainly,
                        Results&&... results) {
  using kernel = tiled_kernel<Functor, numbered_type<Policy>, value_in<Results>...>;
  using launcher = block_launcher<Space, typename Policy::work_tag, kernel, Reduces>;
  const Space space = policy.space();
  const auto points = detail::numbered(policy);
  const std::int64_t calls = points.size();
  const gpu_facts gpu = launcher::facts(space);
  const auto plan_for = [&](tiling kind) {
    return tile_planner(search.requests(), search.request_count(), gpu, calls, kind).plan();
  };
  block_plan plan = plan_for(tiling::certain);
  const block_plan speculative =
      calls < tuning::gpu::calls_for_a_trial ? plan : plan_for(tiling::speculative);
  const auto run = [&](tiling kind) {
    if (kind == tiling::speculative) plan = speculative;
    if (plan.tile_count == 0) return launch_plainly();
    launcher::run(label.empty() ? typeid(Functor).name() : label, space, plan,
                  kernel({plan, points}, search.copy(functor, plan)),
                  std::forward<Results>(results)...);
  };
  if (speculative.scratch_bytes == plan.scratch_bytes) {
    run(tiling::certain);
  } else {
    static char this_kernel;
    const kernel_key key{&this_kernel, std::hash<std::string>()(label), detail::stream_of(space),
                         std::ilogb(static_cast<double>(calls)),
                         std::ilogb(static_cast<double>(search.requests()->span))};
    tuner<Space>::run(space, key, calls, launcher::loads_early, run);
  }
  return plan;
}

}  // namespace floatomic::detail
