"""Usage: whole_run.py WHOLE_RUN PLUGIN OTHER_TOOL MPIEXEC CASES
Runs the scenarios of whole_run.cpp as a job script would, and reads what they report."""

import sys

from runs import LAUNCH, OUTSIDE, RunCase, run_cases

PROGRAM, PLUGIN, OTHER_TOOL, MPIEXEC, CASES = sys.argv[1:]


class Case(RunCase):
    def run_scenario(self, scenario, report, events="page-faults", status=0, rank=(PROGRAM,)):
        if scenario != "job_before_init" and scenario.startswith("job"):
            command = [LAUNCH, MPIEXEC, "2", *rank, scenario, PLUGIN]
        else:
            command = [PROGRAM, scenario, PLUGIN]
        return self.finish(self.start(command, {"PAPI_EVENTS": events, "PAPIARY_REPORT": report}), status)

    def assert_starts_at_the_reset(self, scenario, ranks):
        self.run_scenario(scenario, "r.json")
        regions, report = self.read()
        self.assertEqual((report["labels"]["mesh"], report["problems"]), ("fine", []))
        self.assertEqual(regions["open/work"]["calls"]["sum"], ranks)
        self.assertGreaterEqual(regions[OUTSIDE]["time"]["min"], 0.02)
        # A run that had the warm-up would be over 0.1 s longer than its rows.
        rows = regions[OUTSIDE]["time"]["sum"] + regions["open"]["time"]["sum"]
        self.assertAlmostEqual(report["run_time"]["sum"], rows, delta=0.09 * ranks)
        self.assertEqual((regions[OUTSIDE]["kind"], regions["open"]["kind"]), ("root", "work"))
        self.assert_faults(regions["open"], 1000 * ranks)
        self.assert_faults(regions[OUTSIDE], 2000 * ranks)


class Program(Case):
    def test_a_reset_leaves_the_warm_up_out(self):
        self.assert_starts_at_the_reset("reset", 1)

    def test_the_whole_run_is_reported_once_with_a_plugins_regions(self):
        done = self.run_scenario("plain", "stdout, r.json")
        self.assertEqual(done.stdout.count("Profile of"), 1)
        self.assertNotIn("Profile of", done.stderr)
        regions, report = self.read()
        self.assertEqual(list(regions), [OUTSIDE, "work", "plugin_work"])
        self.assertEqual(report["labels"], {"plugin": "loaded"})
        self.assertGreaterEqual(regions[OUTSIDE]["time"]["sum"], 0.02)
        self.assert_faults(regions["work"], 1000)
        self.assert_faults(regions[OUTSIDE], 3000)

    def test_the_default_is_stderr(self):
        self.assertIn("Profile of", self.run_scenario("plain", "").stderr)

    def test_off_says_and_writes_nothing(self):
        for word in [" Off ", "0", "NONE", "no", "False\r\n"]:
            done = self.run_scenario("plain", word, events="NO_SUCH_EVENT")
            self.assertEqual((done.stdout, done.stderr, self.files()), ("", "", []))

    def test_the_list_is_taken_as_people_type_it(self):
        done = self.run_scenario("plain", '"STDOUT  a.JSON\tb.csv;my run.txt , d.folded e.html"\r\n')
        self.assertIn("Profile of", done.stdout)
        self.assertEqual(self.files(), ["a.JSON", "b.csv", "d.folded", "e.html", "my run.txt"])
        starts = [(self.folder / name).read_text()[:8].lower() for name in self.files()]
        self.assertEqual(starts, ['{\n  "for', "version,", "(outside", "<!doctyp", "profile "])

    def test_an_apostrophe_is_part_of_a_files_name(self):
        self.run_scenario("plain", "bob's.json, amy's.csv, 'n=4,t=2.txt'")
        self.assertEqual(self.files(), ["amy's.csv", "bob's.json", "n=4,t=2.txt"])

    def test_a_name_that_could_be_a_list_touches_no_file(self):
        done = self.run_scenario("plain", "run_n=4,t=2.json")
        self.assertRegex(done.stderr, "(?s)could be one file or a list.*Profile of")
        self.assertEqual(self.files(), [])

    def test_what_is_wrong_is_said_first_and_the_run_goes_on(self):
        (self.folder / "folder.json").mkdir()
        done = self.run_scenario("plain", "r.jsno, missing/r.json, folder.json", events="NO_SUCH_EVENT")
        before, _ = done.stderr.split("Profile of")
        for words in ['"r.jsno"', "missing/r.json: No such file", "no ordinary file", "NO_SUCH_EVENT"]:
            self.assertIn(words, before)
        self.assertEqual(self.files(), ["folder.json"])

    def test_a_file_that_fails_at_the_end_stays_whole_and_the_table_is_printed(self):
        (self.folder / "reports").mkdir()
        (self.folder / "reports/r.json").write_text("old")
        done = self.run_scenario("lose_folder", "reports/r.json")
        self.assertRegex(done.stderr, "(?s)cannot write.*Profile of")
        self.assertEqual((self.folder / "moved/r.json").read_text(), "old")

    def test_a_file_stays_where_the_run_began(self):
        self.run_scenario("change_folder", "r.json")
        self.assertEqual(self.files(), ["r.json"])

    def test_a_forked_child_reports_nothing(self):
        self.assertEqual(self.run_scenario("fork", "stdout r.json").stdout.count("Profile of"), 1)
        self.assertEqual(self.read()[0]["work"]["calls"]["sum"], 1)

    def test_a_region_that_is_open_at_exit_counts_up_to_then(self):
        self.run_scenario("exit", "r.json", status=3)
        regions, _ = self.read()
        self.assertEqual(regions["open"]["calls"]["sum"], 1)
        self.assert_faults(regions["open"], 500)


class Job(Case):
    def test_rank_0_reports_all_ranks_and_their_own_mpi_calls(self):
        self.assertEqual(self.run_scenario("job", "stdout,r.json").stdout.count("Profile of 2 ranks"), 1)
        regions, report = self.read()
        self.assertEqual(list(regions),
                         [OUTSIDE, "MPI_Comm_free", "main", "main/work", "main/MPI_Allreduce",
                          "main/MPI_Sendrecv", "main/papiary::collectively set-up",
                          "main/papiary::collectively"])
        self.assertEqual(regions["main/MPI_Allreduce"]["calls"]["sum"], 8)
        self.assertGreaterEqual(regions["main"]["time"]["min"], 0.2)
        self.assertGreater(regions["main/MPI_Allreduce"]["time"]["min"], 0.03)
        self.assertGreater(report["mpi_share"]["min"], 0.1)
        self.assert_faults(regions["main/work"], 2000)

    def test_papiary_and_a_preloaded_tool_both_see_every_call(self):
        done = self.run_scenario("job", "r.json", rank=["env", f"LD_PRELOAD={OTHER_TOOL}", PROGRAM])
        self.assertEqual(done.stdout.count("the other tool has seen 4 allreduces"), 2)
        regions, report = self.read()
        self.assertEqual(regions["main/MPI_Allreduce"]["calls"]["sum"], 8)
        self.assertIn("mpi_share", report)

    def test_a_tool_that_comes_before_the_wrappers_leaves_the_time_in_mpi_missing(self):
        program = PROGRAM + "_with_library"
        self.run_scenario("job", "r.json", rank=[program])
        self.assertIn("mpi_share", self.read()[1])
        self.run_scenario("job", "r.json", rank=["env", f"LD_PRELOAD={OTHER_TOOL}", program])
        _, report = self.read()
        self.assertNotIn("mpi_share", report)
        self.assertRegex(str(report["problems"]), "time in MPI is missing.*MPI_Sendrecv go to .*other_tool")

    def test_a_rank_with_another_environment_hangs_nobody(self):
        self.run_scenario("job_with_other_environment", "r.json")
        regions, report = self.read()
        self.assertEqual(regions["main/work"]["calls"]["contributors"], 2)
        self.assertIn(1, [p["first"] for p in report["problems"] if "NO_SUCH_EVENT" in p["message"]])

    def test_a_reset_leaves_the_warm_up_out(self):
        self.assert_starts_at_the_reset("job_reset", 2)

    def test_off_writes_nothing(self):
        done = self.run_scenario("job", "off")
        self.assertNotIn("Profile of", done.stdout + done.stderr)

    def test_a_call_before_mpi_init_is_a_message(self):
        self.assertIn("MPI_Init has not been called", self.run_scenario("job_before_init", "").stderr)


run_cases(CASES)
