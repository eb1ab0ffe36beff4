// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// No AMD GPU has a 16-byte CAS. The host may use its own beside a kernel, but a kernel may not.

#include <floatomic/atomic.hpp>

__global__ void add(double2* cell) {
#if defined(WHOLE_IN_KERNEL)
  floatomic::atomic_fetch_add(cell, {1, 2});
#else
  floatomic::atomic_add(cell, {1, 2});
#endif
}

int main() {
  double2 cell{3, 4};
  const double2 old = floatomic::atomic_fetch_add(&cell, {1, 2});
  return old.x == 3 && old.y == 4 && cell.x == 4 && cell.y == 6 ? 0 : 1;
}
