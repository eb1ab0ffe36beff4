// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "support/suite.hpp"

#include "support/device.hpp"

#include <benchmark/benchmark.h>

#include <cstdio>
#include <exception>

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

}  // namespace

void add(const std::string& name, std::function<measurement()> measure) {
  const auto body = [measure = std::move(measure)](benchmark::State& state) {
    for ([[maybe_unused]] auto pass : state) {
      const measurement result = measure();
      if (!result.is_correct) {
        ++wrong_results;
        state.SkipWithError("wrong result");
        return;
      }
      state.SetIterationTime(result.seconds);
      state.counters["updates"] = result.updates;
      state.counters["G_per_s"] = result.updates / result.seconds * 1e-9;
    }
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
