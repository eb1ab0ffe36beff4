# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Runs column_stats as a user does. Usage: column_stats_test.py PROGRAM"""

import math
import os
import random
import resource
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop(1)


def matrix(kind, rows, columns, entries):
    lines = [f"%%MatrixMarket matrix coordinate {kind}", f"{rows} {columns} {len(entries)}"]
    return "\n".join(lines + [" ".join(map(str, entry)) for entry in entries]) + "\n"


ONE_ENTRY = matrix("real general", 1, 1, [(1, 1, 2)])
ONE_CSV = "column,sum,min,max,max_row\n1,2,2,2,1\n"


def random_entries():
    draw = random.Random(1)
    return [(draw.randint(1, 500), min(draw.randint(1, 60), 40),
             draw.uniform(-1, 1) * 10.0 ** draw.randint(-3, 3)) for _ in range(20000)]


class ColumnStats(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.input, self.output = Path(folder.name, "in.mtx"), Path(folder.name, "out.csv")

    def run_on(self, text, *options, stdout=subprocess.PIPE, **settings):
        self.input.write_text(text)
        return subprocess.run([PROGRAM, self.input, "--csv", self.output, *options], text=True,
                              stdout=stdout, stderr=subprocess.PIPE, timeout=100, **settings)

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
            (matrix("integer general", 1, 1, [(1, 1, 2**53 + 1)]), [], "a double holds exactly"),
            (matrix("integer general", 1, 1, [(1, 1, 2**24 + 1)]), ["--single"], "not fit a float"),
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

    def test_large_integers_that_fit(self):
        for field, value, options in [("integer", 2**24 + 1, []), ("integer", 2**30, ["--single"]),
                                      ("unsigned-integer", 2**63, [])]:
            line = self.csv_of(matrix(f"{field} general", 1, 1, [(1, 1, value)]), *options)[1]
            self.assertEqual(float(line.split(",")[1]), value)

    def assert_failed_and_kept(self, result, cause):
        self.assertEqual(result.returncode, 1)
        self.assertIn(cause, result.stderr)
        self.assertEqual(self.output.read_text(), "earlier")
        self.assertEqual(sorted(self.output.parent.iterdir()), [self.input, self.output])

    def test_a_csv_that_fails_midway_leaves_the_earlier_one(self):
        self.output.write_text("earlier")
        result = self.run_on(matrix("real general", 1, 10000, []), preexec_fn=lambda:
                             resource.setrlimit(resource.RLIMIT_FSIZE, (65536, 65536)))
        self.assert_failed_and_kept(result, "out.csv: cannot write: File too large")

    def test_a_failed_summary_leaves_the_earlier_csv(self):
        self.output.write_text("earlier")
        reader, writer = os.pipe()
        os.close(reader)
        with open("/dev/full", "w") as full, open(writer, "w") as broken:
            for stdout, options in (full, []), (full, ["--help"]), (broken, []):
                self.assert_failed_and_kept(self.run_on(ONE_ENTRY, *options, stdout=stdout),
                                            "standard output: cannot write")

    @unittest.skipIf(os.geteuid() == 0, "root may write to any file")
    def test_a_read_only_csv_is_not_replaced(self):
        self.output.write_text("earlier")
        self.output.chmod(0o444)
        self.assert_failed_and_kept(self.run_on(ONE_ENTRY), "Permission denied")

    def test_a_csv_keeps_its_link_and_permissions(self):
        linked = self.output.with_name("linked.csv")
        self.output.symlink_to(linked.name)
        for umask in 0o027, 0o000:  # The first run creates the file, and the second replaces it.
            self.assertEqual(self.run_on(ONE_ENTRY, umask=umask).returncode, 0)
            self.assertTrue(self.output.is_symlink())
            self.assertEqual((linked.read_text(), linked.stat().st_mode & 0o777), (ONE_CSV, 0o640))
            linked.write_text("earlier")

    def test_a_csv_goes_to_devices_and_open_files(self):
        piped = self.run_on(ONE_ENTRY, "--csv", "/dev/stdout")
        self.assertRegex(piped.stdout, f"^{ONE_CSV}matrix")
        self.output.write_text("earlier\n")
        with self.output.open("a") as log:
            self.run_on(ONE_ENTRY, "--csv", "/dev/stdout", stdout=log)
        self.assertRegex(self.output.read_text(), f"^earlier\n{ONE_CSV}matrix")
        with tempfile.TemporaryFile("w+") as held:
            self.run_on(ONE_ENTRY, "--csv", f"/dev/fd/{held.fileno()}", pass_fds=[held.fileno()])
            self.assertEqual(held.read(), ONE_CSV)
        self.assertIn("/dev/full: cannot write", self.run_on(ONE_ENTRY, "--csv=/dev/full").stderr)

    def test_summary_of_a_generated_matrix(self):
        result = subprocess.run([PROGRAM], capture_output=True, text=True, timeout=100)
        self.assertRegex(result.stdout, r"(?s)entries.*sum.*min.*max.*back end.*Kokkos alone")
        self.assertRegex(result.stdout, r"ms with .*: (they are level|\w+ is [1-9][\d.]+ times as)")


if __name__ == "__main__":
    unittest.main()
