# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Runs the particle-in-cell example. Usage: two_stream_test.py PROGRAM"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

PROGRAM = sys.argv.pop(1)


def run(*arguments, **environment):
    return subprocess.run([PROGRAM, "--per-cell", "2", *arguments], capture_output=True, text=True,
                          timeout=200, env={**os.environ, **environment})


class TwoStream(unittest.TestCase):
    def assert_is_physical(self, result):
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        *table, verdict = result.stdout.splitlines()[1:]
        self.assertAlmostEqual(float(re.match(r"growth rate (\S+),", verdict)[1]), 8**-0.5, 2)
        rows = [[float(word) for word in line.split()] for line in table]
        self.assertEqual(len(rows), 9)
        for _, field, kinetic, momentum in rows:
            self.assertAlmostEqual((field + kinetic) / rows[0][2], 1, delta=0.01)
            self.assertAlmostEqual(momentum, 0, 9)

    def test_the_beams_wind_round_each_other(self):
        with tempfile.TemporaryDirectory() as folder:
            picture = Path(folder, "phase space.svg")
            self.assert_is_physical(run("--picture", picture))
            beams = ElementTree.parse(picture).getroot()[-2:]
        for beam in beams:
            heights = [int(y) for y in re.findall(r" (\d+)h0", beam.get("d"))]
            self.assertEqual(len(heights), 512)
            self.assertTrue(min(heights) < 170 < max(heights), "some particles have turned round")

    def test_reproducible_runs_print_the_same_digits(self):
        first = run("--reproducible")
        self.assert_is_physical(first)
        self.assertEqual(first.stdout, run("--reproducible", OMP_NUM_THREADS="1").stdout)

    def test_bad_arguments_are_named_before_the_run(self):
        for *arguments, cause in [("--per-cell", "0", "from 1 to"), ("--per-cell", "2x", "not 2x"),
                                  ("--per-cell", "9999999999", "from 1 to"),
                                  ("--picture", "needs a value"), ("--fast", "unknown option"),
                                  ("--picture", "/dev/null/out.svg", "cannot write")]:
            result = run(*arguments)
            self.assertIn(cause, result.stderr)
            self.assertNotEqual(result.returncode, 0)
            self.assertEqual(result.stdout, "")


if __name__ == "__main__":
    unittest.main()
