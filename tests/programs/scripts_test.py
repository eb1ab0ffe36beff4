# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Runs the scripts over stand-ins for the tools, and reads what they ask of CMake."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def check_gpu(nvidia_smi, *options):
    tools = {"nvidia-smi": nvidia_smi, "nvcc": "", "ctest": "", "cmake": 'echo "$@"',
             "dpkg-query": "echo installed"}
    with tempfile.TemporaryDirectory() as folder:
        for name, body in tools.items():
            Path(folder, name).write_text(f"#!/bin/sh\n{body}\n")
            Path(folder, name).chmod(0o755)
        return subprocess.run([ROOT / "scripts/check", "gpu", *options], capture_output=True,
                              text=True, env={"PATH": folder + os.pathsep + os.environ["PATH"]})


class CheckGpu(unittest.TestCase):
    def test_architectures_are_numbers_as_cmake_3_22_needs(self):
        result = check_gpu(r"printf '9.0\n8.6\n9.0\n'")
        self.assertIn("-DCMAKE_CUDA_ARCHITECTURES=86-real;90-real\n", result.stdout)

    def test_no_gpu_is_named(self):
        self.assertIn("nvidia-smi finds no GPU", check_gpu("exit 6").stderr)

    def test_given_architectures_need_no_query(self):
        self.assertEqual(check_gpu("exit 6", "-DCMAKE_CUDA_ARCHITECTURES=80").returncode, 0)


if __name__ == "__main__":
    unittest.main()
