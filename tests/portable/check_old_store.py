#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Before sm_70 a store to shared memory must be an exchange, and one to global memory need not be.

Usage: check_old_store.py NVCC [FLAG...], with an nvcc older than CUDA 13
"""

import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = """#include <floatomic/atomic.hpp>
extern "C" __global__ void in_global(float* cell) { floatomic::atomic_store(cell, 1); }
extern "C" __global__ void in_shared(float* out) {
  __shared__ float cell;
  floatomic::atomic_store(&cell, 1);
  *out = floatomic::atomic_load(&cell);
}
"""


def kernels_that_exchange(architecture: int) -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        source, ptx = Path(folder, "stores.cu"), Path(folder, "stores.ptx")
        source.write_text(SOURCE)
        flags = ["-std=c++17", "-Wno-deprecated-gpu-targets", f"-arch=sm_{architecture}", "-ptx"]
        subprocess.run(sys.argv[1:] + flags + [str(source), "-o", str(ptx)], check=True)
        entries = ptx.read_text().split(".entry ")[1:]
    return {entry.partition("(")[0] for entry in entries if ".exch" in entry}


def main() -> int:
    found = {architecture: kernels_that_exchange(architecture) for architecture in (50, 60, 70)}
    print(f"The kernels that exchange: {found}")
    return 0 if found == {50: {"in_shared"}, 60: {"in_shared"}, 70: set()} else 1


if __name__ == "__main__":
    sys.exit(main())
