// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Built twice, unoptimised, so that both objects hold a copy of every inline function.

#include <floatomic/atomic.hpp>

struct alignas(16) wide {
  double x, y;
};

double FUNCTION(float* cell) {
  const floatomic::policy<floatomic::backend::BACKEND> policy;
  floatomic::atomic_add(cell, 1, policy);
  floatomic::atomic_max(cell, 2, policy);
  wide own{*cell, 0};
  return floatomic::atomic_add_fetch(&own, {10, 0}, policy).x;
}
