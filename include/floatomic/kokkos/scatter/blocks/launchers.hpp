// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/compiles.hpp>
#include <floatomic/kokkos/scatter/blocks/block_kernel.hpp>
#include <floatomic/kokkos/scatter/blocks/stopwatch.hpp>
#include <floatomic/kokkos/scatter/reproducible/reproducible_overloads.hpp>  // A call sees only earlier ones.

#if defined(KOKKOS_ENABLE_CUDA)
#include <floatomic/backends/cuda/launch.hpp>
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

// The ways to start a kernel. For a block_kernel, a launcher says what the GPU offers, and then
// runs a plan that was made from that.
namespace floatomic::detail {

template <class Policy, class Kernel, class... Reducers>
void launch_by_kokkos(const std::string& label, const Policy& policy, const Kernel& kernel,
                      const Reducers&... reducers) {
  if constexpr (sizeof...(Reducers) == 0) {
    Kokkos::parallel_for(label, policy, kernel);
  } else {
    Kokkos::parallel_reduce(label, policy, kernel, reducers...);
  }
}

template <class Space>
using sycl_queue_of = decltype(std::declval<const Space&>().sycl_queue());

// On SYCL's CPU device, Kokkos 4.7 gives wrong results for any reduction over a TeamPolicy.
template <class Space>
bool can_reduce_teams([[maybe_unused]] const Space& space) {
  if constexpr (compiles<sycl_queue_of, Space>) {
    return !space.sycl_queue().get_device().is_cpu();
  } else {
    return true;
  }
}

// Kokkos' teams serve every space, and reductions, but with at most 48 KB on CUDA.
template <class Space, class Kernel, bool Reduces, class = void>
struct block_launcher {
  using team_policy = Kokkos::TeamPolicy<Space>;
  static constexpr bool loads_early = false;  // Whether `facts` loads the kernel.

  static gpu_facts facts(const Space& space) {
    // A block of this size can be launched whatever registers it needs. Host teams are for tests.
    const int all_threads = Space(space).concurrency();
    const int threads = runs_on_host<Space> ? std::min(2, all_threads) : 256;
    const auto scratch = static_cast<std::size_t>(team_policy::scratch_size_max(0));
    const std::size_t for_reducers = Reduces ? 8 << 10 : 0;
    const bool can_launch = !Reduces || detail::can_reduce_teams(space);
    return {threads, can_launch ? scratch - for_reducers : 0, 1, all_threads,
            std::numeric_limits<std::size_t>::max()};
  }

  template <class Plan, class... Reducers>
  static void run(const std::string& label, const Space& space, const Plan& plan,
                  const Kernel& kernel, const Reducers&... reducers) {
    team_policy teams(space, plan.blocks, plan.threads);
    using byte_count = decltype(Kokkos::PerTeam(0).value);  // An int before Kokkos 4.
    teams.set_scratch_size(0, Kokkos::PerTeam(static_cast<byte_count>(plan.scratch_bytes)));
    detail::launch_by_kokkos(label, teams, kernel, reducers...);
  }
};

#if defined(KOKKOS_ENABLE_CUDA)
template <class Kernel>
struct block_launcher<Kokkos::Cuda, Kernel, false,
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

  template <class Plan>
  static void run(const std::string& label, const Kokkos::Cuda& space, const Plan& plan,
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

}  // namespace floatomic::detail
