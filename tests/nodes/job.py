"""Usage: job.py JOB MPIEXEC Job             the program of job.cpp
       job.py PAPIARY MPIEXEC Command     the command
Runs three ranks on the simulated sensors, and reads what they report."""

import pathlib
import sys

from runs import LAUNCH, RunCase, run_cases

PROGRAM, MPIEXEC, CASES = sys.argv[1:]
RUN = pathlib.Path(__file__).resolve().parent / "run"
ENERGY = "rapl:::PACKAGE_ENERGY:PACKAGE0"


class Case(RunCase):
    def run_ranks(self, report, *rank):
        process = self.start([RUN, "sensors", LAUNCH, MPIEXEC, "3", *rank],
                             {"PAPI_EVENTS": "energy", "PAPIARY_REPORT": report})
        if process.wait(timeout=60) == 77:
            self.skipTest(process.stdout.read().removeprefix("SKIPPED: ").strip())
        return self.finish(process)


class Job(Case):
    def run_job(self, *rank):
        """The ranks that count, the energy of each region, and the report."""
        done = self.run_ranks("r.json", *rank)
        self.assertEqual(self.files(), ["r.json"])
        regions, report = self.read()
        energy = {region["path"][-1]: region[ENERGY] for region in regions.values()}
        return sorted(done.stdout.splitlines()), energy, report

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


class Command(Case):
    def test_the_first_rank_counts_for_all(self):
        self.run_ranks("r-%r.json", PROGRAM, "run", "--", "true")
        reports = [self.read(name)[1] for name in self.files()]
        counts = [ENERGY in [metric["name"] for metric in report["metrics"]] for report in reports]
        self.assertEqual(counts, [True, False, False])


run_cases(CASES)
