#!/usr/bin/env python3
"""Checks on gfx90a that a View reaches the native add if it is in HIPSpace, and only then.

Usage: check_spaces.py COMPILER [FLAG...], with the flags of a Kokkos built for HIP
"""

import re
import subprocess
import sys

SOURCE = """#include <floatomic/kokkos.hpp>
#include <floatomic/scatter_view.hpp>
using namespace floatomic;
using rows = Kokkos::View<double*[3], Kokkos::LayoutRight, Kokkos::Device<Kokkos::HIP, SPACE>>;
void run(const rows& cells) {
#if defined(ATOMIC_VIEW)
  const atomic_view<rows, POLICY> a(cells);
  Kokkos::parallel_for(99, KOKKOS_LAMBDA(int i) { a(i / 5, 0) += 1; });
#elif defined(SCATTER_VIEW)
  const auto s = create_scatter_view(cells);
  Kokkos::parallel_for(99, KOKKOS_LAMBDA(int i) { s.access()(i / 5, 0) += 1; });
#else
  using sums = ScatterSum<double*[3], Kokkos::HIP, POLICY>;
  parallel_scatter(99, KOKKOS_LAMBDA(int i, const sums::accessor& a) { a(i / 5, 0) += 1; },
                   sums(cells));
#endif
}
"""

# The way, the space, the policy, and the atomics on the cells. A target learns its View's space
# only when the program runs, so its kernels have both.
CASES = [
    ("ATOMIC_VIEW", "HIPSpace", "", {"add"}),
    ("ATOMIC_VIEW", "HIPSpace", "any_memory", {"cas"}),
    ("ATOMIC_VIEW", "HIPManagedSpace", "", {"cas"}),
    ("ATOMIC_VIEW", "HIPHostPinnedSpace", "", {"cas"}),
    ("SCATTER_VIEW", "HIPSpace", "", {"add"}),
    ("SCATTER_VIEW", "HIPManagedSpace", "", {"cas"}),
    ("TARGET", "HIPSpace", "", {"add", "cas"}),
    ("TARGET", "HIPSpace", "any_memory", {"cas"}),
]
PATTERNS = {"add": r"(global|flat)_atomic_add_f64", "cas": r"(global|flat)_atomic_cmpswap_x2"}


def main() -> int:
    faults = 0
    for way, space, policy, expected in CASES:
        assembly = subprocess.run(
            sys.argv[1:] + [f"-D{way}", f"-DSPACE=Kokkos::{space}", f"-DPOLICY=policy<{policy}>",
                            "--offload-arch=gfx90a", "--cuda-device-only",
                            "-std=c++20", "-O2", "-S", "-Wno-unused-command-line-argument",
                            "-o", "-", "-x", "hip", "-"],
            input=SOURCE, stdout=subprocess.PIPE, text=True, check=True).stdout
        # The runtime's own functions have atomics too.
        functions = re.findall(r"^_Z\w*floatomic\w*:.*?^\.Lfunc_end|^_Z\w*3run\w*:.*?^\.Lfunc_end",
                               assembly, re.M | re.S)
        found = {kind for kind, pattern in PATTERNS.items()
                 if re.search(pattern, "".join(functions))}
        print(f"{way} in {space} with policy<{policy}> has {sorted(found)}")
        faults += found != expected
    print(f"{faults} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
