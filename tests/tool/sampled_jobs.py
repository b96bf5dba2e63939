"""The hot functions of a job, and the callers of its MPI calls. See command_case.py for the arguments."""

import pathlib
import re
import signal

from command_case import CASES, MPICXX, PAPIARY, TWO_RANKS, WHOLE
from runs import run_cases
from sampled_case import OPTIMISED, SAMPLE, SampledCase

SPINNING = {"OMPI_MCA_mpi_yield_when_idle": "0", "MPIR_CVAR_POLLS_BEFORE_YIELD": "0"}
YIELDING = {"OMPI_MCA_mpi_yield_when_idle": "1", "MPIR_CVAR_POLLS_BEFORE_YIELD": "1"}


class HotRanks(SampledCase):
    UNEVEN = """OWN void prepare(void) { BURN(0.15); }
        OWN void MPI_like_transport(void) { BURN(0.4); }
        OWN void chemistry(void) { BURN(0.4); }
        int main(int count, char** words) {
          int rank;
          prepare();
          MPI_Init(0, 0);
          MPI_Comm_rank(MPI_COMM_WORLD, &rank);
          MPI_like_transport();
          if (rank == 1) chemistry();
          MPI_Barrier(MPI_COMM_WORLD);
          if (count > 1) fclose(fopen(rank == 0 ? "ready0" : "ready1", "w")), pause();
          MPI_Finalize();
        }"""

    def assert_chemistry_is_on_rank_1(self, table):
        chemistry = self.functions()["chemistry"]["time"]
        self.assertEqual((chemistry["max_at"], chemistry["min"], chemistry["imbalance"]), (1, 0, 2))
        self.assert_seconds(chemistry["max"], 0.4, delta=0.05)
        self.assert_seconds(self.own()["MPI_like_transport"], 0.8, delta=0.1)
        self.assert_seconds(self.own()["prepare"], 0.25, delta=0.1)
        self.assertRegex(table, r"\nchemistry +\d+% +rank 1, 2.0 times the mean")
        table = self.call(PAPIARY, "show", "--details", "r.json").stdout
        self.assertRegex(table, r"\nchemistry +\d+% +~\d+ ms +~\d+ ms +1 +2.0 ")
        self.assertRegex(table, r"\nMPI_like_transport +\d+% +~\d+ ms +~\d+ ms +[01] +~")

    def test_the_function_of_one_rank_has_the_imbalance(self):
        program = self.build_with_mpi("program", self.UNEVEN)
        for command in [[*TWO_RANKS, *SAMPLE], [*SAMPLE, *TWO_RANKS]]:
            self.assert_chemistry_is_on_rank_1(self.call(*command, program).stderr)

    def test_a_killed_job_has_its_functions(self):
        launcher = self.start([*TWO_RANKS, *SAMPLE, self.build_with_mpi("program", self.UNEVEN), "hang"], {})
        self.wait_for("ready0", "ready1")
        launcher.send_signal(signal.SIGTERM)
        launcher.communicate(timeout=60)
        partials = [name for name in self.files() if ".partial-" in name]
        self.assert_chemistry_is_on_rank_1(self.call(PAPIARY, "merge", *partials, "--output", "r.json").stdout)


class CallSites(SampledCase):
    def test_a_wait_is_divided_among_its_two_callers(self):
        code = """static int rank, goes_on = 1;
            #define WAIT(us) if (rank == 1) usleep(us); MPI_Allreduce(MPI_IN_PLACE, &goes_on, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD)
            OWN void mostly(void) { WAIT(60000); }
            OWN void seldom(void) { WAIT(20000); }
            int main(void) {
              MPI_Init(0, 0);
              MPI_Comm_rank(MPI_COMM_WORLD, &rank);
              while (goes_on) goes_on = CPU < SECONDS, mostly(), seldom();
              MPI_Finalize();
            }"""
        for way, seconds in [(SPINNING, 1), (YIELDING, 4)]:
            program = self.build_with_mpi("program", code, "-g", f"-DSECONDS={seconds}")
            table = self.call(*TWO_RANKS, *SAMPLE, program, **way).stderr
            sites = {path[1:]: row["call_time"] for path, row in self.rows("call_sites").items() if path[0] == "MPI_Allreduce"}
            recorded = self.read()[0][WHOLE + "/MPI_Allreduce"]["time"]
            self.assertAlmostEqual(sites[()]["sum"], recorded["sum"], places=6)
            for caller, share in [("mostly", 0.75), ("seldom", 0.25)]:
                self.assertAlmostEqual(sites[caller,]["sum"] / recorded["sum"], share, delta=0.1)
            self.assertRegex(table, r"\nMPI_Allreduce +mostly ")
            table = self.call(PAPIARY, "show", "--details", "r.json").stdout
            self.assertRegex(table, r"\nMPI_Allreduce .*\n  mostly +\d\d% .* program.c:4\n  seldom +\d\d% .* program.c:5\n")
            self.assertLess(sum(self.own().values()), 0.08 * seconds, "MPI's code is not hot code")

    def test_each_fortran_binding_has_its_caller(self):
        self.require("gfortran")
        compiler = self.require(MPICXX.replace("mpicxx", "mpif90"))
        for binding in ["include 'mpif.h'", "use mpi", "use mpi_f08"]:
            (self.folder / "program.f90").write_text(f"""module halo
                contains
                subroutine exchange
                  {binding}
                  call MPI_Init(i)
                  call MPI_Comm_rank(MPI_COMM_WORLD, me, i)
                  do j = 1, 8
                    if (me == 1) call execute_command_line('sleep 0.05')
                    call MPI_Barrier(MPI_COMM_WORLD, i)
                  end do
                  call MPI_Finalize(i)
                end subroutine
                end module
                use halo
                call exchange
                end""")
            self.call(compiler, *OPTIMISED, "-fno-inline", "program.f90", "-o", "program")
            table = self.call(*TWO_RANKS, *SAMPLE, "./program", **SPINNING).stderr
            callers = {path[1:]: row["samples"]["sum"] for path, row in self.rows("call_sites").items()
                       if path[0] == "MPI_Barrier" and row["samples"]}
            self.assertGreater(callers.get(("halo::exchange",), 0), 0.9 * callers.get((), 0), f"{binding}\n{table}")


class Lammps(SampledCase):
    def test_the_pair_function_has_the_share_that_lammps_gives_it(self):
        melt = pathlib.Path("/usr/share/lammps/examples/melt/in.melt").read_text()
        # LAMMPS's shares are of its loop, and of 250 steps a tenth would be the start.
        (self.folder / "in.melt").write_text(re.sub(r"(?m)^run\s+250", "run 4000", melt))
        for launcher in [[], TWO_RANKS]:
            done = self.call(*launcher, *SAMPLE, "lmp", "-in", "in.melt", "-log", "none", **SPINNING)
            own = float(re.search(r"(?m)^Pair .*\| *([\d.]+)$", done.stdout)[1])
            sampled = 100 * self.own()["LAMMPS_NS::PairLJCut::compute"] / self.of_run("cpu_time")
            print(f"Pair: {own}% by LAMMPS, {sampled:.1f}% by papiary")
            self.assertAlmostEqual(sampled, own, delta=5)
            self.assertRegex(done.stderr, r"\nPairLJCut::compute +\d\d%")
            self.assertIn(("LAMMPS_NS::Verlet::run", "LAMMPS_NS::PairLJCut::compute"),
                          [path[-2:] for path in self.rows("stacks")])
        self.assertRegex(done.stderr, r"\nMPI_(Send|Wait) +CommBrick::")
        self.assertLessEqual(max(map(len, done.stderr.splitlines())), 100)
        self.assertLessEqual(done.stderr.count("\n"), 42)


run_cases(CASES)
