"""The command gives a report however the program ends. See command_case.py for the arguments."""

import os
import resource
import signal

from command_case import CASES, ODD_JOBS, PAPIARY, RUN, SERIAL, TWO_RANKS, WHOLE, WITH_MPI, Case
from runs import run_cases

PARTIAL = "r.partial-0.json"
NO_FILE = [PAPIARY, "run", "--"]
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


class SerialEnds(Case):
    def begin(self, *command):
        """The command, and the id of the program, which waits in the region "main"."""
        process = self.start(command, {})
        return process, int(process.stdout.readline().split()[1])

    def assert_partial(self, why):
        regions, report = self.read(PARTIAL)
        self.assertEqual((report["facts"]["partial"], report["facts"]["position"]), (why, WHOLE + "/main"))
        self.assertEqual(self.calls(PARTIAL), {WHOLE: 1, WHOLE + "/main": 1, WHOLE + "/main/step": 3})
        for path in ["", "/main/step"]:
            self.assert_faults(regions[WHOLE + path], 5000)
        self.assertGreater(report["peak_memory"]["max"], 3000 * os.sysconf("SC_PAGE_SIZE"))
        return report

    def test_a_crash_prints_a_partial_report(self):
        self.assertRegex(self.call(*NO_FILE, SERIAL, "crash", status=-signal.SIGSEGV).stderr,
                         "(?s)^Partial report: ended by SIGSEGV\nThe program was in main for .*\n    step ")
        self.assertEqual(self.files(), [])

    def test_a_crash_behind_a_wrapper_is_partial(self):
        self.call(*RUN, self.script(f"{SERIAL} crash; exit $?"), status=128 + signal.SIGSEGV)
        self.assert_partial("ended by SIGSEGV")
        self.call(*RUN, self.script(f"{SERIAL} crash | cat"))
        self.assert_partial("ended behind a wrapper, by a signal or by _exit")
        self.assertNotIn("r.json", self.files())

    def test_a_program_that_is_killed_keeps_its_regions_events_and_memory(self):
        (self.folder / "r.json").write_text("a whole report")
        process, program = self.begin(PAPIARY, "run", "--events", "page-faults", "--report", "r.json", SERIAL, "waiting")
        os.kill(program, signal.SIGKILL)
        self.assertRegex(self.finish(process, -signal.SIGKILL).stderr,
                         f"^papiary: the program was ended by SIGKILL in main for .*\n.*papiary show .*{PARTIAL}\n$")
        report = self.assert_partial("ended by SIGKILL")
        self.assertEqual(report["facts"]["exit_status"], "SIGKILL")
        self.assertEqual((self.folder / "r.json").read_text(), "a whole report")

    def test_each_schedulers_signal_saves_also_behind_a_wrapper(self):
        for number, why in [(signal.SIGALRM, "ended by"), (signal.SIGUSR2, "ended by"), (signal.SIGTERM, "saved on")]:
            for wrapper in [[], [self.script('"$@" 2>&-; true')]]:
                process, program = self.begin(*RUN, *wrapper, SERIAL, "waiting")
                process.send_signal(number)
                process.wait(30)
                if wrapper:
                    os.kill(program, signal.SIGKILL)
                self.finish(process, -number)
                self.assert_partial(f"{why} {number.name}")
                (self.folder / PARTIAL).unlink()

    def test_a_run_whose_handler_exits_stays_partial(self):
        process, _ = self.begin(*RUN, SERIAL, "handling")
        process.terminate()
        self.finish(process)
        self.assert_partial("saved on SIGTERM")
        self.assertEqual(self.files(), [PARTIAL])

    def test_nothing_is_saved_on_sigterm_if_that_is_switched_off(self):
        process, _ = self.begin(*RUN[:-1], "--save-on-sigterm=false", SERIAL, "waiting")
        process.terminate()
        self.finish(process, -signal.SIGTERM)
        self.assertEqual(self.files(), [])

    def test_periodic_saves_outlive_the_watcher_and_not_a_good_end(self):
        process, _ = self.begin(*RUN[:-1], "--save-every", "20ms", SERIAL, "waiting")
        for _ in range(2):
            (self.folder / PARTIAL).unlink(missing_ok=True)
            self.wait_for(PARTIAL)
        process.kill()
        self.finish(process, -signal.SIGKILL)
        self.assert_partial("saved periodically, while the run went on")
        (self.folder / PARTIAL).unlink()
        self.call(*RUN[:-1], "--save-every", "20ms", "sh", "-c", f"while ! test -e {PARTIAL}; do sleep 0.01; done")
        self.assertEqual(self.files(), ["r.json"])

    def test_a_gate_refuses_a_run_that_failed(self):
        self.call(PAPIARY, "run", "--report", "good.json", "true")
        self.assertIn("This report is of a run that failed (exit status 1)", self.call(*RUN, "false", status=1).stderr)
        self.assertEqual(self.read("good.json")[1]["facts"]["exit_status"], "0")
        self.assertIn("r.json is of a run that failed (exit status 1)",
                      self.call(PAPIARY, "compare", "good.json", "r.json", status=2).stderr)


class JobEnds(Case):
    def begin(self, *rank):
        """The launcher, and the ids of the ranks' parents."""
        launcher = self.start([*TWO_RANKS, *rank], {})
        self.wait_for("ready0", "ready1")
        parents = [int((self.folder / f"ready{rank}").read_text().split()[1]) for rank in range(2)]
        for rank in range(2):
            (self.folder / f"ready{rank}").unlink()
        return launcher, parents

    def terminate(self, launcher):
        launcher.terminate()
        return launcher.communicate(timeout=60)[1]

    def test_a_killed_jobs_ranks_merge_as_one_line_says(self):
        for wrapper in [[], [self.script('"$@"; true')]]:
            said = self.terminate(self.begin(*RUN, *wrapper, ODD_JOBS, "hanging")[0])
            self.assertEqual(said.count(f"papiary merge {self.folder}/r.partial-*.json"), 1, said)
            done = self.call(PAPIARY, "merge", "r.partial-1.json", PARTIAL, "--output", "all.json")
            self.assertRegex(done.stdout, r"^Partial report: saved on SIGTERM\nrank 0 in step.*; rank 1 in read_mesh")
            self.assertEqual(self.calls("all.json")[WHOLE + "/MPI_Barrier"], 2)
        self.assertIn("is partial", self.call(PAPIARY, "compare", "all.json", "all.json", status=2).stderr)
        self.assertIn("rank 0 is missing", self.call(PAPIARY, "merge", "r.partial-1.json").stdout)

    def test_before_the_launcher_each_rank_is_saved(self):
        command = self.start([*RUN, *TWO_RANKS, ODD_JOBS, "hanging"], {})
        self.wait_for("ready0", "ready1")
        self.terminate(command)
        self.assertRegex(self.call(PAPIARY, "merge", PARTIAL, "r.partial-1.json").stdout, "rank 1 in read_mesh")

    def test_a_short_job_without_a_file_prints_rank_0s_line(self):
        said = self.terminate(self.begin(*NO_FILE, ODD_JOBS, "hanging")[0])
        self.assertRegex(said, "papiary: rank 0 got SIGTERM in step")
        self.assertEqual((said.count("papiary: "), self.files()), (1, []))

    def test_a_long_job_without_a_file_saves_in_one_new_folder(self):
        # The watchers' clock jumps by a minute once the file "late" is there.
        clock = self.build("clock.so", """#include <dlfcn.h>
            #include <errno.h>
            #include <string.h>
            #include <time.h>
            #include <unistd.h>
            int clock_gettime(clockid_t id, struct timespec* time) {
              int status = ((int (*)(clockid_t, struct timespec*))dlsym(RTLD_NEXT, "clock_gettime"))(id, time);
              int error = errno;
              if (strcmp(program_invocation_short_name, "papiary") == 0 && access("late", F_OK) == 0) time->tv_sec += 60;
              errno = error;
              return status;
            }""")
        launcher, _ = self.begin("env", f"LD_PRELOAD={clock}", *NO_FILE, ODD_JOBS, "hanging")
        (self.folder / "late").touch()
        said = self.terminate(launcher)
        (folder,) = self.folder.glob("papiary-*")
        self.assertEqual(sorted(path.name for path in folder.iterdir()), ["run.partial-0.json", "run.partial-1.json"])
        self.assertEqual(said.count(f"papiary merge {folder}/run.partial-*.json"), 1)

    def test_the_rank_that_crashes_says_where_and_saves(self):
        said = self.call(*TWO_RANKS, *RUN, ODD_JOBS, "crash", status=None).stderr
        self.assertRegex(said, "papiary: rank 1 was ended by SIGSEGV in step for .*\n(.*\n)*.*papiary merge")
        self.assertEqual(self.read("r.partial-1.json")[1]["facts"]["partial"], "ended by SIGSEGV")

    def test_the_rank_that_calls_mpi_abort_saves(self):
        self.call(*TWO_RANKS, *RUN, ODD_JOBS, "abort", status=None)
        self.assertEqual(self.read("r.partial-1.json")[1]["facts"]["partial"], "saved in MPI_Abort")
        self.assertEqual(self.calls("r.partial-1.json")[WHOLE + "/MPI_Barrier"], 1)

    def test_an_exit_without_mpi_finalize_is_partial(self):
        self.start([*TWO_RANKS[:-1], "1", *RUN, ODD_JOBS, "unfinished"], {}).communicate(timeout=60)
        self.assertEqual((self.files(), self.read(PARTIAL)[1]["facts"]["partial"]),
                         ([PARTIAL], "saved at exit, without MPI_Finalize"))

    def test_ranks_that_are_killed_before_mpi_starts_save_under_the_usual_names(self):
        self.start([*TWO_RANKS, *RUN, SERIAL, "crash"], {}).communicate(timeout=60)
        self.assertEqual(self.files(), [PARTIAL, "r.partial-1.json"])

    def test_a_job_that_ends_in_order_after_sigterm_stays_partial(self):
        launcher, watchers = self.begin(*RUN, ODD_JOBS, "checkpointing")
        os.kill(watchers[1], signal.SIGTERM)
        self.wait_for("r.partial-1.json")
        (self.folder / "go").touch()
        self.assertIn("Partial report: saved on SIGTERM", self.finish(launcher).stderr)
        self.assertEqual(self.files(), ["go", PARTIAL, "r.partial-1.json"])

    def test_a_job_that_ends_well_removes_its_periodic_saves(self):
        launcher, _ = self.begin(*RUN[:-1], "--save-every", "20ms", ODD_JOBS, "waiting")
        self.wait_for(PARTIAL, "r.partial-1.json")
        (self.folder / "go").touch()
        self.finish(launcher)
        self.assertEqual(self.files(), ["go", "r.json"])

    def test_the_status_joins_the_report_after_mpi_finalize(self):
        self.call(*TWO_RANKS, *RUN, ODD_JOBS, "failing", status=None)
        self.assertEqual(self.read()[1]["facts"]["exit_status"], "3")
        self.call(*TWO_RANKS, *RUN, WITH_MPI)
        self.assertEqual(self.read()[1]["facts"]["exit_status"], "0")


run_cases(CASES)
