"""The verdict on real jobs whose losses are known. See command_case.py for the arguments.

On a busy machine any job also waits for a CPU. So a test allows that finding too, and no other."""

import fcntl
import os
import re
import statistics
import subprocess

from command_case import CASES, HERE, INCLUDE, MPICXX, MPIEXEC, PAPIARY, PROFILED, TWO_RANKS, WHOLE, Case
from runs import LAUNCH, run_cases

RUN = [PAPIARY, "run", "--report", "r.json,r.html,stderr"]
CPUS = sorted(os.sched_getaffinity(0))
ON_ONE_CORE = ["taskset", "-c", str(CPUS[0])]
SPINNING = {"OMPI_MCA_mpi_yield_when_idle": "0"}
WAITING = "Waiting for a CPU costs"


class VerdictCase(Case):
    def program(self):
        if not (self.folder / "losses").exists():
            self.call(self.require(MPICXX.replace("mpicxx", "mpicc")), "-O2", "-fopenmp", "-fno-ipa-icf",
                      "-fno-optimize-sibling-calls", "-I", INCLUDE, "-o", "losses", HERE / "losses.c")
        return "./losses"

    def job(self, ranks, *scenario, wrapper=(), **variables):
        return self.take(self.call(LAUNCH, MPIEXEC, str(ranks), *wrapper, *RUN, self.program(), *scenario, **variables))

    def take(self, done):
        """Checks the first screen, and keeps its paragraphs with each on one line."""
        self.table = done.stderr[done.stderr.index("Profile of"):]
        self.assertLessEqual(max(map(len, self.table.splitlines())), 100, self.table)
        self.assertLessEqual(self.table.count("\n"), 42, self.table)
        self.text = re.sub(r"\n {2,3}(?=\S)", " ", self.table)
        self.findings = re.findall(r"(?m)^\d\. (.*)", self.text)
        self.report = self.read()[1]
        return done

    def assert_losses(self, *patterns):
        own = [finding for finding in self.findings if not finding.startswith(WAITING)]
        self.assertEqual(len(own), len(patterns), self.table)
        for finding, pattern in zip(own, patterns):
            self.assertRegex(finding, pattern)
            self.assertRegex(finding, r"[Tt]ry ")

    def mean(self, statistic):
        return self.report[statistic]["mean"]

    def percent(self, pattern):
        self.assertRegex(self.text, pattern + r" +\d+%")
        return int(re.search(pattern + r" +(\d+)%", self.text)[1])


class Cores(VerdictCase):
    def test_two_ranks_on_one_core_wait_for_it(self):
        for way in [{}, SPINNING]:
            self.job(2, "balanced", wrapper=ON_ONE_CORE, **way)
            self.assertRegex(self.findings[0], rf"{WAITING} .* Ranks 0-1 had 2 threads on 1 core \(CPU {CPUS[0]}\)"
                                               r"\. The times in MPI are inflated")
            self.assertGreaterEqual(self.percent("waiting for a CPU"), 45)
            self.assertGreater(self.mean("running_time"), 0.95)
            self.assert_losses()

    def test_ranks_that_share_their_cores_with_other_work_wait_for_them(self):
        if len(CPUS) < 2:
            self.skipTest("fewer than 2 CPUs")
        for cpu in CPUS[:2]:
            other = subprocess.Popen(["taskset", "-c", str(cpu), "sh", "-c", "while :; do :; done"])
            self.addCleanup(other.wait)
            self.addCleanup(other.kill)
        bind = self.script(f'exec taskset -c $((${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}} ? {CPUS[1]} : {CPUS[0]})) "$@"')
        self.job(2, "balanced", wrapper=[bind])
        self.assertRegex(self.findings[0], WAITING + r" .* 1 thread on 1 core .* other work")
        self.assert_losses()
        self.assertEqual([(rank["rank"], rank["cpus"], rank["threads"]) for rank in self.report["bindings"]],
                         [(0, str(CPUS[0]), 1), (1, str(CPUS[1]), 1)])
        self.assertEqual([node["count"] for node in self.report["nodes"]], [2])

    def test_profile_job_measures_the_wait_too(self):
        self.take(self.call(*TWO_RANKS, *ON_ONE_CORE, PROFILED, PAPIARY_REPORT="r.json,stderr", OMP_PROC_BIND="false"))
        self.assertEqual(self.report["cpu_wait_time"]["contributors"], 2)
        self.assertIn("2 ranks of 1 thread on 1 core", self.table)
        self.assertIn("OMP_PROC_BIND=false", self.report["facts"]["openmp"])


class Ranks(VerdictCase):
    def test_a_balanced_job_with_noise_has_no_loss_and_one_thread(self):
        self.job(2, "balanced")
        self.assert_losses()
        self.assertIn("2 ranks of 1 thread on", self.table)
        if self.findings:
            self.assertGreater(self.report["cpu_wait_time"]["max"], 0.05 * self.mean("run_time"))
        else:
            self.assertRegex(self.text, "No large loss to waiting for a CPU, files, imbalance or communication between")
            self.assertNotIn("idle threads", self.text)
        details = self.call(PAPIARY, "show", "--details", "r.json").stdout
        self.assertIn("(starting MPI)", details)
        page = re.sub(r"(?s)<style>.*</style>", "", (self.folder / "r.html").read_text())
        for view in [self.table, details, page]:
            self.assertNotRegex(view, "(?i)region|visit")

    def test_start_up_is_no_useful_time(self):
        self.job(4, "one_works")
        self.assertAlmostEqual(self.percent("load balance"), 27, delta=4)
        self.assertRegex(self.text, r"Imbalance costs .* Rank 0 works for .* wait in MPI_Barrier")

    def test_a_rank_that_is_late_for_mpi_init_is_named(self):
        self.need_counters()
        self.job(2, "late_start")
        self.assert_losses(r"Start-up costs [6-9]\d% .* Rank 1 is late: ")
        if self.report["time_before_mpi"]["max"] < 3:  # Or else most of that time was spent waiting for a CPU.
            self.assertIn("Until then it is in read_mesh.", self.text)
        self.assertGreater(self.report["start_up_time"]["min"], 1.4)

    def test_an_idle_master_has_no_work(self):
        self.job(4, "idle_master")
        self.assert_losses(r"Imbalance costs .* Rank 0 has no work")

    def test_ranks_in_two_regions_differ_by_what_those_differ(self):
        self.job(2, "two_regions")
        self.assertAlmostEqual(self.percent("load balance"), 87.5, delta=3)
        self.assert_losses(r"Imbalance costs (9|1[0-4])% .* Rank 1 works for 1\.[23]\d s .* in air\b")


class Threads(VerdictCase):
    def setUp(self):
        super().setUp()
        self.need_counters()

    def test_one_of_two_threads_has_ten_times_the_work(self):
        for policy in ["active", "passive"]:
            self.job(2, "threads", "0.1", OMP_WAIT_POLICY=policy)
            self.assertIn("2 ranks of 2 threads", self.table)
            self.assertAlmostEqual(self.percent("Thread efficiency"), 55, delta=5)
            self.assert_losses(r"Idle threads cost .* One has more of refine ")
            self.assertIn("OMP_WAIT_POLICY=" + policy, self.report["facts"]["openmp"])

    def test_a_thread_that_never_gets_work_counts(self):
        self.job(1, "threads", "0", OMP_WAIT_POLICY="passive")
        self.assertAlmostEqual(self.percent("Thread efficiency"), 50, delta=4)

    def test_work_outside_parallel_regions_is_named(self):
        self.job(1, "serial_part")
        self.assert_losses(r"Idle threads cost .* outside parallel regions, most in read_mesh\.")

    def test_threads_that_end_before_they_are_seen_leave_the_wait_for_a_cpu_unknown(self):
        self.job(1, "short_threads")
        self.assertEqual(self.findings, [])
        self.assertRegex(self.text, "Not measured: waiting for a CPU")

    def test_without_samples_a_team_is_seen_and_not_judged(self):
        self.job(1, "threads", "0.1", OMP_WAIT_POLICY="passive", PAPIARY_SAMPLE="off")
        self.assertRegex(self.text, "(?s)1 rank of 2 threads .*Not measured: idle threads")

    def test_more_spinning_threads_than_cores_are_too_many(self):
        if len(CPUS) < 2:
            self.skipTest("fewer than 2 CPUs")
        self.job(2, "spinning", wrapper=["taskset", "-c", f"{CPUS[0]},{CPUS[1]}"], OMP_NUM_THREADS="2",
                 OMP_WAIT_POLICY="active")
        self.assertRegex(self.findings[0], WAITING + " .* 4 threads on 2 cores .* threads spin .* too many")
        self.assertNotIn("MPI_Sendrecv", "".join(self.findings))


class Files(VerdictCase):
    def assert_files(self, scenario, part, place, ranks=2, wrapper=()):
        written = sum(map(int, self.job(ranks, scenario, wrapper=wrapper).stdout.split()))
        self.assertAlmostEqual(self.report["bytes_written"]["sum"], written, delta=100_000)
        self.assertGreater(self.mean(part) + self.mean("cpu_wait_time"), 0.75 * self.mean("time_after_start_up"))
        self.assert_losses(r"Files cost .* [\d.]+ [MG]B written .*" + place)

    def test_write_and_fsync_are_files(self):
        self.assert_files("files", "file_time", "")
        if "longest wait" in self.text:  # No look finds a very short wait, and in memory there is none.
            self.assertRegex(self.text, r"longest wait is( in save_block,)? for \S+/out[01].dat")

    def test_a_long_wait_names_its_file_and_function(self):
        self.need_counters()
        with open(self.folder / "locked", "w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            self.job(1, "locked_file")
        self.assert_losses(r"Files cost .* longest wait is in locked_file, for \S+/locked\.")

    def test_so_they_are_where_the_watcher_shares_the_core(self):
        self.assert_files("files", "file_time", "", 1, ON_ONE_CORE)

    def test_so_is_mpi_io(self):
        self.assert_files("mpi_files", "mpi_io_time", "MPI_File_")
        self.assertGreater(self.percent("communication") / 100 + self.report["cpu_wait_time"]["sum"], 0.9)

    def test_waiting_in_mpi_io_for_a_late_rank_is_not(self):
        self.job(2, "late_for_file")
        self.assert_losses(r"Imbalance costs .* Rank 1 works .* waits in MPI_File_open")

    def test_files_that_overlap_with_work_are_no_loss(self):
        self.need_counters()
        self.job(1, "files_beside_work")
        self.assert_losses()

    def test_a_thread_that_spins_hides_no_files_of_another(self):
        self.need_counters()
        self.job(1, "files_in_team", OMP_WAIT_POLICY="active")
        self.assertIn("Files cost", self.text)
        self.assertNotIn("barriers", self.text)

    def test_other_time_in_the_kernel_is_not_files(self):
        self.job(1, "page_faults")
        self.assert_losses()
        self.assertGreater(self.mean("kernel_time"), 0.4)
        self.assertNotIn("large loss", self.text)
        self.take(self.call(*RUN, "timeout", "0.5", "sh", "-c", "cat /dev/urandom >/dev/null", status=124))
        self.assert_losses()


class Waits(VerdictCase):
    def test_a_rank_that_sleeps_between_probes_is_asleep(self):
        self.job(2, "sleepy_poll")
        self.assertIn("Rank 1 is asleep for", self.text)
        self.assertNotIn("large loss", self.text)
        rank_1 = {name: self.report[name + "_by_rank"]["sums"][1]
                  for name in ["sleep_time", "cpu_wait_time", "communication_time"]}
        self.assertGreater(sum(rank_1.values()), 0.9)

    def test_work_between_probes_is_not_time_in_mpi(self):
        # Where a busy machine stops the rank is chance, which the median of five runs evens out.
        bare = float(self.call(LAUNCH, MPIEXEC, "1", self.program(), "polls", "700", **SPINNING).stdout)
        runs = []
        for _ in range(5):
            with_wrappers = float(self.job(1, "polls", "700", **SPINNING).stdout)
            calls, loop = (self.read()[0][WHOLE + path]["time"]["sum"] for path in ["/loop/MPI_Iprobe", "/loop"])
            runs.append((calls / loop, with_wrappers))
        share, with_wrappers = map(statistics.median, zip(*runs))
        self.assertTrue(bare - 0.1 < share < with_wrappers + 0.05, (bare, runs))

    def test_sleeps_that_are_shorter_than_a_look_are_found(self):
        self.job(1, "short_sleeps", wrapper=ON_ONE_CORE)
        self.assertGreater(self.mean("sleep_time") + self.mean("cpu_wait_time"), 0.5 * self.mean("time_after_start_up"))

    def test_a_program_behind_a_script_does_not_sleep_while_its_child_works(self):
        self.take(self.call(*RUN, self.script("timeout 0.5 sh -c 'while :; do :; done'; true")))
        self.assertLess(self.mean("sleep_time"), 0.1)
        self.take(self.call(*RUN, self.script("sleep 0.5; true")))
        self.assertIn("The program is asleep for", self.text)

    def test_the_last_bytes_of_a_short_program_count(self):
        self.call(*RUN, "dd", "if=/dev/zero", "of=out.dat", "bs=1000000", "count=3", "status=none")
        self.assertEqual(self.read()[1]["bytes_written"]["sum"], 3_000_000)


run_cases(CASES)
