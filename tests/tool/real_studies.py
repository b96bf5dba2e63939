"""`compare` and `scale` on real runs of unchanged programs. See command_case.py for the arguments."""

import re

from command_case import CASES, PAPIARY
from runs import run_cases
from sampled_case import SampledCase


class Studies(SampledCase):
    def run_as(self, name, *command, **variables):
        self.call(PAPIARY, "run", "--report", name, *command, **variables)
        return name

    def test_the_one_function_that_has_become_twice_as_slow_is_named(self):
        program = self.build("program", """OWN void steady(void) { BURN(0.3); }
            OWN void changed(int times) { BURN(0.4 * times); }
            int main(int argc, char** argv) { steady(); changed(argc); }""")
        runs = [self.run_as("old.json", program), self.run_as("new.json", program, "twice")]
        text = self.call(PAPIARY, "compare", *runs, "--threshold", "1000%").stdout
        self.assertEqual(re.findall(r"(?m)^function (\w+) .* ~\+", text), ["changed"], text)
        self.assertNotIn("steady", text)

    def test_runs_with_1_2_and_4_threads_are_a_study(self):
        program = self.build("program", """static int threads;
            OWN void* work(void* unused) { BURN(0.4 / threads); return unused; }
            int main(int argc, char** argv) {
              pthread_t all[4];
              threads = atoi(getenv("OMP_NUM_THREADS"));
              BURN(0.1);
              if (argc > 1) {
                _Pragma("omp parallel") work(NULL);
                return 0;
              }
              for (int i = 0; i < threads; ++i) pthread_create(all + i, NULL, work, NULL);
              for (int i = 0; i < threads; ++i) pthread_join(all[i], NULL);
            }""", "-fopenmp")
        for way in [[], ["with OpenMP"]]:
            runs = [self.run_as(f"{threads}.json", program, *way, OMP_NUM_THREADS=threads) for threads in "124"]
            self.assertRegex(self.call(PAPIARY, "scale", *runs).stdout,
                             r"Strong scaling from 1 to 4 threads\n.*\n.*\n1 .*\n2 .*\n4 ")


run_cases(CASES)
