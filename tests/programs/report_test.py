# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Runs the benchmarks' report on results whose ratios are known."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

REPORT = Path(__file__).resolve().parents[2] / "bench/report/report.py"


def cell(name, ours, atomics, scatter_view):
    return {"name": f"applications/{name}/iterations:1", "real_time": 5, "newcomer G/s": ours,
            "Kokkos G/s": atomics, "Kokkos ScatterView G/s": scatter_view,
            "newcomer copies": 1.25, "Kokkos copies": 0, "Kokkos ScatterView copies": 16}


class Report(unittest.TestCase):
    def test_any_contender_is_held_to_the_best_of_kokkos(self):
        with tempfile.TemporaryDirectory() as folder:
            results, page = Path(folder, "results.json"), Path(folder, "page.md")
            results.write_text(json.dumps({
                "context": {"device": "a device", "compiler": "a compiler", "scale": "10"},
                "benchmarks": [cell("one", 8, 1, 0.5), cell("two", 2, 1, 4)]}))
            subprocess.run([sys.executable, "-B", REPORT, page, results], check=True)
            lines = page.read_text().splitlines()
        for line in ["|  | newcomer | Kokkos | Kokkos ScatterView | newcomer / best of Kokkos |",
                     "| one | 8.00 | 1.00 | 0.50 | 8.00 |",
                     "| **Worst** |  |  |  | 0.50 |",
                     "| **Geometric mean** |  |  |  | 2.00 |",
                     "| two | 1.25 | 0.00 | 16.00 |",
                     "## Application kernels at 10 times their size: G updates/s"]:
            self.assertIn(line, lines)


if __name__ == "__main__":
    unittest.main()
