# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Runs the benchmarks' report on results whose ratios are known."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

REPORT = Path(__file__).resolve().parents[2] / "bench/report/report.py"


def cell(name, ours, atomics, scatter_view):
    return {"name": f"applications/{name}/iterations:1", "real_time": 5, "newcomer G/s": ours,
            "Kokkos G/s": atomics, "Kokkos ScatterView G/s": scatter_view,
            "newcomer copies": 1.25, "Kokkos copies": 0, "Kokkos ScatterView copies": 16}


def report(*benchmarks):
    """The lines of the page, and the chart if there is one."""
    with tempfile.TemporaryDirectory() as folder:
        results, page, chart = (Path(folder, name) for name in ("in.json", "page.md", "page.svg"))
        results.write_text(json.dumps({
            "context": {"device": "a <device>", "compiler": "a compiler", "scale": "10"},
            "benchmarks": benchmarks}))
        subprocess.run([sys.executable, "-B", REPORT, page, results], check=True)
        return page.read_text().splitlines(), ElementTree.parse(chart) if chart.exists() else None


class Report(unittest.TestCase):
    def test_a_new_peer_of_the_atomics_counts_and_a_limit_does_not(self):
        lines, _ = report({"name": "float add/hot", "auto G/s": 8, "Kokkos G/s": 1,
                           "newcomer G/s": 4, "our other G/s": 16, "limit: store G/s": 32})
        self.assertIn("| Default policy, over | Kokkos | limit: store | newcomer | our other |",
                      lines)
        self.assertIn("| float add | 8.00 (2.00) |", lines)

    def test_any_contender_is_held_to_the_best_of_kokkos(self):
        lines, chart = report(cell("one", 8, 1, 0.5), cell("two", 2, 1, 4))
        self.assertLessEqual({"newcomer", "a <device>", "two", "2.00×"},
                             set(chart.getroot().itertext()))
        for line in ["|  | newcomer | Kokkos | Kokkos ScatterView | newcomer / best of Kokkos |",
                     "| one | 8.00 | 1.00 | 0.50 | 8.00 |",
                     "| **Worst** |  |  |  | 0.50 |",
                     "| **Geometric mean** |  |  |  | 2.00 |",
                     "| two | 1.25 | 0.00 | 16.00 |",
                     "## Application kernels at 10 times their size: G updates/s"]:
            self.assertIn(line, lines)


if __name__ == "__main__":
    unittest.main()
