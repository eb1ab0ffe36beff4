// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos.hpp>

#include <string>

namespace kokkos_test {

// Runs the kernel that parallel_scatter has for GPU blocks. On a host it runs on small teams.
template <class Functor, class... Targets>
floatomic::scatter_method scatter_on_blocks(int points, const Functor& functor,
                                            const Targets&... targets) {
  const std::string label = "test";
  const Kokkos::RangePolicy<> range(0, points);
  return [&](auto&&... jobs) {
    return floatomic::detail::scatter_driver(label, range, functor).run_on_blocks(jobs...);
  }(make_job(targets, Kokkos::DefaultExecutionSpace())...);
}

}  // namespace kokkos_test
