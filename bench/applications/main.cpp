// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The scatters of real applications, each written once with plain `+=`.
// Usage: bench_applications [--scale=FACTOR] [--sweep] [Google Benchmark's options]

#include "applications/applications.hpp"
#include "support/suite.hpp"

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace {

bench::scale read_scale(const std::string& argument) {
  const std::string option = "--scale=";
  if (argument.rfind(option, 0) != 0) throw std::invalid_argument("unknown argument " + argument);
  const std::string number = argument.substr(option.size());
  char* end = nullptr;
  const double factor = std::strtod(number.c_str(), &end);
  // The kernels count with an int.
  if (*end != '\0' || std::isnan(factor) || factor < 0.001 || factor > 100) {
    throw std::invalid_argument("--scale needs a number from 0.001 to 100, not '" + number + "'");
  }
  benchmark::AddCustomContext("scale", number);
  return {factor};
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run_suite(argc, argv, [](int count, char** arguments) {
    bench::scale size;
    bool sweeps = false;
    for (int i = 1; i < count; ++i) {
      if (arguments[i] == std::string("--sweep")) {
        sweeps = true;
      } else {
        size = read_scale(arguments[i]);
      }
    }
    if (sweeps) {
      bench::sweep_stencils(size);
      bench::sweep_histograms(size);
      bench::sweep_depositions(size);
      bench::sweep_meshes(size);
      bench::sweep_maxima(size);
      bench::sweep_shapes(size);
      return;
    }
    bench::add_stencils(size);
    bench::add_tensors(size);
    bench::add_face_fluxes(size);
    bench::add_voxel_current(size);
    bench::add_pairs(size);
    bench::add_tracks(size);
    bench::add_untuned(size);
    bench::add_histograms(size);
    bench::add_depositions(size);
    bench::add_tetrahedra(size);
    bench::add_lennard_jones(size);
    bench::add_k_means(size);
  });
}
