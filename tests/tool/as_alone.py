"""Under the command, a program runs as it does alone. See command_case.py for the arguments."""

import fcntl
import os
import pathlib
import pty
import re
import select
import signal
import subprocess
import sys
import termios
import time

from command_case import CASES, CONDA, ODD_JOBS, PAPIARY, RUN, SERIAL, TWO_RANKS, WHOLE, WITH_MPI, Case
from runs import LAUNCH, run_cases

WEAK_LARGE_COUNT = """
    #include <stdio.h>
    #if MPI_VERSION < 4
    int MPI_Allreduce_c(const void*, void*, MPI_Count, MPI_Datatype, MPI_Op, MPI_Comm);
    #endif
    #pragma weak MPI_Allreduce_c
    void add_up(void) {
      int one = 1, sum = 0;
      if (MPI_Allreduce_c) MPI_Allreduce_c(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
      else MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
      printf("sum %d\\n", sum);
    }"""
WEAK_PROGRAM = WEAK_LARGE_COUNT + "int main(void) { MPI_Init(0, 0); add_up(); return MPI_Finalize(); }"


class Alone(Case):
    def assert_as_alone(self, *program, launcher=(), status=0, **variables):
        """Returns what the program prints."""
        alone = self.call(*launcher, *program, status=status, **variables).stdout
        self.assertEqual(self.call(*launcher, *RUN, *program, status=status, **variables).stdout, alone)
        return alone

    def build_with_own_run_time(self, name, code):
        """It needs a version of libstdc++ that the system's lacks, and finds that by its run path."""
        (self.folder / "versions").write_text("GLIBCXX_9.9 { global: *; };")
        library = self.build("libstdc++.so.6", "int only_here(void) { return 7; }", "-Wl,--version-script=versions")
        return self.build(name, "int only_here(void);" + code, library, f"-Wl,-rpath,{self.folder}")

    def import_newer_module(self):
        module = self.build_with_own_run_time("module.so", "int answer(void) { return only_here(); }")
        return f"import ctypes; print(ctypes.CDLL('{module}').answer())"


class Libraries(Alone):
    def test_the_preloaded_libraries_need_the_c_library_alone_and_export_only_their_names(self):
        libraries = sorted(pathlib.Path(PAPIARY).parent.parent.glob("lib*/papiary/*.so"))
        self.assertEqual(len(libraries), 2)
        for library, more in zip(libraries, ["", "|libmpi"]):
            needed = re.findall(r"NEEDED.*\[(.*)\]", self.call(self.require("readelf"), "-d", library).stdout)
            self.assertIn("libc.so.6", needed)
            for name in needed:
                self.assertRegex(name, f"^(lib(c|m|dl|pthread)[.]|ld{more})")
            for line in self.call("nm", "-D", "--defined-only", library).stdout.splitlines():
                self.assertRegex(line, " (P?MPI_|papiary_|PAPIARY$)")

    def test_python_imports_a_module_with_a_newer_run_time(self):
        self.assertEqual(self.assert_as_alone(sys.executable, "-c", self.import_newer_module()), "7\n")

    def test_a_program_ships_a_run_time_that_is_too_old_for_the_command(self):
        program = self.build_with_own_run_time("program", "int main(void) { return only_here(); }")
        self.assert_as_alone(program, status=7, LD_LIBRARY_PATH=str(self.folder))
        self.assertEqual(self.calls(), {WHOLE: 1})

    def test_a_serial_program_finds_no_mpi(self):
        code = """#include <dlfcn.h>
            #include <stdio.h>
            int MPI_Init(int*, char***) __attribute__((weak));
            int main(void) {
              const char* earlier = dlerror();
              printf("%d %d %d", earlier != 0, dlsym(RTLD_DEFAULT, "MPI_Init") != 0, MPI_Init != 0);
            }"""
        self.assertEqual(self.assert_as_alone(self.build("program", code)), "0 0 0")

    def test_a_plugins_constructor_may_wait_for_threads(self):
        plugin = """#include <papiary/annotate.h>
            #include <pthread.h>
            static void join(void* (*work)(void*)) { pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0); }
            static void* mark(void* none) { papiary_begin_region("early"); papiary_end_region("early"); return none; }
            static void* start_another(void* none) { join(mark); return none; }
            __attribute__((constructor)) static void load(void) { join(start_another); }"""
        host = "#include <dlfcn.h>\nint main(int count, char** words) { return !dlopen(words[1], RTLD_NOW); }"
        program = [self.build("host", host), self.build("plugin.so", plugin)]
        for wrapper in [[], ["timeout", "30"]]:
            self.assert_as_alone(*wrapper, *program)
            self.assertEqual((self.calls(), self.problems()), ({WHOLE: 1, WHOLE + "/early": 1}, ""))


class Mpi4py(Alone):
    def setUp(self):
        super().setUp()
        self.python = "/usr/bin/python3"
        if subprocess.run([self.python, "-c", "import mpi4py"], capture_output=True, check=False).returncode:
            self.skipTest("no mpi4py")
        self.launcher = [LAUNCH, self.require("mpiexec.openmpi"), "1"]

    def test_it_imports_a_module_with_a_newer_run_time(self):
        code = "from mpi4py import MPI; " + self.import_newer_module()
        # hwloc's plugins would load the system's run time first.
        self.assertEqual(self.assert_as_alone(self.python, "-c", code, launcher=self.launcher, HWLOC_PLUGINS_PATH="none"), "7\n")
        self.assertIn(WHOLE + "/(starting MPI)", self.calls())

    def test_behind_a_wrapper_the_threads_count_from_before_the_import(self):
        (self.folder / "job.py").write_text(
            "import mmap, threading\n"
            "def touch():\n"
            "    pages = mmap.mmap(-1, 40_000 * mmap.PAGESIZE)\n"
            "    for at in range(0, len(pages), mmap.PAGESIZE): pages[at] = 1\n"
            "threads = [threading.Thread(target=touch) for _ in range(2)]\n"
            "for thread in threads: thread.start()\n"
            "for thread in threads: thread.join()\n"
            "from mpi4py import MPI\n")
        self.call(*self.launcher, *RUN, self.script(f"{self.python} job.py; true"))
        self.assert_faults(self.read()[0][WHOLE], 80_000)


class OtherPapi(Alone):
    def test_a_library_of_the_program_starts_its_own_papi(self):
        prefix = CONDA / "papi-7.2"
        if not prefix.exists():
            self.skipTest("no second PAPI")
        code = "#include <papi.h>\nint start(void) { return PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT; }"
        library = self.build("own.so", code, f"-I{prefix}/include", f"-L{prefix}/lib", "-lpapi", f"-Wl,-rpath,{prefix}/lib")
        program = self.build("program", "int start(void); int main(void) { return start(); }", library, "-Wl,-rpath,.")
        self.assert_as_alone(program)


class OlderMpich(Alone):
    def setUp(self):
        super().setUp()
        prefix = CONDA / "mpich-3.4"
        if "libmpich.so.12" not in self.call("ldd", WITH_MPI).stdout:
            self.skipTest("the command is not built with Debian's MPICH")
        if not prefix.exists():
            self.skipTest("no MPICH 3.4")
        (self.folder / "libmpich.so.12").symlink_to(prefix / "lib/libmpi.so.12")
        self.launcher = [LAUNCH, prefix / "bin/mpiexec", "2", "env", f"LD_LIBRARY_PATH={self.folder}:{prefix}/lib"]

    def test_a_job_has_its_calls_and_bytes(self):
        self.assert_one_report_of_the_job(self.call(*self.launcher, *RUN, WITH_MPI))

    def test_a_weak_large_count_call_works_in_the_program_and_in_a_later_module(self):
        host = """#include <dlfcn.h>
            int main(void) {
              MPI_Init(0, 0);
              ((void (*)(void))dlsym(dlopen("./late.so", RTLD_NOW), "add_up"))();
              return MPI_Finalize();
            }"""
        self.build_with_mpi("late.so", WEAK_LARGE_COUNT)
        for code in [WEAK_PROGRAM, host]:
            printed = self.assert_as_alone(self.build_with_mpi("program", code), launcher=self.launcher)
            self.assertEqual((printed, self.calls()[WHOLE + "/MPI_Allreduce"]), ("sum 2\n" * 2, 2))


class Gperftools(Alone):
    def test_its_timer_does_not_reach_the_program(self):
        if self.call("env", "LD_PRELOAD=libprofiler.so.0", "true").stderr:
            self.skipTest("no gperftools")
        for _ in range(20):
            self.call("env", "LD_PRELOAD=libprofiler.so.0", "CPUPROFILE=profile", "CPUPROFILE_FREQUENCY=1000", *RUN, "true")


class Process(Alone):
    def test_a_handler_on_a_small_stack_exits(self):
        code = """#include <signal.h>
            #include <sys/mman.h>
            #include <unistd.h>
            static void handle(int number) { _exit(3); }
            int main(void) {
              char* room = mmap(0, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + (1 << 19);
              stack_t stack = {room, 0, 8192};
              struct sigaction action = {.sa_handler = handle, .sa_flags = SA_ONSTACK};
              mprotect(room, 8192, PROT_READ | PROT_WRITE);
              sigaltstack(&stack, 0);
              sigaction(SIGSEGV, &action, 0);
              return room[-1];
            }"""
        self.assert_as_alone(self.build("program", code, "-Wl,-z,now"), status=3)
        self.assertEqual(self.read()[1]["facts"]["exit_status"], "3")

    def test_a_file_in_the_place_of_stderr_gets_no_report(self):
        code = "import os; os.close(2); os.write(os.open('data', os.O_WRONLY | os.O_CREAT), b'data')"
        self.assertIn("Profile of", self.call(*RUN, sys.executable, "-c", code).stderr)
        self.assertEqual((self.folder / "data").read_text(), "data")

    def test_streams_that_were_closed_stay_closed(self):
        show = "for i in 0 1 2; do test -e /proc/$$/fd/$i && echo $i >>open; done; true"
        self.call("sh", "-c", 'exec "$@" <&- 2>&-', "-", *RUN, "sh", "-c", show)
        self.assertEqual(((self.folder / "open").read_text(), self.calls()), ("1\n", {WHOLE: 1}))

    def test_a_child_in_the_background_keeps_no_pipe_open(self):
        script = self.script("(while ! test -e go; do sleep 0.01; done; touch done) <&- >&- 2>&- &")
        self.call(PAPIARY, "run", "--report", "stdout,stderr", script)
        (self.folder / "go").touch()
        self.wait_for("done")

    def test_a_pipe_ends_when_the_program_closes_it(self):
        process = self.start([*RUN, "sh", "-c", "exec >&-; read line"], {}, stdin=subprocess.PIPE)
        self.assertEqual(select.select([process.stdout], [], [], 30)[0], [process.stdout])
        self.finish(process, stdin="\n")

    def test_a_limit_on_addresses_is_left_to_the_program(self):
        program = self.build("program", "#include <stdlib.h>\nint main(void) { return !malloc(900 << 20); }")
        self.call("sh", "-c", 'ulimit -v 1000000; exec "$@"', "-", *RUN, *["env"] * 100, program)
        self.assertEqual(self.problems(), "")

    def test_errno_is_left_alone(self):
        code = """#include <errno.h>
            #include <papiary/annotate.h>
            #include <stdio.h>
            int main(void) {
              int at_start = errno;
              errno = EDOM;
              papiary_begin_region("first");
              papiary_end_region("first");
              printf("%d %d", at_start, errno == EDOM);
            }"""
        self.assertEqual(self.assert_as_alone(self.build("program", code)), "0 1")

    def test_the_mask_and_the_dispositions_are_the_callers_and_there_is_no_thread(self):
        def prepare():
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
            for number in [signal.SIGHUP, signal.SIGCHLD]:
                signal.signal(number, signal.SIG_IGN)
        show = ["grep", "-E", "^(Sig(Blk|Ign|Cgt)|Threads)", "/proc/self/status"]
        alone, watched = (self.finish(self.start(command, {}, preexec_fn=prepare)).stdout for command in (show, RUN + show))
        self.assertEqual((watched, watched.count("\n")), (alone, 4))

    def test_the_program_reads_the_watchers_counters_also_behind_a_wrapper(self):
        self.need_counters()
        process = self.start([*RUN, self.script(f"{SERIAL} waiting; true")], {"PAPIARY_SAMPLE": "off"})
        program = int(process.stdout.readline().split()[1])
        counters = [[link for link in pathlib.Path(f"/proc/{own}/fd").iterdir() if "perf_event" in os.readlink(link)]
                    for own in (process.pid, program)]
        maps = pathlib.Path(f"/proc/{program}/maps").read_text()
        os.kill(program, signal.SIGKILL)
        self.finish(process)
        self.assertEqual(([len(own) for own in counters], "libpapi." in maps), ([1, 1], False))


class Signals(Case):
    # Prints each signal that it gets, until SIGUSR2. Those of real time are queued, so none merge.
    LISTENER = [sys.executable, "-c",
                "import os, signal\n"
                "wanted = [signal.SIGRTMIN, signal.SIGTERM, signal.SIGINT, signal.SIGUSR2]\n"
                "signal.pthread_sigmask(signal.SIG_BLOCK, wanted)\n"
                "print(os.getpid(), flush=True)\n"
                "while (number := signal.sigwait(wanted)) != signal.SIGUSR2: print(int(number), flush=True)"]

    def state_of(self, process):
        try:
            return pathlib.Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0]
        except OSError:
            return "Z"

    def await_state(self, process, states):
        deadline = time.monotonic() + 30
        while self.state_of(process) not in states:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)

    def test_a_signal_to_the_command_or_its_group_arrives_once(self):
        for wrapper in [[], ["setsid"]]:
            process = self.start([*RUN, *wrapper, *self.LISTENER], {}, start_new_session=True)
            process.stdout.readline()
            for number in [signal.SIGRTMIN, signal.SIGTERM]:
                for send in [os.kill, os.killpg] * 3:
                    send(process.pid, number)
                    self.assertEqual(int(process.stdout.readline()), number)
                    time.sleep(0.05)
            process.send_signal(signal.SIGUSR2)
            self.assertEqual(self.finish(process).stdout, "")

    def test_a_signal_to_the_programs_parent_reaches_the_caller(self):
        notifier = ["sh", "-c", "kill -USR1 $PPID; while ! test -e told; do sleep 0.01; done"]
        self.call("bash", "-c", 'trap "touch told" USR1; "$@" & wait $!; wait $!', "-", *RUN, *notifier)

    def test_the_program_does_not_outlive_a_command_that_is_killed(self):
        process = self.start([*RUN, *self.LISTENER], {})
        program = int(process.stdout.readline())
        process.kill()
        self.finish(process, -signal.SIGKILL)
        self.await_state(program, "Z")

    def test_a_terminal_stops_continues_and_interrupts(self):
        shell = ("import os, signal, subprocess, sys\n"
                 "def foreground():\n"
                 "    os.setpgid(0, 0)\n"
                 "    signal.signal(signal.SIGTTOU, signal.SIG_IGN)\n"
                 "    os.tcsetpgrp(0, os.getpid())\n"
                 "    for number in [signal.SIGTTOU, signal.SIGINT]: signal.signal(number, signal.SIG_DFL)\n"
                 "job = subprocess.Popen(sys.argv[1:], preexec_fn=foreground).pid\n"
                 "print('stopped by', os.WSTOPSIG(os.waitpid(job, os.WUNTRACED)[1]), flush=True)\n"
                 "os.killpg(job, signal.SIGCONT)\n"
                 "print('ended by', os.WTERMSIG(os.waitpid(job, 0)[1]), flush=True)")
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        process = self.start([sys.executable, "-c", shell, *RUN, "cat"], {}, stdin=terminal, start_new_session=True,
                             preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        for keys, answer in [(b"one\n", "one"), (b"\x1a", f"stopped by {signal.SIGTSTP:d}"), (b"two\n", "two"),
                             (b"\x03", f"ended by {signal.SIGINT:d}")]:
            os.write(keyboard, keys)
            self.assertEqual(process.stdout.readline(), answer + "\n")
        self.assertIn("Partial report: saved on SIGINT", self.finish(process).stderr)

    def test_a_program_that_is_stopped_and_continued_alone_ends(self):
        process = self.start([*RUN, *self.LISTENER], {})
        program = int(process.stdout.readline())
        os.kill(program, signal.SIGSTOP)
        self.await_state(program, "T")
        for number in [signal.SIGCONT, signal.SIGUSR2]:
            os.kill(program, number)
        self.finish(process)


class Calls(Alone):
    def test_a_weak_large_count_call_works(self):
        program = self.build_with_mpi("program", WEAK_PROGRAM)
        self.assertEqual(self.assert_as_alone(program, launcher=TWO_RANKS), "sum 2\n" * 2)

    def test_another_thread_frees_a_datatype_during_a_send(self):
        self.call(*TWO_RANKS, *RUN, ODD_JOBS, "freed_type", MALLOC_PERTURB_="85", GLIBC_TUNABLES="glibc.malloc.tcache_count=0")
        self.assertEqual(self.read()[0][WHOLE + "/MPI_Ssend"]["bytes_sent"]["sum"], 800)

    def test_an_error_is_returned_or_thrown(self):
        for scenario, printed in [("refused", "refused"), ("throwing", "thrown")]:
            self.assertEqual(self.assert_as_alone(ODD_JOBS, scenario, launcher=TWO_RANKS).count(printed), 2)
        self.assertEqual(self.calls()[WHOLE + "/MPI_Barrier"], 4)


run_cases(CASES)
