// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Usage: wide_load reads|writes
// Tells a 16-byte vector load from a CAS by trying it on a read-only page, where a CAS faults.

#include <floatomic/atomic.hpp>

#include <sys/mman.h>

#include <csignal>
#include <cstdlib>
#include <string>

struct alignas(16) wide {
  double x, y;
};

int main(int argc, char** argv) {
  void* const page = mmap(nullptr, sizeof(wide), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (argc != 2 || page == MAP_FAILED) return 2;
  const bool should_write = argv[1] == std::string("writes");
  if (should_write) std::signal(SIGSEGV, [](int) { std::_Exit(0); });
  const wide found = floatomic::atomic_load(static_cast<const wide*>(page));
  return !should_write && found.x == 0 && found.y == 0 ? 0 : 1;
}
