"""The command's report is right, or says what it lacks. See command_case.py for the arguments."""

import os
import pathlib
import re
import signal
import socket
import sys

from command_case import CASES, ODD_JOBS, PAPIARY, PROGRAMS, RUN, SERIAL, TWO_RANKS, WHOLE, WITH_MPI, WITH_PAPI, Case
from runs import FAULTS, run_cases

ONE_RANK = [*TWO_RANKS[:-1], "1"]
CLOCK = "perf::TASK-CLOCK"


class Totals(Case):
    def test_the_run_goes_on_through_an_exec(self):
        self.call(*RUN, "bash", "-c", "sleep 0.5 && sleep 0.05")
        self.assertGreaterEqual(self.read()[0][WHOLE]["time"]["sum"], 0.55)

    def test_the_regions_from_before_an_exec_stay(self):
        code = """#include <papiary/annotate.h>
            #include <unistd.h>
            int main(int count, char** words) {
              papiary_begin_region("setup");
              papiary_end_region("setup");
              execv(words[1], words + 1);
            }"""
        self.call(*RUN, self.build("first", code), SERIAL, "openmp")
        self.assertEqual(self.calls(), {WHOLE: 1, WHOLE + "/setup": 1, WHOLE + "/loop": 1})

    def test_each_way_to_exit_gives_the_totals_and_the_regions(self):
        for way in ["exit_on_a_thread", "_Exit", "wide"]:
            self.assertIn("Profile of", self.call(*RUN, SERIAL, way).stderr)
            self.assertEqual((self.calls(), self.problems()), ({WHOLE: 1, WHOLE + "/main": 1, WHOLE + "/main/step": 3}, ""))
            for path in ["", "/main/step"]:
                self.assert_faults(self.read()[0][WHOLE + path], 5000)

    def test_a_static_program_has_its_totals(self):
        code = """#include <sys/mman.h>
            #include <unistd.h>
            int main(void) {
              long page = getpagesize();
              char* pages = mmap(0, 5000 * page, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
              for (long i = 0; i < 5000; ++i) pages[i * page] = 1;
              return 5;
            }"""
        self.build("plain", code, "-static")
        for wrapper in [[], ["env"], [self.script('exec "$@"')]]:
            self.call(*RUN, *wrapper, "./plain", status=5)
            self.assertRegex(self.problems(), "plain (is statically linked|seems to be static).*MPI calls")
            self.assertEqual(self.read()[1]["facts"]["program"], "plain")
            self.assert_faults(self.read()[0][WHOLE], 5000)

    def test_a_files_name_is_of_the_commands_folder_and_the_programs_name(self):
        (self.folder / "case").mkdir()
        self.call(PAPIARY, "run", "--report", "run.json,%x.txt", "--", "sh", "-c", "cd case && exec /bin/true")
        self.assertEqual((self.files(), list((self.folder / "case").iterdir())), (["case", "run.json", "true.txt"], []))

    def test_empty_regions_show_their_cost_and_lose_it_on_request(self):
        self.need_counters()
        run = [PAPIARY, "run", "--events", "task-clock", "--report", "r.json"]
        self.call(*run, SERIAL, "empty")
        regions, report = self.read()
        stated, counted = report["metrics"][2]["overhead"] * 100_000, regions[WHOLE + "/empty"][CLOCK]["sum"]
        self.assertTrue(counted / 3 < stated < counted * 3, (stated, counted))
        self.assertIn("measuring took over 5% of the run", str(report["notes"]))
        self.call(*run, "--subtract-overhead", SERIAL, "empty")
        less, report = self.read()
        self.assertTrue(report["metrics"][2]["overhead_subtracted"])
        self.assertLess(less[WHOLE + "/empty"][CLOCK]["sum"], counted * 0.7)
        self.assertLess(less[WHOLE][CLOCK]["sum"], regions[WHOLE][CLOCK]["sum"])

    def test_a_report_has_the_command_line_and_the_peak_memory(self):
        self.call(*RUN, "env", "A=it's", "B=", self.script(f"{SERIAL} openmp; true"))
        report = self.read()[1]
        self.assertEqual(report["facts"]["command"], f"env 'A=it'\\''s' B= {self.folder}/script")
        self.assertGreater(report["peak_memory"]["max"], 5000 * os.sysconf("SC_PAGE_SIZE"))


class UserEvents(Case):
    def test_an_event_of_the_users_file_counts(self):
        self.need_counters()
        through_papi = f"{PROGRAMS}/../through_papi"
        cpus = "".join(f"CPU,{pmu}\n" for pmu in self.call(through_papi, WITH_PAPI, "pmus").stdout.split())
        (self.folder / "events").write_text(cpus + "EVENT,TWICE,DERIVED_POSTFIX,N0|2|*|,perf::PAGE-FAULTS\n")
        self.call(through_papi, PAPIARY, "run", "--events", "TWICE,page-faults", "--report", "r.json",
                  SERIAL, "openmp", PAPI_USER_EVENTS_FILE="events")
        for region in self.read()[0].values():
            self.assert_faults(region, 20_000)
            self.assertEqual(region["TWICE"]["sum"], 2 * region[FAULTS]["sum"])


class Ranks(Case):
    def test_the_share_in_mpi_is_that_of_the_thread_that_started_it(self):
        self.call(*TWO_RANKS, *RUN, ODD_JOBS, "on_a_thread")
        regions, report = self.read()
        in_mpi = report["mpi_share"]["max"] * report["run_time"]["max"]
        self.assertAlmostEqual(in_mpi, regions[WHOLE + "/MPI_Barrier"]["time"]["max"], delta=0.1)
        self.assertEqual((in_mpi > 0.3, self.problems()), (True, ""))

    def test_large_count_calls_are_seen_or_the_time_in_mpi_is_missing(self):
        newer = self.build("newer.so", "int PMPI_Send_c(void) { return 0; }")
        self.call(*TWO_RANKS, "env", f"LD_PRELOAD={newer}", *RUN, ODD_JOBS, "uneven")
        core = next(pathlib.Path(PAPIARY).parent.parent.glob("lib*/papiary/*core.so"))
        is_wrapped = "MPI_Send_c" in self.call(self.require("nm"), "-D", core).stdout
        self.assertEqual(("mpi_share" in self.read()[1], "has large-count calls" in self.problems()),
                         (is_wrapped, not is_wrapped))

    def test_a_rank_that_only_pals_or_pmix_tells_has_a_file(self):
        for variable in ["PALS_RANKID", "PMIX_RANK"]:
            names = [f"{variable}.rank{rank}.json" for rank in range(3)]
            for rank in range(3):
                self.call(PAPIARY, "run", "--report", variable + ".json", "true", **{variable: str(rank)})
            self.assertEqual([name for name in self.files() if name.startswith(variable)], names)
            self.assertIn("Profile of 3 ranks", self.call(PAPIARY, "merge", *names).stdout)

    def test_a_job_with_a_rank_outside_the_command_ends_with_the_cause(self):
        done = self.call(*ONE_RANK, *RUN, WITH_MPI, ":", "-n", "1", WITH_MPI, status=None, PAPIARY_HANG_LIMIT="1 s")
        self.assertRegex(done.stderr, "rank 0 has waited for 1.00 s .* without `papiary run`.*PAPIARY_HANG_LIMIT")
        self.assertNotIn("sum", done.stdout)

    def test_the_heading_names_both_programs_of_a_job(self):
        (self.folder / "ocean").symlink_to(WITH_MPI)
        done = self.call(*ONE_RANK, *RUN, WITH_MPI, ":", "-n", "1", *RUN, "./ocean")
        self.assertIn("\nmpi_program + ocean, ", done.stderr)

    def test_jobs_that_run_at_once_under_one_command_have_no_events(self):
        self.need_counters()
        job = " ".join(map(str, [*ONE_RANK, ODD_JOBS]))
        self.call(*RUN, self.script(f"{job} waiting & until test -e ready0; do sleep 0.01; done; {job} ''; touch go; wait"))
        self.assertEqual((self.read()[0][WHOLE][FAULTS], "several jobs have run at once" in self.problems()), (None, True))

    def test_a_watcher_that_does_not_answer_costs_its_ranks_figures_alone(self):
        launcher = self.start([*TWO_RANKS, *RUN, ODD_JOBS, "waiting"], {})
        self.wait_for("ready1")
        watcher = int((self.folder / "ready1").read_text().split()[1])
        os.kill(watcher, signal.SIGSTOP)
        try:
            (self.folder / "go").touch()
            self.wait_for("r.json")
        finally:
            os.kill(watcher, signal.SIGCONT)
        self.finish(launcher)
        self.assertEqual(self.calls()[WHOLE], 1)
        self.assertRegex(str(self.read()[1]["problems"]), "its watcher did not answer")


class Spawning(Case):
    def test_spawned_workers_are_said_to_be_missing(self):
        # Open MPI's shared memory does not reach from one job to another.
        is_open_mpi = "libmpi.so.40" in self.call("ldd", ODD_JOBS).stdout
        launcher = ONE_RANK + "--mca btl self,tcp --mca btl_tcp_if_include lo".split() * is_open_mpi
        for command in [[*launcher, *RUN], [*RUN, *launcher]]:
            self.assertEqual(self.call(*command, ODD_JOBS, "spawning").stderr.count("Profile of"), 1)
            self.assertIn("workers that the job has spawned are missing", self.problems())


class Damage(Case):
    def test_the_watcher_survives_whatever_the_program_writes_to_the_memory(self):
        code = """#include <papiary/annotate.h>
            #include <stdio.h>
            #include <stdlib.h>
            int main(int count, char** words) {
              for (char name[] = "a"; *name < 'f'; ++*name) papiary_begin_region(name);
              for (char name[] = "e"; *name > 'b'; --*name) papiary_end_region(name);
              char line[500];
              unsigned long *from, *to;
              FILE* maps = fopen("/proc/self/maps", "r");
              while (fgets(line, sizeof line, maps) && !strstr(line, "papiary-regions")) {}
              sscanf(line, "%p-%p", (void**)&from, (void**)&to);
              int seed = atoi(words[1]);
              srand(seed);
              if (seed < 2) memset(from, -seed, 8 * (to - from));
              for (int i = 0; i < seed; ++i) {
                unsigned long* word = from + rand() % (to - from);
                unsigned long junk[] = {0, -1, rand(), *word + 8, from[rand() % (to - from)], (unsigned long)word};
                *word = junk[rand() % 6];
              }
              _Exit(0);
            }"""
        program = self.build("program", code)
        noticed = 0
        for seed in range(120):
            self.call(*RUN, program, str(seed))
            self.assertEqual(self.read()[0][WHOLE]["calls"]["sum"], 1)
            noticed += "has written over the recorder's memory" in self.problems()
            self.assertGreaterEqual(noticed, min(seed + 1, 2))
            (self.folder / "r.json").unlink()


class OtherUser(Case):
    def test_another_user_gets_no_answer_and_no_memory(self):
        if os.getuid() != 0:
            self.skipTest("only root can become another user")
        process = self.start([*RUN, SERIAL, "waiting"], {})
        program = int(process.stdout.readline().split()[1])
        name = re.search("PAPIARY_WATCHER=([^\0]*)", pathlib.Path(f"/proc/{program}/environ").read_text())[1]
        shared = re.search(r"(?m)^(\S+).*papiary-regions", pathlib.Path(f"/proc/{program}/maps").read_text())[1]

        def reaches(user):
            """Whether that user is answered, and can open the memory."""
            os.seteuid(user)
            try:
                with socket.socket(socket.AF_UNIX) as own:
                    own.connect(("\0" + name).ljust(108, "\0"))
                    attach = bytes(1 + 8 + 8 + 8 + 8)
                    try:
                        own.sendall(len(attach).to_bytes(8, sys.byteorder) + attach)
                        answered = bool(own.recv(1))
                    except ConnectionError:
                        answered = False
                return answered, os.access(f"/proc/{program}/map_files/{shared}", os.R_OK, effective_ids=True)
            finally:
                os.seteuid(0)
        self.assertEqual((reaches(65534), reaches(0)), ((False, False), (True, True)))
        process.terminate()
        self.finish(process, -signal.SIGTERM)


run_cases(CASES)
