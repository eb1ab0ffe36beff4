// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Every work-item adds to one float: the default method against the forced CAS loop.

#include "host.hpp"

#include <benchmark/benchmark.h>

#include <exception>
#include <iostream>
#include <stdexcept>
#include <vector>

namespace {

// On a GPU the loop costs about the square of the work-items, so the size decides the ratio.
constexpr std::size_t updates = 1 << 14;
constexpr int iterations = 20;

constexpr char kernels[] = R"(
kernel void add(global float* cell, global const float* values) {
  floatomic_fetch_add_f32_global(cell, values[get_global_id(0)]);
}
)";

/// The device's own time for one checked launch.
double seconds_to_add(const host::session& session, cl::Kernel& add, const cl::Buffer& ones) {
  const cl::Buffer cell = session.upload(std::vector<float>{0});
  const cl::Event event = session.run(add, updates, cl::NullRange, cell, ones);
  if (session.download<float>(cell)[0] != static_cast<float>(updates)) {
    throw std::runtime_error("the sum is wrong: updates were lost");
  }
  const cl_ulong nanoseconds = event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                               event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  return 1e-9 * static_cast<double>(nanoseconds);
}

void contended_add(benchmark::State& state, const host::session* session, const char* options) {
  cl::Kernel add(session->build(kernels, options), "add");
  const cl::Buffer ones = session->upload(std::vector<float>(updates, 1));
  seconds_to_add(*session, add, ones);  // Some drivers finish compiling at the first launch.
  for ([[maybe_unused]] auto iteration : state) {
    state.SetIterationTime(seconds_to_add(*session, add, ones));
  }
  state.SetItemsProcessed(state.iterations() * static_cast<benchmark::IterationCount>(updates));
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  const auto device = host::find_device();
  if (!device) {
    std::cerr << host::no_device << '\n';
    return host::skip_exit_code;
  }
  const host::session session(*device);

  const auto add_row = [&](const char* name, const char* options) {
    benchmark::RegisterBenchmark(name, contended_add, &session, options)
        ->UseManualTime()
        ->Iterations(iterations)
        ->Unit(benchmark::kMicrosecond);
  };
  add_row("opencl/add_f32/one_slot/default", "");
  add_row("opencl/add_f32/one_slot/cas", "-DFLOATOMIC_OPENCL_FORCE_CAS");
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
