// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Built twice without inlining, for a newer and an older processor, and linked into one program.
// Only the older half runs, so it must not be given the newer half's instructions.

#include <floatomic/atomic.hpp>

struct alignas(16) wide {
  double x, y;
};

#if defined(WITH_MAIN)
int main() {
#else
int never_called() {
#endif
  wide cell{1, 2};
  floatomic::atomic_fetch_add(&cell, {10, 20});
#if defined(__aarch64__)
  floatomic::atomic_max(&cell.x, 5);  // LSE has an instruction for it.
#endif
  const wide found = floatomic::atomic_load(&cell);
  return found.x == 11 && found.y == 22 ? 0 : 1;
}
