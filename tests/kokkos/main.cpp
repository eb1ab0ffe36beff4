// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "gpu_runtime.hpp"
#include "kokkos/support.hpp"

#include <cstdio>

int main(int argc, char** argv) {
#if defined(HAS_GPU_RUNTIME)
  if (!gpu::is_present()) {
    std::puts("Skipped: no GPU is present.");
    return 77;
  }
#endif
  const Kokkos::ScopeGuard kokkos;
  testing::InitGoogleTest(&argc, argv);
  testing::FLAGS_gtest_death_test_style = "threadsafe";  // A forked child has no threads or GPU.
  return RUN_ALL_TESTS();
}
