// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Runs the shared test body on host threads or, with --gpu, on the GPU.

#include "core/enrol.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>

int main(int argc, char** argv) {
  core::use_gpu = std::count(argv, argv + argc, std::string("--gpu")) > 0;
#if defined(HAS_GPU_RUNTIME)
  const bool has_gpu = core::use_gpu && gpu::is_present();
#else
  const bool has_gpu = false;
#endif
  if (core::use_gpu && !has_gpu) {
    std::puts("Skipped: no GPU is present.");
    return 77;
  }
  core::enrol_scalars();
  core::enrol_pairs();
  core::enrol_wide_types();
  core::enrol_halves();
  core::enrol_integers();
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
