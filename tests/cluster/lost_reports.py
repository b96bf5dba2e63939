"""Usage: lost_reports.py LOST_REPORTS MPIEXEC CASES
Runs the scenarios of lost_reports.cpp, kills some as a scheduler would, and reads what is left."""

import os
import pathlib
import signal
import socket
import stat
import sys
import time

from runs import FAULTS, LAUNCH, OUTSIDE, RunCase, run_cases

PROGRAM, MPIEXEC, CASES = sys.argv[1:]
PARTIAL = "r.partial-0.json"


class Case(RunCase):
    def begin(self, scenario, report="r.json", ranks=2, stdout=-1, **variables):
        launcher = [LAUNCH, MPIEXEC, str(ranks)] if scenario.startswith("job") else []
        variables = {"PAPI_EVENTS": "page-faults", "PAPIARY_REPORT": report, **variables}
        return self.start([*launcher, PROGRAM, scenario], variables, stdout=stdout)

    def run_scenario(self, *arguments, **variables):
        return self.finish(self.begin(*arguments, **variables))

    def begin_until_ready(self, *arguments, **variables):
        process = self.begin(*arguments, **variables)
        self.wait_for("ready0")
        (self.folder / "ready0").unlink()
        return process

    def let_go(self, process, status=0):
        (self.folder / "go").touch()
        done = self.finish(process, status)
        (self.folder / "go").unlink()
        return done


class Names(Case):
    def test_each_pattern_is_filled_in(self):
        process = self.begin("plain", "%j_%r_%p_%h_%x_%%p_%q_100%.json,%t.csv", SLURM_JOB_ID="77")
        self.finish(process)
        date, name = self.files()
        self.assertEqual(name, f"77_0_{process.pid}_{socket.gethostname()}_lost_reports_%p_%q_100%.json")
        self.assertRegex(date, r"^20\d{6}T\d{6}Z\.csv$")

    def test_the_job_is_the_schedulers_or_else_the_process(self):
        for variables in [{"PBS_JOBID": "12.pbs"}, {"LSB_JOBID": "13", "LSB_JOBINDEX": "4"}]:
            self.run_scenario("plain", "j%j.json", **variables)
        process = self.begin("plain", "p%j.json")
        self.finish(process)
        self.assertEqual(self.files(), ["j12.pbs.json", "j13_4.json", f"p{process.pid}.json"])

    def test_a_tilde_is_the_home_folder(self):
        (self.folder / "50%p").mkdir()
        self.run_scenario("plain", "stdout,~/r.json", HOME=str(self.folder / "50%p"))
        self.assertTrue((self.folder / "50%p/r.json").exists())

    def test_a_later_run_replaces_an_earlier_ones_file_without_a_word(self):
        (self.folder / "r.json").write_text("old")
        self.assertEqual(self.run_scenario("plain").stderr, "")
        self.assertEqual(self.files(), ["r.json"])
        self.assertIn("work", self.read()[0])

    def test_two_runs_at_once_with_one_name_are_told(self):
        first = self.begin_until_ready("waiting")
        self.run_scenario("plain")
        self.assertRegex(self.let_go(first).stderr, "written by another program.*%j")

    def test_the_mode_and_the_link_stay(self):
        (self.folder / "a.json").touch(0o600)
        (self.folder / "far").mkdir()
        (self.folder / "b.json").symlink_to("far/link")
        (self.folder / "far/link").symlink_to("not_yet")
        self.run_scenario("plain", "a.json,b.json")
        self.assertEqual(stat.S_IMODE((self.folder / "a.json").stat().st_mode), 0o600)
        self.assertTrue((self.folder / "b.json").is_symlink())
        self.assertEqual(self.read("far/not_yet"), self.read("a.json"))


class Ends(Case):
    def test_a_report_has_the_peak_memory(self):
        self.run_scenario("plain")
        touched = 20_000 * os.sysconf("SC_PAGE_SIZE")
        self.assertTrue(touched < self.read()[1]["peak_memory"]["max"] < 20 * touched)

    def test_outputs_are_written_without_large_blocks_of_memory(self):
        done = self.run_scenario("short_of_memory", "a.html,b.txt,c.json,stdout")
        self.assertIn("Profile of", done.stdout)
        self.assertEqual(len(self.read("c.json")[0]), 301)
        self.assertEqual((self.folder / "b.txt").read_text(), done.stdout)
        self.assertTrue("a.html" in self.files() or "a.html" in done.stderr)

    def test_a_full_stdout_is_said_and_the_table_goes_to_stderr(self):
        with open("/dev/full", "w", encoding="ascii") as full:
            done = self.run_scenario("plain", "stdout", stdout=full)
        self.assertRegex(done.stderr, "(?s)cannot write the report to stdout: No space left.*Profile of")

    def test_closed_descriptors_are_named_and_the_programs_files_are_left_alone(self):
        self.run_scenario("closing_descriptors")
        regions, report = self.read()
        self.need_counters()
        self.assertEqual((regions["work"]["calls"]["sum"], regions["work"][FAULTS]), (42, None))
        self.assertEqual([problem["count"] for problem in report["problems"]], [2], report["problems"])
        self.assertIn("has closed the counters' file descriptors", report["problems"][0]["message"])


class OddEnds(Case):
    def test_exit_in_a_timers_handler_gives_a_report(self):
        for _ in range(100):
            self.run_scenario("exiting_from_a_timer", PAPI_EVENTS="NONE")
            self.assertGreaterEqual(self.read()[0]["loop"]["calls"]["sum"], 1)
            (self.folder / "r.json").unlink()

    def test_the_process_ends_with_its_last_thread(self):
        self.run_scenario("ending_the_main_thread")
        self.assertIn("work", self.read()[0])

    def test_a_forked_child_dies_and_saves_nothing(self):
        self.run_scenario("forking")
        self.assertEqual(self.files(), ["r.json"])


class Killed(Case):
    def terminate(self, process):
        process.send_signal(signal.SIGTERM)
        return self.finish(process, -signal.SIGTERM)

    def test_sigterm_saves_the_visits_that_ended_and_those_that_are_open(self):
        self.terminate(self.begin_until_ready("waiting", "r.html,other.json"))
        self.assertEqual(self.files(), [PARTIAL])
        regions, report = self.read(PARTIAL)
        self.assertEqual((report["facts"]["partial"], report["facts"]["position"], report["problems"]),
                         ("saved on SIGTERM", "step/wait", []))
        self.assertEqual({path: region["calls"]["sum"] for path, region in regions.items()},
                         {OUTSIDE: 1, "step": 4, "step/work": 3, "step/wait": 1})
        waited = regions["step/wait"]["time"]["sum"]
        self.assertGreaterEqual(waited, 0.2)
        self.assertEqual(regions["step/wait"]["open_time"]["sum"], waited)
        self.assertGreaterEqual(regions["step"]["time"]["sum"], waited + regions["step/work"]["time"]["sum"])
        self.assertLessEqual(regions[OUTSIDE]["time"]["sum"] + regions["step"]["time"]["sum"],
                             report["run_time"]["sum"])
        self.assert_faults(regions["step/work"], 3000)
        self.assertIsNone(regions["step/wait"][FAULTS])

    def test_another_threads_open_region_is_saved(self):
        self.terminate(self.begin_until_ready("with_a_worker"))
        self.assertEqual(self.read(PARTIAL)[0]["worker"]["open_time"]["max_at"], 1)

    def test_a_program_inside_malloc_is_saved(self):
        for _ in range(8):
            self.terminate(self.begin_until_ready("allocating", MALLOC_ARENA_MAX="1"))
            self.assertEqual(self.read(PARTIAL)[0]["step"]["calls"]["sum"], 4)
            (self.folder / PARTIAL).unlink()

    def test_the_hosts_handler_runs_and_the_run_stays_partial(self):
        (self.folder / "r.json").write_text("a whole report")
        process = self.begin_until_ready("with_a_handler", "r.json,stdout")
        process.send_signal(signal.SIGTERM)
        self.wait_for(PARTIAL)
        done = self.let_go(process, signal.SIGTERM)
        self.assertRegex(done.stdout, "^Partial report: saved on SIGTERM")
        self.assertRegex(done.stderr, "papiary show .*" + PARTIAL)
        self.assertEqual((self.files(), (self.folder / "r.json").read_text()), (["r.json", PARTIAL], "a whole report"))

    def test_a_save_that_keeps_failing_says_so_once(self):
        (self.folder / PARTIAL).mkdir()
        process = self.begin_until_ready("waiting", PAPIARY_SAVE_EVERY="10 ms")
        self.assertEqual(self.let_go(process).stderr.count("it is no ordinary file"), 1)

    def test_the_drafts_of_killed_saves_do_not_pile_up(self):
        draft = self.folder / (PARTIAL + ".part")
        draft.write_text("of a save that was killed")
        self.terminate(self.begin_until_ready("waiting"))
        self.assertEqual(self.files(), [PARTIAL])

    def test_a_program_that_ignores_the_signal_goes_on(self):
        process = self.begin_until_ready("ignoring")
        process.send_signal(signal.SIGTERM)
        self.let_go(process)

    def test_there_is_no_handler_and_no_thread_without_a_file_or_when_switched_off(self):
        for report, switch, wanted in [("r.json", "", True), ("stdout", "", False), ("r.json", " Off", False)]:
            process = self.begin_until_ready("waiting", report, PAPIARY_SAVE_ON_SIGTERM=switch)
            own = pathlib.Path(f"/proc/{process.pid}")
            status = dict(line.split(":", 1) for line in (own / "status").read_text().splitlines())
            threads = [name.read_text().strip() for name in own.glob("task/*/comm")]
            self.terminate(process)
            caught = int(status["SigCgt"], 16) >> (signal.SIGTERM - 1) & 1
            self.assertEqual((caught, "papiary-saver" in threads, PARTIAL in self.files()), (wanted,) * 3)
            (self.folder / PARTIAL).unlink(missing_ok=True)

    def test_periodic_saves_outlive_sigkill(self):
        process = self.begin_until_ready("waiting", PAPIARY_SAVE_EVERY=" 0.05 S\r\n")
        self.wait_for(PARTIAL)
        process.kill()
        self.finish(process, -signal.SIGKILL)
        regions, report = self.read(PARTIAL)
        self.assertIn("periodically", report["facts"]["partial"])
        self.assertIn("step", regions)

    def test_a_run_that_ends_well_keeps_another_runs_partial_report(self):
        (self.folder / "r.json").touch(0o600)
        victim = self.begin_until_ready("with_a_worker")
        survivor = self.begin_until_ready("waiting", PAPIARY_SAVE_EVERY="2")
        self.wait_for(PARTIAL)
        self.assertIn("written by another program", self.terminate(victim).stderr)
        self.let_go(survivor)
        self.assertIn("worker", self.read(PARTIAL)[0])
        self.assertEqual(stat.S_IMODE((self.folder / PARTIAL).stat().st_mode), 0o600)

    def test_a_period_that_is_no_time_is_said(self):
        for period in ["soon", "-1", "1,5", "5 days", "nan"]:
            self.assertRegex(self.run_scenario("plain", PAPIARY_SAVE_EVERY=period).stderr,
                             f'PAPIARY_SAVE_EVERY is a time.*"{period}" is ignored')
        self.assertIn("names no file", self.run_scenario("plain", "stdout", PAPIARY_SAVE_EVERY="1").stderr)


class Jobs(Case):
    def test_two_halves_of_the_world_write_a_file_each(self):
        done = self.run_scenario("job_in_halves", ranks=4)
        self.assertEqual(self.files(), ["r.rank0.json", "r.rank2.json"])
        self.assertEqual(done.stderr.count("its name has the writer's rank"), 2)
        self.assert_faults(self.read("r.rank2.json")[0]["work"], 4000)

    def test_a_program_on_every_rank_writes_a_file_each(self):
        done = self.run_scenario("job_of_programs", "r.json,%r.txt")
        self.assertEqual(self.files(), ["0.txt", "1.txt", "r.rank0.json", "r.rank1.json"])
        self.assertEqual(done.stderr.count("its name has the writer's rank"), 2)
        facts = self.read("r.rank1.json")[1]["facts"]
        self.assertEqual((facts["rank"], facts["job_size"]), ("1", "2"))

    def test_a_job_that_takes_a_program_over_has_the_plain_name(self):
        self.assertNotIn("papiary:", self.run_scenario("job_taken_over").stderr)
        self.assertEqual(self.files(), ["r.json"])

    def test_each_rank_of_a_killed_job_saves_under_rank_0s_name(self):
        launcher = self.begin("job_hanging", "r%p.json")
        self.wait_for("ready1")
        launcher.send_signal(signal.SIGTERM)
        launcher.communicate(timeout=60)
        first, second = [name for name in self.files() if name != "ready1"]
        self.assertEqual(first.replace("partial-0", "partial-1"), second)
        facts = [self.read(name)[1]["facts"] for name in (first, second)]
        self.assertEqual([(one["rank"], one["position"]) for one in facts],
                         [("0", "step/MPI_Recv"), ("1", "step/read_mesh")])
        self.assertEqual(facts[0]["run_id"], facts[1]["run_id"])

    def test_the_rank_that_ends_the_job_saves(self):
        for scenario, reason in [("job_aborting", "in abort_job"), ("job_failing_alone", "at the hang limit")]:
            self.finish(self.begin(scenario, PAPIARY_SAVE_ON_SIGTERM="0"), None)
            regions, report = self.read("r.partial-1.json")
            self.assertEqual(report["facts"]["partial"], "saved " + reason)
            self.assertGreaterEqual(regions["step/read_mesh"]["time"]["sum"], 0.2)

    def test_a_poll_is_a_position_without_a_time(self):
        self.finish(self.begin("job_polling", PAPIARY_SAVE_ON_SIGTERM="0"), None)
        facts = self.read("r.partial-1.json")[1]["facts"]
        self.assertEqual((facts["position"], facts.get("position_ms")), ("step/read_mesh/MPI_Test", None))

    def test_a_job_that_ends_in_order_after_sigterm_stays_partial(self):
        done = self.run_scenario("job_checkpointing")
        self.assertEqual(done.stderr.count("papiary merge"), 1)
        self.assertEqual(self.files(), [PARTIAL, "r.partial-1.json"])

    def test_a_job_that_ends_well_removes_its_periodic_saves(self):
        launcher = self.begin_until_ready("job_ending_well", PAPIARY_SAVE_EVERY="20ms")
        self.wait_for(PARTIAL, "r.partial-1.json")
        while self.read("r.partial-1.json")[1]["facts"]["position"] != "MPI_Finalize":
            time.sleep(0.01)
        self.let_go(launcher)
        self.assertEqual(self.files(), ["r.json"])

    def test_mpi_finalize_in_a_destructor_gives_the_report_alone(self):
        self.assertNotIn("papiary:", self.run_scenario("job_finalizing_late").stderr)
        self.assertEqual(self.files(), ["r.json"])

    def test_an_exit_without_mpi_finalize_leaves_the_ranks_part(self):
        _, stderr = self.begin("job_never_finalizing", ranks=1).communicate(timeout=60)
        self.assertRegex(stderr, "exits without MPI_Finalize. Its own part is in .*" + PARTIAL)
        self.assertIn("work", self.read(PARTIAL)[0])


run_cases(CASES)
