"""For tests of what the command samples. See command_case.py for the arguments."""

import os
import pathlib
import shutil

from command_case import PAPIARY, Case

# BURN takes so many seconds of CPU time in the function that has it, however busy the machine is.
PRELUDE = """#include <dlfcn.h>
    #include <fcntl.h>
    #include <pthread.h>
    #include <signal.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <sys/mman.h>
    #include <sys/wait.h>
    #include <time.h>
    #include <unistd.h>
    static inline double seconds_of(clockid_t clock) {
      struct timespec time;
      clock_gettime(clock, &time);
      return time.tv_sec + 1e-9 * time.tv_nsec;
    }
    #define CPU seconds_of(CLOCK_THREAD_CPUTIME_ID)
    #define BURN(seconds) for (double end = CPU + (seconds); CPU < end;) for (int i = 0; i < 400000; ++i) asm("")
    #define OWN __attribute__((noinline, used))
    #line 1 "program.c"
    """
OPTIMISED = ["-O2", "-fomit-frame-pointer", "-fno-optimize-sibling-calls", "-fno-ipa-icf"]
SAMPLE = [PAPIARY, "run", "--report", "r.json,stderr"]


class SampledCase(Case):
    def setUp(self):
        super().setUp()
        self.need_counters()

    def build(self, name, code, *options, **more):
        return super().build(name, PRELUDE + code, *OPTIMISED, *options, **more)

    def rows(self, tree, name="r.json"):
        """Each row of a sampled tree by its path, with its statistics by their names."""
        tree = self.read(name)[1][tree]
        names = [metric["name"] for metric in tree["metrics"]]
        return {tuple(row["path"]): {**row, **dict(zip(names, row["statistics"]))} for row in tree["rows"]}

    def functions(self, name="r.json"):
        return {path[1]: row for path, row in self.rows("functions", name).items() if len(path) == 2}

    def own(self, metric="time", name="r.json"):
        """The sum of each function that has samples of its own."""
        return {function: row[metric]["sum"] for function, row in self.functions(name).items() if row[metric]}

    def of_run(self, statistic):
        return self.read()[1][statistic]["sum"]

    def assert_seconds(self, sampled, expected, delta):
        """On a busy machine some samples may be missing, if the report says so. A stall of a virtual machine
        passes for time in the kernel."""
        missing = self.of_run("unsampled_lost_time") + self.of_run("unsampled_kernel_time")
        self.assertTrue(expected - delta - min(missing, 0.4 * expected) <= sampled <= expected + delta,
                        f"{sampled} s for {expected} s, with {missing} s missing")

    def as_ordinary_user(self):
        """The start of a command line that samples without root's rights."""
        if os.getuid() != 0:
            return SAMPLE
        if int(pathlib.Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2:
            self.skipTest("only root may use perf_event")
        prefix = pathlib.Path(PAPIARY).parent.parent
        for part in [prefix / "bin", *prefix.glob("lib*")]:
            shutil.copytree(part, self.folder / part.name)
        self.folder.chmod(0o777)
        return [self.require("setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups", "bin/papiary", *SAMPLE[1:]]
