"""For tests that run the command as its users would. Their arguments are
PAPIARY PROGRAMS MPIEXEC MPICXX CASES, where PROGRAMS is the folder of the programs that CMake has built."""

import pathlib
import shutil
import subprocess
import sys

from runs import LAUNCH, RunCase

PAPIARY, PROGRAMS, MPIEXEC, MPICXX, CASES = sys.argv[1:]
HERE = pathlib.Path(__file__).resolve().parent
CONDA = pathlib.Path.home() / ".cache/papiary"
INCLUDE = HERE.parent.parent / "include"
SERIAL, WITH_PAPI, WITH_MPI, ODD_JOBS, PROFILED = (
    f"{PROGRAMS}/{name}" for name in ("serial_program", "papi_program", "mpi_program", "odd_jobs", "profiled_job"))
RUN = [PAPIARY, "run", "--events", "page-faults", "--report", "r.json,stderr", "--"]
TWO_RANKS = [LAUNCH, MPIEXEC, "2"]
WHOLE = "(whole run)"


class Case(RunCase):
    def call(self, *command, status=0, stdin="", **variables):
        return self.finish(self.start(command, variables, stdin=subprocess.PIPE), status, stdin)

    def require(self, program):
        return shutil.which(program) or self.skipTest(f"no {program}")

    def script(self, text):
        path = self.folder / "script"
        path.write_text("#!/bin/sh\n" + text + "\n")
        path.chmod(0o755)
        return path

    def build(self, name, code, *options, compiler="cc", language="c"):
        """Compiles a program in C, or with a name that has ".so" a library."""
        kind = ["-shared", "-fPIC", "-Wl,-soname," + pathlib.Path(name).name] if ".so" in name else []
        self.call(self.require(compiler), "-D_GNU_SOURCE", "-I", INCLUDE, *kind, "-o", name, "-x" + language, "-",
                  "-xnone", *options, stdin=code)
        return self.folder / name

    def build_with_mpi(self, name, code, *options):
        return self.build(name, "#include <mpi.h>\n" + code, *options, compiler=MPICXX.replace("mpicxx", "mpicc"))

    def problems(self, name="r.json"):
        return " ".join(problem["message"] for problem in self.read(name)[1]["problems"])

    def calls(self, name="r.json"):
        return {path: region["calls"]["sum"] for path, region in self.read(name)[0].items()}

    def assert_one_report_of_the_job(self, done):
        self.assertEqual((done.stdout.count("sum 1"), done.stderr.count("Profile of")), (2, 1), done.stderr)
        self.assertEqual([name for name in self.files() if name.startswith("r.")], ["r.json"])
        regions, report = self.read()
        self.assertEqual(self.calls(), {WHOLE: 2, WHOLE + "/(starting MPI)": 2, WHOLE + "/MPI_Allreduce": 20,
                                        WHOLE + "/MPI_Sendrecv": 2})
        self.assertEqual([regions[f"{WHOLE}/{call}"]["bytes_sent"]["sum"] for call in ("MPI_Allreduce", "MPI_Sendrecv")],
                         [80, 1600])
        self.assertEqual(report["problems"], [])
        self.assertIn("mpi_share", report)
        self.assertEqual([regions[WHOLE + path]["kind"] for path in ("", "/(starting MPI)", "/MPI_Allreduce")],
                         ["root", "mpi_start", "mpi_call"])
