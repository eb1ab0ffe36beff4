# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Prints what floatomic adds to the build of bench/cost/typical.cpp. Usage: build_cost.py BUILD"""

import json
import re
import resource
import subprocess
import sys
from pathlib import Path

from report import table

KERNELS = ("double_add", "double_max", "complex_add")


def compile_once(entry: dict[str, str]) -> tuple[float, str]:
    """The processor time of one compilation, and what it printed."""
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start = used()
    result = subprocess.run(entry["command"], shell=True, cwd=entry["directory"], check=True,
                            capture_output=True, text=True)
    return used() - start, result.stdout + result.stderr


def main() -> None:
    commands = json.loads(Path(sys.argv[1], "compile_commands.json").read_text())
    entries = [next(entry for entry in commands if f"/cost_{name}.dir/" in entry["command"])
               for name in ("kokkos", "floatomic")]
    rounds = [[compile_once(entry) for entry in entries] for _ in range(3)]
    before, after = (min(seconds for seconds, _ in side) for side in zip(*rounds))
    lines = [["Compile time, best of 3", f"{before:.1f} s",
              f"{after:.1f} s ({after / before - 1:+.0%})"]]
    for kernel in KERNELS:
        found = [re.search(rf"entry function '\w*{kernel}.*?Used (\d+) registers", log, re.S)
                 for _, log in rounds[0]]
        if all(found):
            lines.append([f"Registers, {kernel.replace('_', ' ')}", *(m[1] for m in found if m)])
    print("\n## Build cost of `bench/cost/typical.cpp`\n")
    print(table(["", "Kokkos' atomics", "floatomic"], lines), end="")


if __name__ == "__main__":
    main()
