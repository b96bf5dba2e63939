"""The manual's pages on the command start with examples that work. See command_case.py for the arguments."""

import os
import pathlib
import re

from command_case import CASES, HERE, MPIEXEC, PAPIARY, Case
from runs import LAUNCH, run_cases


class Examples(Case):
    def run_first_example(self, page):
        """With `papiary` on the path, an MPI program as ./app, and an mpiexec that stays on this machine."""
        example = re.search(r"(?s)```sh\n(.*?)```", (HERE / "../../docs" / page).read_text())[1]
        self.build_with_mpi("app", "int main() { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); MPI_Finalize(); }")
        script = f'mpiexec() {{ shift; "{LAUNCH}" "{MPIEXEC}" "$@"; }}\n{example}'
        return self.call("bash", "-ec", script, PATH=f"{pathlib.Path(PAPIARY).parent}:{os.environ['PATH']}").stdout

    def test_the_command(self):
        self.assertIn("Profile of 2 ranks", self.run_first_example("command.md"))
        self.assertEqual(self.files(), ["app", "run.html", "run.json"])

    def test_environment_variables(self):
        self.assertIn("Profile of 2 ranks", self.run_first_example("environment.md"))
        self.assertEqual(self.read(self.files()[1])[1]["labels"], {"size": "512"})

    def test_reading_reports(self):
        self.assertIn("MPI efficiency", self.run_first_example("reading-reports.md"))

    def test_comparing_runs(self):
        self.assertIn("worth its cores", self.run_first_example("comparing.md"))
        self.assertIn("scaling.html", self.files())

    def test_report_formats(self):
        self.run_first_example("formats.md")
        self.assertIn("(whole run)", (self.folder / "profile.csv").read_text())

    def test_troubleshooting(self):
        self.assertRegex(self.run_first_example("troubleshooting.md"), "(?m)^Built for (Open MPI|MPICH)[^,]*[0-9]")


run_cases(CASES)
