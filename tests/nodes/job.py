"""Usage: job.py MPIEXEC Job JOB             the program of job.cpp
       job.py MPIEXEC Command PAPIARY     the command
Runs three ranks on the simulated sensors, and reads what they report."""

import json
import os
import pathlib
import subprocess
import sys
import tempfile
import unittest

MPIEXEC, SUITE, PROGRAM = sys.argv[1:]
HERE = pathlib.Path(__file__).resolve().parent
ENERGY = "rapl:::PACKAGE_ENERGY:PACKAGE0"


def run_ranks(report_name, *rank):
    """What the ranks print, and their reports in the order of the files' names."""
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [HERE / "run", "sensors", HERE.parent / "support" / "launch", MPIEXEC, "3", *rank],
            env={**os.environ, "PAPI_EVENTS": "energy", "PAPIARY_REPORT": f"{folder}/{report_name}"},
            capture_output=True, text=True, timeout=60, check=False)
        if done.returncode == 77:
            print(done.stdout, flush=True)
            os._exit(77)
        assert done.returncode == 0, done.stderr
        files = sorted(pathlib.Path(folder).iterdir())
        return done.stdout, [json.loads(file.read_text()) for file in files]


class Job(unittest.TestCase):
    def run_job(self, *rank):
        """The ranks that count, the energy of each region, and the report."""
        output, [report] = run_ranks("r.json", *rank)
        column = [metric["name"] for metric in report["metrics"]].index(ENERGY)
        energy = {region["path"][-1]: region["statistics"][column] for region in report["regions"]}
        return sorted(output.splitlines()), energy, report

    def test_the_first_rank_counts_for_all(self):
        counting, energy, report = self.run_job(PROGRAM)
        self.assertEqual(counting, ["rank 0 counts"])
        self.assertEqual(energy["all"]["sum"], 10e9)
        self.assertIsNone(energy["others"])
        self.assertEqual(report["regions"][0]["path"], ["(outside regions)"])
        self.assertIn("One rank of each node counts", " ".join(report["notes"]))

    def test_a_rank_with_other_events_counts_its_own(self):
        script = f'[ "$OMPI_COMM_WORLD_RANK$PMI_RANK" != 2 ] || PAPI_EVENTS={ENERGY}; exec "$0"'
        counting, energy, _ = self.run_job("sh", "-c", script, PROGRAM)
        self.assertEqual(counting, ["rank 0 counts", "rank 2 counts"])
        self.assertIsNotNone(energy["others"])


class Command(unittest.TestCase):
    def test_the_first_rank_counts_for_all(self):
        _, reports = run_ranks("r-%r.json", PROGRAM, "run", "--", "true")
        counts = [ENERGY in [metric["name"] for metric in report["metrics"]] for report in reports]
        self.assertEqual(counts, [True, False, False])


unittest.main(argv=[sys.argv[0], SUITE])
