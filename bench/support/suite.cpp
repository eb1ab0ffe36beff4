// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "support/suite.hpp"

#include "support/device.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <numeric>

namespace bench {
namespace {

int wrong_results = 0;

void describe_run() {
  benchmark::AddCustomContext("device", device_name());
#if defined(__NVCC__)
  benchmark::AddCustomContext("compiler", "nvcc " + std::to_string(__CUDACC_VER_MAJOR__) + "." +
                                              std::to_string(__CUDACC_VER_MINOR__));
#elif defined(__clang__)
  benchmark::AddCustomContext("compiler", __VERSION__);
#else
  benchmark::AddCustomContext("compiler", "GCC " __VERSION__);
#endif
#if defined(FLOATOMIC_HAS_KOKKOS)
  benchmark::AddCustomContext("kokkos", std::to_string(KOKKOS_VERSION / 10000) + "." +
                                            std::to_string(KOKKOS_VERSION / 100 % 100) + "." +
                                            std::to_string(KOKKOS_VERSION % 100));
  if (Kokkos::DefaultExecutionSpace().concurrency() == 1) {
    std::fputs("One thread: Kokkos' atomics may be plain code here, and no fair peer.\n", stderr);
  }
#endif
}

// The contenders take turns, and each round has another first, so that a machine whose speed
// drifts treats them alike. A slow one stops early.
void race(benchmark::State& state, const std::vector<trial>& trials) {
  constexpr std::size_t rounds = 11;
  constexpr double enough_seconds = on_gpu ? 0.05 : 0.1;
  std::vector<std::vector<double>> times(trials.size());
  for (std::size_t turn = 0; turn < rounds * trials.size(); ++turn) {
    const std::size_t who = (turn + turn / trials.size()) % trials.size();
    // Two runs may pay for fresh memory or for loading the kernel, so the median needs five.
    const bool is_settled = times[who].size() >= 5;
    const double seconds = std::accumulate(times[who].begin(), times[who].end(), 0.0);
    if (seconds > (is_settled ? 1 : 10) * enough_seconds) continue;
    times[who].push_back(trials[who].run());
    // The second run shows whether anything is left over from the first.
    if (times[who].size() <= 2 && !trials[who].is_correct()) {
      ++wrong_results;
      return state.SkipWithError(("wrong result from " + trials[who].name).c_str());
    }
  }
  for (std::size_t who = 0; who < trials.size(); ++who) {
    std::sort(times[who].begin(), times[who].end());
    const double median = times[who][(times[who].size() - 1) / 2];
    const trial& one = trials[who];
    state.counters[one.name + " G/s"] = one.updates / median * 1e-9;
    if (one.copies) state.counters[one.name + " copies"] = one.copies();
    if (who == 0) state.SetIterationTime(median);
  }
}

}  // namespace

void add_cell(const std::string& name, std::function<std::vector<trial>()> prepare) {
  const auto body = [prepare = std::move(prepare)](benchmark::State& state) {
    for ([[maybe_unused]] auto pass : state) race(state, prepare());
  };
  benchmark::RegisterBenchmark(name.c_str(), body)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

int run_suite(int argc, char** argv, const std::function<void(int, char**)>& enrol) try {
#if defined(GPU_API)
  if (!gpu::is_present()) {
    std::puts("Skipped: no GPU is present.");
    return 77;
  }
#endif
#if defined(FLOATOMIC_HAS_KOKKOS)
  const Kokkos::ScopeGuard kokkos(argc, argv);
#endif
  benchmark::Initialize(&argc, argv);
  describe_run();
  enrol(argc, argv);
  const bool ran = benchmark::RunSpecifiedBenchmarks() > 0;
  benchmark::ClearRegisteredBenchmarks();  // They hold Views, which must go before Kokkos does.
  return ran && wrong_results == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

}  // namespace bench
