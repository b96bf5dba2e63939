"""For tests that run programs as a job script would, in a folder of their own."""

import json
import os
import pathlib
import subprocess
import sys
import tempfile
import time
import unittest

from machine import counts_page_faults

LAUNCH = pathlib.Path(__file__).parent / "launch"
FAULTS = "perf::PAGE-FAULTS"
OUTSIDE = "(outside regions)"


class RunCase(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name).resolve()

    def start(self, command, variables, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        process = subprocess.Popen(command, cwd=self.folder, env={**os.environ, **variables},
                                   text=True, **options)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0, stdin=None):
        """Waits for the process. A status of None stands for any failure."""
        stdout, stderr = process.communicate(stdin, timeout=60)
        if status is None:
            self.assertNotEqual(process.returncode, 0, stderr)
        else:
            self.assertEqual(process.returncode, status, stderr)
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def wait_for(self, *names):
        deadline = time.monotonic() + 30
        while not all((self.folder / name).exists() for name in names):
            self.assertLess(time.monotonic(), deadline, f"{names} did not come: {self.files()}")
            time.sleep(0.005)

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def read(self, name="r.json"):
        """The statistics by path and metric, and the whole report."""
        report = json.loads((self.folder / name).read_text())
        names = [metric["name"] for metric in report["metrics"]]
        return {"/".join(region["path"]): {**region, **dict(zip(names, region["statistics"]))}
                for region in report["regions"]}, report

    def need_counters(self):
        if not counts_page_faults():
            self.skipTest("perf_event is not allowed")

    def assert_faults(self, region, expected):
        self.need_counters()
        self.assertTrue(expected <= region[FAULTS]["sum"] < expected * 1.3, region[FAULTS])


def run_cases(cases):
    result = unittest.main(argv=[sys.argv[0], cases], exit=False).result
    if result.wasSuccessful() and result.skipped:
        print("SKIPPED:", result.skipped[0][1])
        sys.exit(77)
    sys.exit(not result.wasSuccessful())
