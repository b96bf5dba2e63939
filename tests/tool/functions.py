"""The command names a program's hot functions. See command_case.py for the arguments."""

import csv
import html
import os
import re
import socket

from command_case import CASES, PAPIARY, WHOLE
from runs import FAULTS, run_cases
from sampled_case import SAMPLE, SampledCase

THREE = """OWN void sixty(void) { BURN(0.12); }
    OWN void thirty(void) { BURN(0.06); }
    OWN void ten(void) { BURN(0.02); }
    OWN void step(void) { sixty(); thirty(); ten(); }
    int main(int count, char** words) { for (int i = 0; i < 5 * atoi(words[1]); ++i) step(); }"""


class Shares(SampledCase):
    def assert_three(self):
        for name, share in [("sixty", 0.6), ("thirty", 0.3), ("ten", 0.1)]:
            self.assertAlmostEqual(self.own()[name] / sum(self.own().values()), share, delta=0.05)
            stacks = [path for path in self.rows("stacks") if path[-1] == name]
            self.assertEqual([(path[0], *path[-3:-1]) for path in stacks], [("_start", "main", "step")])
        self.assertGreater(self.functions()["step"]["with_callees"]["sum"], 0.9 * self.of_run("cpu_time"))
        self.assertEqual(self.problems().count("sampled"), 0)

    def test_three_functions_have_their_shares_callers_and_lines(self):
        self.build("three", THREE, "-g")
        table = self.call(*self.as_ordinary_user(), "./three", "4").stderr
        self.assert_three()
        self.assertRegex(table, r"\nsixty +(5\d|6\d)% +program.c:1\nthirty .*program.c:2\nten ")
        table = self.call(PAPIARY, "show", "--functions", "r.json").stdout
        self.assertRegex(table, r"\nsixty +(5\d|6\d)% +~2\.\d s +~2\.\d s +three +program.c:1\n")
        self.assertRegex(table, r"\nstep +- +- +~[34]\.\d s +three\n")
        self.assertRegex(table, r"\nthree +(9\d|100)% ")

    def test_dynamic_symbols_or_a_static_program_will_do(self):
        for options in [["-s", "-rdynamic"], ["-static"]]:
            self.call(*SAMPLE, self.build("three", THREE, *options), "2")
            self.assert_three()

    def test_threads_and_child_processes_add_up(self):
        code = """OWN void* in_thread(void* none) { BURN(0.6); return none; }
            OWN void in_child(void) { BURN(0.6); }
            int main(void) {
              pthread_t threads[2];
              if (fork() == 0) return in_child(), 0;
              for (int i = 0; i < 2; ++i) pthread_create(threads + i, 0, in_thread, 0);
              for (int i = 0; i < 2; ++i) pthread_join(threads[i], 0);
              wait(0);
            }"""
        self.call(*SAMPLE, self.script(f"{self.build('program', code)}; true"))
        self.assert_seconds(self.own()["in_thread"], 1.15, delta=0.15)
        self.assert_seconds(self.own()["in_child"], 0.55, delta=0.1)

    def test_a_thread_is_found_whose_parent_was_too_short_to_be(self):
        code = """OWN void* link_of(void* left) {
              pthread_t next;
              if (left) return pthread_create(&next, 0, link_of, (char*)left - 1), pthread_detach(next), left;
              BURN(0.5);
              exit(0);
            }
            int main(void) { link_of((char*)3000); pause(); }"""
        self.call(*SAMPLE, self.build("program", code))
        self.assert_seconds(self.own()["link_of"], 0.45, delta=0.12)

    def test_a_loop_with_the_period_of_the_sampling_has_no_bias(self):
        code = """static int half(void) { return (long)(seconds_of(CLOCK_MONOTONIC) / 0.002) % 2; }
            OWN void even(void) { while (half() == 0) {} }
            OWN void odd(void) { while (half() == 1) {} }
            int main(void) {
              double in_even = 0;
              for (double start; (start = CPU) < 1.5; odd()) even(), in_even += CPU - start;
              printf("%f", in_even / CPU);
            }"""
        true_share = float(self.call(*SAMPLE, self.build("program", code)).stdout)
        even, odd = (self.functions()[name]["with_callees"]["sum"] for name in ("even", "odd"))
        self.assertAlmostEqual(even / (even + odd), true_share, delta=0.15)

    def test_a_reset_forgets_the_samples_so_far(self):
        code = """#include <papiary/annotate.h>
            OWN void warm_up(void) { BURN(0.2); }
            OWN void work(void) { BURN(0.2); }
            void reset(void);
            int main(void) { papiary_begin_region("all"); warm_up(); reset(); work(); papiary_end_region("all"); }"""
        (self.folder / "reset.cpp").write_text(
            '#include <papiary/annotate.hpp>\nextern "C" void reset() { papiary::reset_profile(); }')
        self.call(*SAMPLE, self.build("program", code, "reset.cpp", "-lstdc++"))
        self.assertNotIn("warm_up", self.functions())
        self.assert_seconds(self.own()["work"], 0.2, delta=0.04)
        self.assertLess(self.of_run("cpu_time"), 0.35)


class Names(SampledCase):
    def test_code_without_a_symbol_goes_by_its_library(self):
        code = """OWN void before(void) { asm(""); }
            static OWN void hidden(void) { BURN(0.3); }
            OWN void entry(void) { before(); hidden(); }"""
        library = self.build("libfast.so.3.1", code, "-s", "-fno-toplevel-reorder")
        program = self.build("program", "void entry(void); int main(void) { entry(); }", library, "-Wl,-rpath,$ORIGIN")
        self.assertRegex(self.call(*SAMPLE, program).stderr, r"\nlibfast.so +([6-9]\d|100)%")
        self.assertNotIn("before", self.functions())
        self.assertIn(("main", "entry", "libfast.so"), [path[-3:] for path in self.rows("stacks")])

    def test_a_library_that_replaces_another_has_its_own_names(self):
        for name in ["aaaa", "bbbb"]:
            self.build(name + ".so", f"OWN void {name}(void) {{ BURN(0.07); }}")
        code = """#include <string.h>
            static void *library, *last;
            static char *way, *name;
            void* swap(void* none) {
              char path[99];
              sprintf(path, "./%s.so", *way == 'c' ? "one" : name);
              library = dlopen(path, RTLD_NOW);
              return none;
            }
            static inline __attribute__((always_inline)) void use(char* next) {
              pthread_t thread;
              char copy[99];
              if (library) dlclose(library);
              sprintf(copy, "cp %s.so one.so", name = next);
              if (*way == 'c' && system(copy)) abort();
              if (strstr(way, "thread")) pthread_create(&thread, 0, swap, 0), pthread_join(thread, 0); else swap(0);
              void* function = dlsym(library, name);
              if (function == last) puts("same address");
              ((void (*)(void))(last = function))();
            }
            OWN void use_a(void) { use("aaaa"); }
            OWN void use_b(void) { use("bbbb"); }
            int main(int count, char** words) { way = words[1]; for (int i = 0; i < 5; ++i) use_a(), use_b(); }"""
        program = self.build("program", code)
        for way in ["plainly", "in a short thread", "copied over it", "copied over it, in a short thread"]:
            with self.subTest(way):
                self.assertIn("same address", self.call(*SAMPLE, program, way).stdout)
                pairs = {path[-2:] for path in self.rows("stacks") if path[-1] in ("aaaa", "bbbb")}
                self.assertEqual(pairs, {("use_a", "aaaa"), ("use_b", "bbbb")})

    def test_a_program_that_execs_has_the_names_of_each(self):
        code = """OWN void NAME(void) { BURN(0.25); }
            void* next(void* words) { BURN(0.1); execv(*(char**)words, words); return 0; }
            int main(int count, char** words) {
              pthread_t thread;
              NAME();
              if (count == 2) pthread_create(&thread, 0, next, words + 1), pause();
              if (count == 3) execv(words[1], words + 1);
            }"""
        names = ["one", "two", "six"]
        self.call(*SAMPLE, *(self.build(name, code, "-no-pie", f"-DNAME=in_{name}") for name in names))
        for name in names:
            self.assert_seconds(self.rows("functions")[name, "in_" + name]["time"]["sum"], 0.25, delta=0.06)
        self.assertEqual(sum(path[-1].startswith("in_") for path in self.rows("functions")), 3)

    def test_names_are_demangled_and_short_unless_that_would_confuse_two(self):
        code = """#include <map>
            namespace app {
            struct Pair {
              OWN void compute(int) const { BURN(0.06); }
              OWN bool operator<(Pair) { BURN(0.06); return true; }
              OWN operator long() { BURN(0.06); return 1; }
            };
            template <class T, int> struct Vector {};
            template <class T, int N> OWN void operator*(Vector<T, N>, T) { BURN(0.06); }
            template <class T, int N> OWN void operator>>(Vector<T, N>, T) { BURN(0.06); }
            template <class T> OWN std::map<T, int>* fill(T*) { BURN(0.06); return nullptr; }
            namespace { OWN void local() { BURN(0.06); } }
            }
            template <class T> OWN void construct() { BURN(0.06); }
            namespace a::in { OWN void run() { BURN(0.06); } }
            namespace b::in { OWN void run() { BURN(0.06); } }
            int main() {
              app::Pair pair;
              pair.compute(1), pair < pair, long(pair), app::local(), a::in::run(), b::in::run();
              app::fill<char>(nullptr), app::fill<std::map<long, long>>(nullptr);
              construct<int>(), app::Vector<int, 3>{} * 1, app::Vector<app::Pair, 3>{} >> pair;
              [](int) OWN { BURN(0.06); }(1);
            }"""
        self.call(*SAMPLE, self.build("program", code, "-w", language="c++", compiler="c++"))
        table = self.call(PAPIARY, "show", "--functions", "r.json").stdout
        self.assertEqual(set(re.findall(r"(?m)^(\S.*?) +\d+% .* program$", table)),
                         {"Pair::compute", "Pair::operator<", "Pair::operator long", "app::local", "a::in::run",
                          "b::in::run", "app::fill<char>", "app::fill<...>", "main::{lambda#1}", "construct<int>",
                          "app::operator* <int, 3>", "app::operator>> <app::Pair, 3>"})
        self.assertIn("app::Pair::compute", self.own())

    def test_odd_names_are_text_in_every_format(self):
        names = ["<b>&amp;", "=x" * 1000]
        code = "".join(f'OWN void f{i}(void) asm("\\"{name}\\""); void f{i}(void) {{ BURN(0.15); }}\n'
                       for i, name in enumerate(names)) + "int main(void) { f0(); f1(); }"
        self.call(*SAMPLE, self.build("<i>&", code))
        for ending in ["txt", "html", "csv", "folded", "json"]:
            self.call(PAPIARY, "convert", "r.json", "copy." + ending, PAPIARY_DETAILS="1")
        text, page, table, folded, copy = ((self.folder / f"copy.{ending}").read_text()
                                           for ending in ["txt", "html", "csv", "folded", "json"])
        self.assertEqual(copy, (self.folder / "r.json").read_text())
        self.assertNotRegex(page, "<b>&|<i>&")
        paths = {(row["record"], row["path"]) for row in csv.DictReader(table.splitlines())}
        for name in names:
            self.assertIn(name, self.own())
            self.assertIn(f"  {name}\n", text)
            self.assertIn(f"<span>{html.escape(name)}</span>", page)
            self.assertIn(("functions", "<i>&/" + name), paths)
            self.assertRegex(folded, f"(?m);main;{name.replace(';', '%3b')} [12]\\d{{8}}$")

    def test_a_separate_debug_file_is_used_and_no_server_is_asked(self):
        program = self.build("program", "static OWN void inner(void) { BURN(0.2); } int main(void) { inner(); }", "-g")
        self.call(self.require("objcopy"), "--only-keep-debug", program, "program.debug")
        self.call("objcopy", "--strip-all", "--add-gnu-debuglink=program.debug", program)
        self.assertRegex(self.call(*SAMPLE, program).stderr, r"\ninner .* program.c:1\n")
        (self.folder / "program.debug").unlink()
        with socket.create_server(("127.0.0.1", 0)) as server:
            self.call(*SAMPLE, program, DEBUGINFOD_URLS=f"http://127.0.0.1:{server.getsockname()[1]}")
            server.setblocking(False)
            self.assertRaises(BlockingIOError, server.accept)
        self.assertNotIn("inner", self.own())
        self.assertNotRegex(self.call("nm", "-D", PAPIARY).stdout, "dwfl_|debuginfod")

    def test_folded_stacks_are_the_regions_of_a_program_that_marks_some(self):
        code = """#include <papiary/annotate.h>
            int main(void) { papiary_begin_region("marked"); BURN(0.1); papiary_end_region("marked"); }"""
        self.call(*SAMPLE, self.build("program", code))
        for options, line in [([], WHOLE + ";marked "), (["--regions"], WHOLE + ";marked "), (["--functions"], ";main ")]:
            self.call(PAPIARY, "convert", *options, "r.json", "r.folded")
            self.assertIn(line, (self.folder / "r.folded").read_text())
        self.assertIn("ends in .folded", self.call(PAPIARY, "convert", "--functions", "r.json", "r.csv", status=2).stderr)


class Gaps(SampledCase):
    def test_the_kernel_short_threads_and_lost_samples_are_told(self):
        code = """static char buffer[1 << 20];
            void* brief(void* none) { BURN(0.001); return none; }
            OWN void seen(void) { BURN(0.2); }
            int main(int count, char** words) {
              pthread_t thread;
              int zeros = open("/dev/zero", O_RDONLY);
              seen();
              if (*words[1] == 'k') for (double end = CPU + 0.6; CPU < end;) read(zeros, buffer, sizeof buffer);
              while (*words[1] == 't' && seconds_of(CLOCK_PROCESS_CPUTIME_ID) < 0.8)
                pthread_create(&thread, 0, brief, 0), pthread_join(thread, 0);
              if (*words[1] == 'l') { kill(getppid(), SIGSTOP); BURN(0.6); kill(getppid(), SIGCONT); usleep(200000); }
              seen();
            }"""
        program = self.build("program", code, "-w")
        for gap, words in [("kernel", "in the kernel"), ("thread", "in threads that were short"), ("lost", "in lost samples")]:
            with self.subTest(gap):
                self.assertRegex(self.call(*SAMPLE, program, gap).stderr, r"not sampled: .*[456]\d% " + words)
                self.assertAlmostEqual(self.of_run(f"unsampled_{gap}_time"), 0.55, delta=0.15)
                self.assert_seconds(self.own()["seen"], 0.4, delta=0.06)

    def test_a_stack_that_is_cut_off_is_marked_and_its_leaf_counts(self):
        code = """OWN void leaf(void) { BURN(0.3); }
            OWN void large(void) { volatile char frame[20000]; frame[0] = 0; leaf(); }
            int main(void) { large(); }"""
        table = self.call(*SAMPLE, "--details", self.build("program", code)).stderr
        self.assertRegex(table, r"(9\d|100)% of the stacks were cut off")
        self.assert_seconds(self.own()["leaf"], 0.3, delta=0.04)
        self.assertEqual(self.rows("stacks")["(callers cut off)",]["kind"], "cut_off")
        self.assertIn(("(callers cut off)", "large", "leaf"), self.rows("stacks"))

    def test_stacks_lead_through_recursion_realigned_frames_and_signal_handlers(self):
        code = """OWN void handler(int number) { BURN(0.2); }
            OWN void aligned(int size) { _Alignas(64) volatile char a[64], b[size]; a[0] = b[0] = 0; raise(SIGUSR1); }
            OWN void again(int depth) { depth ? again(depth - 1) : aligned(getpid() % 8 + 1); }
            int main(void) { signal(SIGUSR1, handler); again(20); }"""
        self.call(*SAMPLE, self.build("program", code))
        stack = next(path for path in self.rows("stacks") if path[-1] == "handler")
        self.assertRegex(";".join(stack), "^_start;.*;main;again;aligned;.*;handler$")
        self.assert_seconds(self.functions()["again"]["with_callees"]["sum"], 0.2, delta=0.04)

    def test_the_watcher_lets_go_of_programs_that_have_ended(self):
        self.build("program", 'asm(".globl " LONG "; " LONG ":"); int main(void) { BURN(0.1); }'.replace("LONG", f'"{"x" * 2_000_000}"'))
        memory = "grep RssAnon /proc/$PPID/status"
        done = self.call(*SAMPLE, "sh", "-c", f"for i in $(seq 12); do cp program $i; ./$i; {memory}; done")
        kilobytes = [int(line.split()[1]) for line in done.stdout.splitlines()]
        self.assertRegex(done.stderr, r"\nfunction .* library\n(main .* \d+\n){8}")
        self.assertLess(kilobytes[-1] - kilobytes[2], 8000)

    def test_a_short_run_lists_no_function(self):
        table = self.call(*SAMPLE, self.build("program", "int main(void) { BURN(0.005); }")).stderr
        self.assertRegex(table, r"Hot code cannot be told from \d samples? of .* CPU time\n")
        self.assertNotIn("\nmain", table)
        self.call(PAPIARY, "run", "--report", "r.folded", "true")
        self.assertIn(WHOLE, (self.folder / "r.folded").read_text())

    def test_without_permission_the_run_goes_on_with_one_line(self):
        code = """#include <errno.h>
            #include <linux/filter.h>
            #include <linux/seccomp.h>
            #include <sys/prctl.h>
            #include <sys/syscall.h>
            int main(int count, char** words) {
              struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_perf_event_open, 0, 1),
                BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
              struct sock_fprog filter = {4, rules};
              prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
              prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
              execv(words[1], words + 1);
            }"""
        done = self.call(self.build("forbid", code), PAPIARY, "run", "--report", "r.json", "echo", "ran")
        self.assertEqual(done.stdout, "ran\n")
        self.assertRegex(done.stderr, r"\Apapiary: no functions were sampled: .*seccomp filter.*\n\Z")
        summary = " ".join(self.call("./forbid", PAPIARY, "doctor").stdout.split())
        self.assertRegex(summary, "Does not work: hardware counters, software events, sampling, group cpu.* seccomp filter")
        self.assertEqual(summary.count("seccomp filter"), 1, summary)
        self.assertEqual([problem["kind"] for problem in self.read()[1]["problems"]], ["samples"])

    def test_without_locked_memory_the_other_threads_are_still_sampled(self):
        threads = 16 * os.cpu_count() + 16  # More than a user's allowance for each CPU has room for.
        if threads > 1000:
            self.skipTest("the locked memory lasts for all threads that are sampled")
        code = f"""void* idle(void* none) {{ pause(); return none; }}
            int main(void) {{ pthread_t thread; for (int i = 0; i < {threads}; ++i) pthread_create(&thread, 0, idle, 0);
              BURN(0.3); }}"""
        self.build("program", code)
        done = self.call(self.require("prlimit"), "--memlock=0:0", *self.as_ordinary_user(), "./program")
        self.assertEqual(len(re.findall("some threads were not sampled: the locked memory has run out", done.stderr)), 1)
        self.assert_seconds(self.own()["main"], 0.3, delta=0.06)


class Events(SampledCase):
    FAULTING = """static inline __attribute__((always_inline)) void touch(long pages) {
          char* memory = mmap(0, pages * getpagesize(), PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
          for (long i = 0; i < pages; ++i) { memory[i * getpagesize()] = 1; for (int j = 0; j < 9000; ++j) asm(""); }
          munmap(memory, pages * getpagesize());
        }
        OWN void many(void) { touch(18000); }
        OWN void few(void) { touch(2000); BURN(0.05); }
        int main(void) { for (int i = 0; i < 4; ++i) many(), few(); }"""

    def test_one_function_makes_nine_page_faults_in_ten(self):
        table = self.call(*SAMPLE, "--sample", " Page-Faults", self.build("program", self.FAULTING)).stderr
        own = self.own(FAULTS)
        self.assertAlmostEqual(own["many"] / sum(own.values()), 0.9, delta=0.04)
        self.assertAlmostEqual(own["many"], 72_000, delta=12_000)
        self.assertRegex(table, rf"samples of {FAULTS}\n.*\nmany +(8\d|9\d)%")
        self.assertRegex(self.call(PAPIARY, "show", "--details", "r.json").stdout, r"\nmany +(8\d|9\d)% +~\d\d k")
        self.assertNotIn("unsampled_kernel_time", self.read()[1])

    def test_the_faults_of_a_new_thread_are_sampled_or_said_not_to_be(self):
        code = self.FAULTING.replace("int main(void) {", "void* start(void* none) { touch(4000); return none; } int unused(void) {") + """
            int main(void) { pthread_t thread; usleep(300000); pthread_create(&thread, 0, start, 0); pthread_join(thread, 0); }"""
        self.call(*SAMPLE, "--sample", "faults", self.build("program", code, "-w"))
        self.assertAlmostEqual(self.of_run("event_total"), 4200, delta=200)
        self.assertGreater(self.own("perf::FAULTS")["start"], 2000)

    def test_sampling_can_be_switched_off(self):
        for words, variables in [(["--sample", "off"], {}), (["--sample=NONE"], {}), ([], {"PAPIARY_SAMPLE": "0\r"})]:
            self.assertNotIn("Hot code", self.call(*SAMPLE, *words, "true", **variables).stderr)
            self.assertEqual(("stacks" in self.read()[1], self.problems()), (False, ""))
        self.assertIn("No function was sampled", self.call(PAPIARY, "show", "--functions", "r.json").stdout)
        self.assertIn("no sampled", self.call(PAPIARY, "convert", "--functions", "r.json", "r.folded", status=2).stderr)

    def test_an_event_that_will_not_do_is_named_at_the_start(self):
        for typed, cause in [("page-fualts", "page-fualts"), ("cycles,faults", "takes one event")]:
            done = self.call(*SAMPLE, "--sample", typed, "sh", "-c", "echo ran >&2")
            self.assertRegex(done.stderr, rf"\Apapiary: no functions were sampled: .*{cause}.*\nran\n")
            self.assertIn(cause, self.problems())


run_cases(CASES)
