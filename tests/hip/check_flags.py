#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Checks what Clang's atomic flags and its SPIR-V target make of a float add and max.

Usage: check_flags.py CLANG [FLAG...]
It needs no HIP headers. A check that needs a newer Clang says that it is skipped.
"""

import re
import subprocess
import sys
from pathlib import Path

from clang_facts import ONLY_SUMS, ONLY_SUMS_PROBE

CALLS = """#include <floatomic/atomic.hpp>
__global__ void calls(float* floats, double* doubles, float x) {
  floatomic::atomic_add(floats, x);
  floatomic::atomic_add(doubles, x);
  floatomic::atomic_max(floats + 1, x);
}
"""
MI200 = "--offload-arch=gfx90a"
SPIRV = ["--offload-arch=amdgcnspirv", "-emit-llvm"]
UNSAFE = "-munsafe-fp-atomics"
FINE_GRAINED = ["-fatomic-ignore-denormal-mode", "-fatomic-fine-grained-memory"]


def compiled(source: str, *flags: str, quiet: bool = False) -> str:
    headers = Path(__file__).with_name("bare_runtime")
    command = sys.argv[1:] + ["-nogpuinc", "-nogpulib", f"-isystem{headers}", "-std=c++17",
                              "--cuda-device-only", "-O2", "-S", "-o", "-", *flags, "-xhip", "-"]
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True,
                          stderr=subprocess.DEVNULL if quiet else None).stdout


def is_accepted(*flags: str) -> bool:
    try:
        compiled("", *flags, quiet=True)
    except subprocess.CalledProcessError:
        print(f"Skipped: this Clang does not take {' '.join(flags)}.")
        return False
    return True


def beyond_cas(*flags: str) -> set[str]:
    """The instructions that fine-grained memory would drop."""
    found = re.findall(r"(?:global|flat)_atomic_(\w+)", compiled(CALLS, MI200, *flags))
    return {name for name in found if "cmpswap" not in name}


def library_symbols(*flags: str) -> set[str]:
    code = compiled(CALLS, MI200, "-O0", "-fgpu-rdc", "-emit-llvm", *flags)
    return set(re.findall(r"^define .*@(_ZN9floatomic\w+)", code, re.M))


def main() -> int:
    shared = library_symbols() & library_symbols(UNSAFE)
    only_sums = ONLY_SUMS in compiled(ONLY_SUMS_PROBE, MI200)
    instructions = {"add_f32", "add_f64"} | (set() if only_sums else {"smax", "umin"})
    holds = {
        "no flag gives CAS": not beyond_cas(),
        f"{UNSAFE} gives the instructions": beyond_cas(UNSAFE) == instructions,
        f"{UNSAFE} changes the symbols": not any(re.search("atomic_|update", s) for s in shared),
    }
    if is_accepted(MI200, *FINE_GRAINED):
        holds["fine-grained memory gives CAS"] = not beyond_cas(*FINE_GRAINED)
    if is_accepted(*SPIRV):
        holds["SPIR-V builds, with CAS"] = "cmpxchg" in compiled(CALLS, *SPIRV)
    for claim, is_true in holds.items():
        print(f"{claim}: {'holds' if is_true else 'FAILED'}")
    return 0 if all(holds.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
