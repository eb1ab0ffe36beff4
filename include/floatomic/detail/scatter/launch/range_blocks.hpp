// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/stopwatch.hpp>
#include <floatomic/detail/scatter/launch/planner.hpp>
#include <floatomic/detail/scatter/launch/points.hpp>
#include <floatomic/detail/scatter/launch/results.hpp>
#include <floatomic/detail/scatter/senders/block.hpp>

#if defined(KOKKOS_ENABLE_CUDA)
#include <floatomic/backends/cuda/launch.hpp>
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

// Runs the points of a range in blocks of our own, which have scratch memory for the senders. For
// CUDA and HIP.
namespace floatomic::detail {

template <class Points>
struct block_walk {
  block_plan plan_of_blocks;
  Points points_of_blocks;
};

template <class Functor, class Points, class... Values>
struct block_kernel : block_walk<Points>, adaptor<Functor, Values...> {
  block_kernel(const block_walk<Points>& walk, const Functor& functor)
      : block_walk<Points>(walk), adaptor<Functor, Values...>(functor) {}

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Values&... values) const {
    run_floatomic_block<false>(static_cast<const block_walk<Points>&>(*this).plan_of_blocks.kind,
                               team, values...);
  }

  template <bool HasOnePoint, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void run_floatomic_block([[maybe_unused]] sender kind,
                                                       [[maybe_unused]] const Team& team,
                                                       [[maybe_unused]] Values&... values) const {
#if defined(FLOATOMIC_PASS_GPU)
    const block_walk<Points>& walk = *this;
    detail::run_block<settings<>, HasOnePoint>(
        walk.plan_of_blocks, kind, team, [&](std::int64_t point) {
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
    teams.set_scratch_size(0, Kokkos::PerTeam(plan.scratch_bytes + scratch_unit));
    detail::launch_by_kokkos<Reduces>(label, teams, kernel, std::forward<Results>(results)...);
  }
};

#if defined(KOKKOS_ENABLE_CUDA)
template <class Tag, class Kernel>
struct block_launcher<Kokkos::Cuda, Tag, Kernel, false,
                      std::enable_if_t<sizeof(Kernel) <= most_cuda_arguments>> {
  // Each sender gets a kernel of its own (senders/send.hpp).
  template <sender Kind>
  struct only_for {
    static constexpr unsigned mark = mark_of(Kind);
    static __device__ __forceinline__ void run(const Kernel& kernel, cuda_block block) {
      kernel.template run_floatomic_block<Kind != sender::tile>(Kind, block);
    }
  };
  using with_atomics = cuda_launch<Kernel, only_for<sender::direct>>;
  using with_queues = cuda_launch<Kernel, only_for<sender::queue>>;
  using with_tiles = cuda_launch<Kernel, only_for<sender::tile>>;

  static constexpr bool loads_early = true;

  static gpu_facts facts(const Kokkos::Cuda& space) {
    static const cudaFuncAttributes kernel = [&] {
      // A file's first launch through Kokkos sets up the locks that Kokkos' wide atomics need.
      Kokkos::parallel_for("floatomic::scatter::prepare",
                           Kokkos::RangePolicy<Kokkos::Cuda>(space, 0, 1), nothing{});
      // This loads them. Their blocks are too small to meet any limit.
      with_atomics::attributes();
      with_queues::attributes();
      return with_tiles::attributes();
    }();
    const cudaDeviceProp& gpu = space.cuda_device_prop();
    // Registers are dealt out by eights, and to a processor's four schedulers by whole warps.
    const int registers = std::max(8, (kernel.numRegs + 7) / 8 * 8);
    const int threads = gpu.regsPerMultiprocessor / registers / 128 * 128;
    return {kernel.maxThreadsPerBlock,      gpu.sharedMemPerBlockOptin - kernel.sharedSizeBytes,
            gpu.multiProcessorCount,        std::min(gpu.maxThreadsPerMultiProcessor, threads),
            gpu.sharedMemPerMultiprocessor, true};
  }

  static void run(const std::string& label, const Kokkos::Cuda& space, const block_plan& plan,
                  const Kernel& kernel) {
    namespace tools = Kokkos::Profiling;
    const bool is_watched = tools::profileLibraryLoaded();
    std::uint64_t id = 0;
    if (is_watched) tools::beginParallelFor(label, tools::Experimental::device_id(space), &id);
    const auto launch = plan.kind == sender::direct  ? with_atomics::run
                        : plan.kind == sender::queue ? with_queues::run
                                                     : with_tiles::run;
    launch(kernel, detail::stream_of(space), plan.blocks, plan.threads, plan.scratch_bytes,
           facts(space).block_scratch);
    if (is_watched) tools::endParallelFor(id);
  }

  struct nothing {
    KOKKOS_FUNCTION void operator()(int /*index*/) const {}
  };
};
#endif

}  // namespace floatomic::detail
