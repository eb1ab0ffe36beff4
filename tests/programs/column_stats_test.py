# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Runs column_stats as a user does. Usage: column_stats_test.py PROGRAM"""

import math
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop(1)


def matrix(kind, rows, columns, entries):
    lines = [f"%%MatrixMarket matrix coordinate {kind}", f"{rows} {columns} {len(entries)}"]
    return "\n".join(lines + [" ".join(map(str, entry)) for entry in entries]) + "\n"


def random_entries():
    draw = random.Random(1)
    return [(draw.randint(1, 500), min(draw.randint(1, 60), 40),
             draw.uniform(-1, 1) * 10.0 ** draw.randint(-3, 3)) for _ in range(20000)]


class ColumnStats(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.input, self.output = Path(folder.name, "in.mtx"), Path(folder.name, "out.csv")

    def run_on(self, text, *options):
        self.input.write_text(text)
        return subprocess.run([PROGRAM, self.input, "--csv", self.output, *options],
                              capture_output=True, text=True, timeout=100)

    def csv_of(self, text, *options):
        result = self.run_on(text, *options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return self.output.read_text().splitlines()

    def test_empty_columns_ties_nan_and_zeros(self):
        entries = [(3, 1, 0.1), (2, 1, 0.1), (1, 1, -2), (1, 3, 5), (2, 3, "nan"), (3, 3, 1),
                   (1, 4, -0.0), (2, 4, 0.0), (2, 5, "-inf")]
        self.assertEqual(self.csv_of(matrix("real general", 3, 5, entries), "--reproducible"),
                         ["column,sum,min,max,max_row", "1,-1.8,-2,0.1,2", "2,0,inf,-inf,0",
                          "3,nan,1,5,1", "4,0,-0,0,2", "5,-inf,-inf,-inf,2"])

    def test_complex_in_both_precisions(self):
        text = matrix("complex hermitian", 2, 2, [(1, 1, 1, 0), (2, 1, 0.5, 2)])
        for options in [], ["--single"], ["--single", "--reproducible"]:
            self.assertEqual(self.csv_of(text, *options),
                             ["column,sum_re,sum_im", "1,1.5,2", "2,0.5,-2"])

    def test_every_digit_against_exact_sums(self):
        entries = random_entries()
        lines = self.csv_of(matrix("real general", 500, 40, entries))[1:]
        self.assertEqual(len(lines), 40)
        for column, total, low, high, row in (map(float, line.split(",")) for line in lines):
            found = [(value, -r) for r, c, value in entries if c == column]
            values = [value for value, _ in found]
            self.assertEqual((low, (high, -row)), (min(values), max(found)))
            bound = len(values) * sys.float_info.epsilon * math.fsum(map(abs, values))
            self.assertLessEqual(abs(total - math.fsum(values)), bound)

    def test_shuffled_copies_give_one_reproducible_file(self):
        entries = random_entries()
        for options in ["--reproducible"], ["--reproducible", "--single"]:
            first = self.csv_of(matrix("real general", 500, 40, entries), *options)
            random.Random(2).shuffle(entries)
            self.assertEqual(self.csv_of(matrix("real general", 500, 40, entries), *options), first)

    def test_a_matrix_without_entries(self):
        self.assertEqual(self.csv_of(matrix("pattern general", 0, 0, [])),
                         ["column,sum,min,max,max_row"])

    def test_bad_input_names_its_cause_and_writes_nothing(self):
        good = matrix("real general", 2, 2, [(1, 1, 1e300), (2, 2, 1)])
        for text, options, cause in [
            (good.rsplit("2 2 1", 1)[0], [], "in.mtx:3"),
            (good.replace("2 2 1\n", "2 3 1\n"), [], "in.mtx:4"),
            (good.replace("2 2 2", "2 99999999999 2"), [], "in.mtx:2"),
            (good, ["--single"], "does not fit a float"),
            (good, ["--singel"], "unknown option --singel"),
            (good, ["--csv", self.input], "would overwrite"),
            (good, ["--csv", self.output / "no.csv"], "cannot write"),
        ]:
            with self.subTest(cause=cause):
                result = self.run_on(text, *options)
                self.assertGreater(result.returncode, 0)
                self.assertIn(cause, result.stderr)
                self.assertFalse(self.output.exists())
                self.assertEqual(self.input.read_text(), text)

    def test_summary_of_a_generated_matrix(self):
        result = subprocess.run([PROGRAM], capture_output=True, text=True, timeout=100)
        self.assertRegex(result.stdout, r"(?s)entries.*sum.*min.*max.*back end.*Kokkos::atomic_")


if __name__ == "__main__":
    unittest.main()
