"""Usage: gate.py PAPIARY
Runs `papiary compare` on made-up reports of two ranks, as a CI job would."""

import json
import pathlib
import random
import subprocess
import sys
import tempfile
import unittest

from made_up import region, report

PROGRAM = sys.argv.pop()


class Gate(unittest.TestCase):
    def regressions(self, before, after, metric="time"):
        with tempfile.TemporaryDirectory() as folder:
            files = [pathlib.Path(folder, name) for name in ("before.json", "after.json")]
            for file, regions in zip(files, (before, after)):
                file.write_text(json.dumps(report(regions)))
            done = subprocess.run([PROGRAM, "compare", *files, "--metric", metric], capture_output=True,
                                  text=True, check=False)
        found = done.stdout.replace("\n", "").split("Regression: ")[1:]
        self.assertEqual(done.returncode, 1 if found else 0, done.stderr)
        return found

    def test_a_slow_rank_is_named_though_the_mean_is_the_same(self):
        uneven = [region("a", (0.1, 1.9))]
        self.assertEqual(self.regressions([region("a")], uneven),
                         ["time of a grew by 90.0% on rank 1, which has most"])
        self.assertEqual(self.regressions(uneven, [region("a")]), [])

    def test_a_slow_rank_in_a_tiny_region_is_ignored(self):
        self.assertEqual(self.regressions([region("a"), region("b", (0.002, 0.002))],
                                          [region("a"), region("b", (0.001, 0.003))]), [])

    def test_new_work_at_the_top_fails_and_a_new_name_does_not(self):
        self.assertEqual(self.regressions([region("a")], [region("a"), region("b")]), ["time of b is new"])
        self.assertEqual(self.regressions([region("a"), region("b")], [region("a"), region("c")]), [])

    def test_ipc_may_double_and_not_halve(self):
        self.assertEqual(self.regressions([region("a")], [region("a", cycles=200)], "ipc"),
                         ["IPC of a fell by 50.0%"])
        self.assertEqual(self.regressions([region("a")], [region("a", cycles=50)], "IPC"), [])

    def test_the_longest_visit_can_be_the_metric(self):
        self.assertEqual(self.regressions([region("a")], [region("a", longest=0.75)], "longest_visit"),
                         ["longest_visit of a grew by 50.0%"])
        self.assertEqual(self.regressions([region("a")], [region("a")], "longest_visit"), [])

    def test_growth_from_zero_is_new(self):
        self.assertEqual(self.regressions([region("a", instructions=0)], [region("a")], "PAPI_TOT_INS"),
                         ["PAPI_TOT_INS of a is new"])


class SeveralRuns(unittest.TestCase):
    def compare(self, before, after):
        """Each side has a list of regions for each run."""
        with tempfile.TemporaryDirectory() as folder:
            command = [PROGRAM, "compare"]
            for side, runs in [("before", before), ("after", after)]:
                command.append("--" + side)
                for number, regions in enumerate(runs):
                    command.append(pathlib.Path(folder, f"{side}{number}.json"))
                    command[-1].write_text(json.dumps(report(regions)))
            return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_noise_of_2_percent_passes_and_a_real_10_percent_fails(self):
        noise = random.Random(1)

        def five_runs(factor):
            return [[region(name, [scale * noise.gauss(1, 0.02) for _ in range(2)])
                     for name, scale in [("a", 1), ("b", factor), ("c", 3)]] for _ in range(5)]

        for _ in range(20):
            same = self.compare(five_runs(1), five_runs(1))
            self.assertEqual(same.returncode, 0, same.stdout + same.stderr)
            slower = self.compare(five_runs(1), five_runs(1.1))
            self.assertEqual(slower.returncode, 1, slower.stdout + slower.stderr)
            self.assertEqual({line.split()[3] for line in slower.stdout.splitlines() if "Regression" in line}, {"b"})

    def test_the_spread_is_shown_and_a_change_within_it_passes(self):
        def runs(*seconds):
            return [[region("a", (each, each))] for each in seconds]

        done = self.compare(runs(1, 1.1, 1.5), runs(1.3, 1.4, 1.6))
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stdout, r"\na +1.00 s +1.10 s +1.50 s +1.30 s +1.40 s +1.60 s +\+27.3%")
        self.assertEqual(self.compare(runs(1, 1.1, 1.2), runs(1.3, 1.4, 1.6)).returncode, 1)


unittest.main()
