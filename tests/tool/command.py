"""What the command's manual promises, on programs in C++, C and Fortran. See command_case.py for the arguments."""

import os
import re
import shutil
import subprocess
import sys

from command_case import (CASES, HERE, INCLUDE, MPICXX, ODD_JOBS, PAPIARY, PROFILED, PROGRAMS, RUN, SERIAL, TWO_RANKS,
                          WHOLE, WITH_MPI, WITH_PAPI, Case)
from runs import FAULTS, LAUNCH, run_cases


class Serial(Case):
    def test_the_count_is_the_sum_over_an_openmp_team(self):
        self.call(*RUN, SERIAL, "openmp")
        regions, report = self.read()
        self.assert_faults(regions[WHOLE], 20_000)
        self.assert_faults(regions[WHOLE + "/loop"], 20_000)
        self.assertEqual((report["facts"]["program"], report["problems"]), ("serial_program", []))

    def test_threads_count_whoever_starts_them_and_whenever(self):
        self.call(*RUN, SERIAL, "threads")
        self.assert_faults(self.read()[0][WHOLE], 20_000)

    def test_a_teams_regions_have_one_row_and_idle_threads_are_named(self):
        done = self.call(*RUN, SERIAL, "uneven")
        self.assertEqual(self.calls(), {WHOLE: 1, WHOLE + "/work": 4})
        self.assertIn("In work the busiest has", done.stderr)

    def test_the_marks_of_a_program_behind_a_wrapper_have_their_events(self):
        self.call(*RUN, "timeout", "60", SERIAL, "openmp")
        self.assert_faults(self.read()[0][WHOLE + "/loop"], 20_000)
        self.assertEqual((self.read()[1]["facts"]["program"], self.problems()), ("serial_program", ""))

    def test_marks_that_cannot_be_reported_are_missed_aloud(self):
        self.call(*RUN, self.script(f"{SERIAL} openmp; {SERIAL} openmp; true"))
        self.assertEqual(self.calls()[WHOLE + "/loop"], 1)
        self.assertIn("the regions of a process that the program has started are missing", self.problems())
        self.call(*RUN, "env", "-i", SERIAL, "openmp")
        self.assertRegex(self.problems(), "serial_program seems .* without LD_PRELOAD")
        self.assert_faults(self.read()[0][WHOLE], 20_000)

    def test_a_reset_and_labels_act_on_the_commands_report(self):
        self.call(*RUN, SERIAL, "warmed_up")
        regions, report = self.read()
        self.assertEqual((self.calls(), report["labels"]), ({WHOLE: 1, WHOLE + "/step": 1}, {"mesh": "fine"}))
        self.assert_faults(regions[WHOLE], 3000)
        self.assertIn('end_region("never begun")', self.problems())

    def test_a_region_that_is_open_at_exit_has_its_events(self):
        self.call(*RUN, SERIAL, "exit")
        self.assert_faults(self.read()[0][WHOLE + "/main"], 5000)

    def test_a_forked_child_records_nothing(self):
        self.call(*RUN, SERIAL, "fork")
        self.assertEqual((self.calls(), self.problems()), ({WHOLE: 1, WHOLE + "/around": 1}, ""))

    def test_a_program_that_closes_the_counters_keeps_its_totals(self):
        self.call(*RUN, SERIAL, "closing")
        regions = self.read()[0]
        self.assert_faults(regions[WHOLE], 5000)
        self.assertEqual((regions[WHOLE + "/after"]["calls"]["sum"], regions[WHOLE + "/after"][FAULTS]), (1, None))
        self.assertIn("has closed the counters' file descriptors", self.problems())

    def test_options_stand_in_for_the_variables(self):
        self.call(PAPIARY, "run", "--report=a.json", "--report", "b.txt", "--labels", "size=512", "--events", "none",
                  "true", PAPIARY_REPORT="c.json", PAPI_EVENTS="page-faults")
        self.assertEqual(self.files(), ["a.json", "b.txt"])
        report = self.read("a.json")[1]
        self.assertEqual((report["labels"], len(report["metrics"])), ({"size": "512"}, 2))
        self.call(PAPIARY, "run", "true", PAPIARY_REPORT="c.json", PAPI_EVENTS="page-faults")
        self.assertEqual(self.read("c.json")[1]["metrics"][2]["name"], FAULTS)
        self.assertEqual(self.call(PAPIARY, "run", "--report", "off", "true").stderr, "")

    def test_a_script_is_reported_once_with_its_helpers_work(self):
        done = self.call(*RUN, "env", self.script(f"{SERIAL} threads; /bin/true; exit 3"), status=3)
        self.assertEqual(done.stderr.count("Profile of"), 1)
        regions, report = self.read()
        self.assertEqual(report["facts"]["program"], "sh")
        self.assert_faults(regions[WHOLE], 20_000)

    def test_a_program_that_closes_its_streams_is_reported(self):
        done = self.call(PAPIARY, "run", "--report", "stdout,stderr", "--", "/bin/echo", "said")
        self.assertRegex(done.stdout, "^said\nProfile of")
        self.assertIn("Profile of", done.stderr)

    def test_no_mpi_is_loaded(self):
        maps = self.call(*RUN, "cat", "/proc/self/maps").stdout
        self.assertIn("libpapiary_core", maps)
        self.assertNotIn("libmpi", maps)


class PassingThrough(Case):
    def test_arguments_input_and_status(self):
        words = ["--help", "", "a b", "[x,y]", "++", "--", "--events"]
        echo = self.script('printf "<%s>" "$@" "$(cat)" "${PAPI_EVENTS-unset}"; exit 7')
        for command in [RUN, RUN[:-1]]:
            done = self.call(*command, echo, *words, stdin="input", status=7)
            self.assertEqual(done.stdout, "".join(f"<{word}>" for word in [*words, "input", "unset"]))

    def test_a_report_that_cannot_be_written_does_not_kill_the_program(self):
        reading, writing = os.pipe()
        os.close(reading)
        self.finish(self.start([*RUN, "true"], {}, stderr=writing))
        os.close(writing)
        (self.folder / "r.json").unlink()
        self.assertIn("File too large", self.call("sh", "-c", 'ulimit -f 0; exec "$@"', "-", *RUN, "true").stderr)
        self.assertEqual(self.files(), [])

    def test_a_program_that_cannot_run_is_named_with_the_cause(self):
        self.assertIn("cannot run absent: No such file", self.call(*RUN, "absent", status=2).stderr)
        (self.folder / "text").touch()
        self.assertIn("Permission denied", self.call(*RUN, "./text", status=2).stderr)
        self.assertIn("needs a program", self.call(*RUN, status=2).stderr)
        self.assertIn("--evnts is no option", self.call(PAPIARY, "run", "--evnts", "x", "--", "true", status=2).stderr)

    def test_a_setuid_program_runs_with_a_message(self):
        if os.getuid() != 0:
            self.skipTest("only root can give a file to another user")
        program = shutil.copy("/bin/true", self.folder)
        os.chown(program, 1, 1)
        os.chmod(program, 0o4755)
        self.assertIn("is setuid", self.call(*RUN, program).stderr)
        self.assertIsNone(self.read()[0][WHOLE].get(FAULTS))


class OwnCounting(Case):
    def assert_counts_as_alone(self, way):
        through_papi = f"{PROGRAMS}/../through_papi"
        self.need_counters()
        alone = self.call(through_papi, WITH_PAPI, way).stdout
        self.assertEqual((alone, self.call(through_papi, *RUN, WITH_PAPI, way).stdout), ("3000\n", "3000\n"))
        regions, report = self.read()
        self.assertEqual(report["problems"], [])
        self.assert_faults(regions[WHOLE], 23_000)

    def test_a_program_that_calls_papi_and_shuts_it_down(self):
        self.assert_counts_as_alone("c")

    def test_a_program_with_sets(self):
        self.assert_counts_as_alone("sets")

    def test_a_program_with_its_own_profile_program_gives_one_report(self):
        done = self.call(*RUN, WITH_PAPI, "profile")
        self.assertEqual((done.stderr.count("Profile of"), done.stdout), (1, "1\n"))
        self.assertEqual(self.calls(), {WHOLE: 1, WHOLE + "/before": 1, WHOLE + "/after": 1})

    def test_a_program_that_outlives_the_command_profiles_itself(self):
        late = f"(until test -e go; do sleep 0.01; done; PAPIARY_REPORT=own.json {WITH_PAPI} profile) >/dev/null 2>&1 &"
        self.call(*RUN, self.script(late))
        (self.folder / "go").touch()
        self.wait_for("own.json")
        self.assertEqual(self.calls("own.json")["before"], 1)

    def test_an_event_inside_the_process_names_the_way_to_count_it(self):
        for event in ["sde:::LIB::steps", "CUDA:::dram__bytes.sum"]:
            done = self.call(PAPIARY, "run", "--events", event, "--report", "r.json", "true")
            self.assertRegex(done.stderr, "only inside the program.*profile_program")


class Job(Case):
    def test_each_call_is_reported_with_its_bytes(self):
        self.assert_one_report_of_the_job(self.call(*TWO_RANKS, *RUN, WITH_MPI))

    def test_the_process_that_starts_mpi_is_reported_and_not_its_wrapper_or_helper(self):
        wrapper = self.script(f"/bin/true; {WITH_MPI} '{SERIAL} openmp'; /bin/true")
        self.assert_one_report_of_the_job(self.call(*TWO_RANKS, *RUN, "env", wrapper))

    def test_the_command_may_start_a_launcher_on_one_machine(self):
        self.assert_one_report_of_the_job(self.call(*RUN, *TWO_RANKS, WITH_MPI))

    def test_before_the_launcher_the_events_are_totals_of_the_job(self):
        self.call(*RUN, *TWO_RANKS, ODD_JOBS, "pages")
        regions, report = self.read()
        self.assert_faults(regions[WHOLE], 100_000)
        self.assertIn("Events are totals of the job", str(report["notes"]))

    def test_another_tool_sees_each_call_too(self):
        tool = """#include <dlfcn.h>
            #include <stdio.h>
            int MPI_Barrier(MPI_Comm comm) { puts("seen"); return NEXT(comm); }"""
        chain = '-DNEXT=((int (*)(MPI_Comm))dlsym(RTLD_NEXT, "MPI_Barrier"))'
        main = "\nint main(void) { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); return MPI_Finalize(); }"
        for way in ["-DNEXT=PMPI_Barrier", chain]:
            preloaded = f"LD_PRELOAD={self.build_with_mpi('tool.so', tool, way)}"
            self.assertEqual(self.call(*TWO_RANKS, "env", preloaded, *RUN, ODD_JOBS, "").stdout.count("seen"), 2)
            self.assertEqual((self.calls()[WHOLE + "/MPI_Barrier"], self.problems()), (2, ""))
        self.call(*TWO_RANKS, *RUN, self.build_with_mpi("linked", tool + main, "-DNEXT=PMPI_Barrier"))
        self.assertEqual((self.calls()[WHOLE + "/MPI_Barrier"], self.problems()), (2, ""))
        self.call(*TWO_RANKS, *RUN, self.build_with_mpi("linked", tool + main, chain))
        self.assertRegex(self.problems(), "time in MPI is missing, because calls such as MPI_Barrier go to")

    def test_a_second_job_says_that_it_replaces_the_report(self):
        job = " ".join(map(str, [*TWO_RANKS, WITH_MPI]))
        self.assertEqual(self.call(*RUN, self.script(f"{job}; {job}")).stderr.count("not the first MPI job"), 1)

    def test_an_interpreter_may_load_mpi_later(self):
        code = f"import ctypes; ctypes.CDLL('{PROGRAMS}/libmpi_module.so').exchange(None)"
        self.assert_one_report_of_the_job(self.call(*TWO_RANKS, *RUN, sys.executable, "-c", code))

    def test_a_job_that_profiles_itself_gives_one_report(self):
        self.assertEqual(self.call(*TWO_RANKS, *RUN, PROFILED).stderr.count("Profile of"), 1)
        self.assertEqual(self.calls(), {WHOLE: 2, WHOLE + "/(starting MPI)": 2, WHOLE + "/step": 20,
                                        WHOLE + "/step/MPI_Barrier": 20})

    def test_the_whole_runs_row_leaves_out_another_threads_wait_as_the_run_does(self):
        self.call(*TWO_RANKS, *RUN, ODD_JOBS, "listener")
        regions, report = self.read()
        self.assertGreater(regions[WHOLE + "/MPI_Recv"]["time"]["sum"], 0.2)
        self.assertAlmostEqual(regions[WHOLE]["useful_time"]["sum"], report["useful_time"]["sum"], delta=0.1)


class Fortran(Case):
    def test_each_binding_has_each_call_once(self):
        self.require("gfortran")
        compiler = self.require(MPICXX.replace("mpicxx", "mpif90"))
        for binding in ["MPIF_H", "USE_MPI", "MPI_F08"]:
            with self.subTest(binding):
                self.call(compiler, "-D" + binding, HERE / "mpi_program.F90", "-o", "program")
                self.assert_one_report_of_the_job(self.call(*TWO_RANKS, *RUN, "./program"))


class OtherMpi(Case):
    def test_a_program_of_the_other_mpi_runs_with_a_message(self):
        other = "mpich" if "libmpi.so.40" in self.call("ldd", WITH_MPI).stdout else "openmpi"
        compiler, launcher = self.require("mpicxx." + other), self.require("mpiexec." + other)
        if subprocess.run([compiler, HERE / "mpi_program.cpp", "-o", self.folder / "program"], check=False).returncode:
            self.skipTest("no headers of a second MPI")
        done = self.call(LAUNCH, launcher, "2", *RUN, "./program")
        self.assertEqual(done.stdout.count("sum 1"), 2)
        self.assertRegex(done.stderr, "time in MPI is missing.*the program uses .*libmpi.* was built for .*libmpi")
        for name in ["r.rank0.json", "r.rank1.json"]:
            self.assertEqual(self.calls(name), {WHOLE: 1, WHOLE + "/(starting MPI)": 1})
            self.assertNotIn("mpi_share", self.read(name)[1])
            self.assertIn("was built for", str(self.read(name)[1]["problems"]))


class Marks(Case):
    def test_three_languages_nest_in_one_report(self):
        self.require("gfortran")
        self.call("cmake", "-S", HERE / "marks", "-B", "build", "-DCMAKE_Fortran_FLAGS=-std=f2003 -Wall -Werror",
                  "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON")
        self.call("cmake", "--build", "build")
        self.assertEqual(self.call("build/marks").stderr, "")
        self.call(*RUN, "build/marks")
        self.assertEqual(list(self.calls().items())[-1], (WHOLE + "/in Fortran/in C/in C++", 3))
        self.assertEqual(self.read()[1]["problems"], [])
        self.call(*RUN, "build/fortran_alone")
        self.assertEqual(self.calls(), {WHOLE: 1, WHOLE + "/in Fortran": 3})

    def test_c99_and_old_cpp_need_no_flag_and_no_library(self):
        strict = ["-Wall", "-Wextra", "-Werror", "-I", INCLUDE]
        self.call(self.require("cc"), "-std=c99", "-pedantic", *strict, "-c", HERE / "marks/in_c.c")
        for standard in ["c++98", "c++14", "c++20"]:
            self.call("c++", "-std=" + standard, *strict, HERE / "marks/in_cpp.cpp", "in_c.o", "-xc++", "-",
                      stdin='extern "C" void in_c(); int main() { in_c(); }')
            self.call("./a.out")
            self.call(*RUN, "./a.out")
            self.assertEqual(list(self.calls()), [WHOLE, WHOLE + "/in C", WHOLE + "/in C/in C++"])


class Verbs(Case):
    def test_each_verbs_help_has_an_example(self):
        for verb in ["run", "show", "convert", "compare", "scale", "merge", "doctor", "events"]:
            self.assertIn(verb, self.call(PAPIARY, "--help").stdout)
            self.assertRegex(self.call(PAPIARY, verb, "--help").stdout, "Example:\n.*papiary " + verb)

    def test_events_searches_names_and_descriptions(self):
        by_name = self.call(PAPIARY, "events", "page-FAULTS").stdout
        self.assertRegex(by_name, "(?m)^perf::PAGE-FAULTS: (opens|does not open)")
        self.assertNotIn("TASK-CLOCK", by_name)
        self.assertIn("PAPI_TOT_CYC: ", self.call(PAPIARY, "events", "cycles", "total").stdout)
        self.assertRegex(self.call(PAPIARY, "events", "no such thing").stdout, "^0 of [1-9]")

    def test_doctor_names_each_feature_and_cause_once_and_has_the_rest_in_its_details(self):
        summary = self.call(PAPIARY, "doctor").stdout
        words = " ".join(summary.split())
        for feature in ["software events", "sampling", "group cpu", "group cache", "group energy"]:
            self.assertEqual(len(re.findall(f"(Works:|work:|,) {feature}", words)), 1, summary)
        self.assertLessEqual(words.count("this machine has no hardware counters"), 1, summary)
        self.assertLessEqual(summary.count("\n"), 25, summary)
        self.assertRegex(self.call(PAPIARY, "doctor", "--details").stdout, "(?s)\nWorks: .*cpu gives.*\nperf_event: ")

    def test_doctor_says_that_counting_and_sampling_work_where_they_do(self):
        self.need_counters()
        self.assertRegex(self.call(PAPIARY, "doctor").stdout, "Works: .*software events, sampling")
        self.assertRegex(self.call(PAPIARY, "doctor", PAPIARY_SAMPLE="off").stdout,
                         "Does not work: +sampling\n +because: +PAPIARY_SAMPLE")


run_cases(CASES)
