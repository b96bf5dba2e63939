"""Usage: gate.py PAPIARY
Runs `papiary compare` on made-up reports of two ranks, as a CI job would."""

import json
import pathlib
import subprocess
import sys
import tempfile
import unittest

PROGRAM = sys.argv.pop()


def over_ranks(*values):
    return dict(sum=sum(values), min=min(values), max=max(values), max_at=values.index(max(values)),
                contributors=len(values))


def region(name, seconds=(1, 1), instructions=100, cycles=100, longest=0.5):
    statistics = [(1, 1), seconds, (instructions,) * 2, (cycles,) * 2]
    return dict(path=[name], open=False, statistics=[over_ranks(*values) for values in statistics],
                longest_visit=over_ranks(longest, longest))


def report(regions):
    metrics = [dict(name=name, units="s" if name == "time" else "", scope="thread", instant=False, domain=None,
                    multiplexed=False, overhead=None, overhead_subtracted=False)
               for name in ("calls", "time", "PAPI_TOT_INS", "PAPI_TOT_CYC")]
    return dict(format="papiary", version=1, over="ranks", participants=2, metrics=metrics, regions=regions,
                problems=[], notes=[])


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


unittest.main()
