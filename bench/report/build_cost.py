# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Prints what floatomic adds to the build of the files in bench/cost. Usage: build_cost.py BUILD"""

import re
import resource
import subprocess
import sys

from report import table

KERNELS = ("double_add", "double_max", "complex_add")


def compile_once(build: str, target: str) -> tuple[float, str]:
    """The processor time of one compilation, and what it printed."""
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    # Unlike compile_commands.json, Ninja knows of Kokkos' compiler launcher.
    command = subprocess.check_output(["ninja", "-t", "commands", target], cwd=build, text=True)
    start = used()
    result = subprocess.run(command, shell=True, cwd=build, check=True, capture_output=True,
                            text=True)
    return used() - start, result.stdout + result.stderr


def main() -> None:
    rounds = [[compile_once(sys.argv[1], target) for target in ("cost_kokkos", "cost_floatomic")]
              for _ in range(5)]
    before, after = (min(seconds for seconds, _ in side) for side in zip(*rounds))
    lines = [["Compile time, best of 5", f"{before:.1f} s",
              f"{after:.1f} s ({after / before - 1:+.0%})"]]
    for kernel in KERNELS:
        found = [re.search(rf"entry function '\w*{kernel}.*?Used (\d+) registers", log, re.S)
                 for _, log in rounds[0]]
        if all(found):
            lines.append([f"Registers, {kernel.replace('_', ' ')}", *(m[1] for m in found if m)])
    print("\n## Build cost of `bench/cost/typical.cpp`\n")
    print(table(["", "Kokkos' atomics", "floatomic"], lines), end="")

    times = [min(compile_once(sys.argv[1], target)[0] for _ in range(3))
             for target in ("cost_their_scatters", "cost_our_scatters", "cost_our_launch")]
    print("\n## Build cost of `bench/cost/scatters.cpp`\n")
    print(table(["", "Kokkos' ScatterView", "By the rename", "With our launch"],
                [["Compile time, best of 3", *(f"{t:.1f} s ({t / times[0]:.2f})" for t in times)]]),
          end="")


if __name__ == "__main__":
    main()
