"""Usage: job.py MPIEXEC JOB
Runs job.cpp on the simulated sensors, and reads what it reports."""

import json
import os
import pathlib
import subprocess
import sys
import tempfile
import unittest

MPIEXEC, JOB = sys.argv[1:]
HERE = pathlib.Path(__file__).resolve().parent
ENERGY = "rapl:::PACKAGE_ENERGY:PACKAGE0"


class Job(unittest.TestCase):
    def run_job(self, *rank):
        """The ranks that count, the energy of each region, and the report."""
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder) / "r.json"
            done = subprocess.run(
                [HERE / "run", "sensors", HERE.parent / "support" / "launch", MPIEXEC, "3", *rank],
                env={**os.environ, "PAPI_EVENTS": "energy", "PAPIARY_REPORT": str(path)},
                capture_output=True, text=True, timeout=60, check=False)
            if done.returncode == 77:
                print(done.stdout, flush=True)
                os._exit(77)
            self.assertEqual(done.returncode, 0, done.stderr)
            report = json.loads(path.read_text())
        column = [metric["name"] for metric in report["metrics"]].index(ENERGY)
        energy = {region["path"][-1]: region["statistics"][column] for region in report["regions"]}
        return sorted(done.stdout.splitlines()), energy, report

    def test_the_first_rank_counts_for_all(self):
        counting, energy, report = self.run_job(JOB)
        self.assertEqual(counting, ["rank 0 counts"])
        self.assertEqual(energy["all"]["sum"], 10e9)
        self.assertIsNone(energy["others"])
        self.assertEqual(report["regions"][0]["path"], ["(outside regions)"])
        self.assertIn("One rank of each node counts", " ".join(report["notes"]))

    def test_a_rank_with_other_events_counts_its_own(self):
        script = f'[ "$OMPI_COMM_WORLD_RANK$PMI_RANK" != 2 ] || PAPI_EVENTS={ENERGY}; exec "$0"'
        counting, energy, _ = self.run_job("sh", "-c", script, JOB)
        self.assertEqual(counting, ["rank 0 counts", "rank 2 counts"])
        self.assertIsNotNone(energy["others"])


unittest.main(argv=sys.argv[:1])
