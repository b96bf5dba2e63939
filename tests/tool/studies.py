"""What `compare` and `scale` conclude from made-up runs. See stored_case.py for the arguments."""

import random

from made_up import job, over_ranks, region, report, samples
from runs import run_cases
from stored_case import CASES, StoredCase


class Compare(StoredCase):
    def compare(self, before, after, *options, status=0):
        return self.says("compare", self.store("old.json", before), self.store("new.json", after), *options,
                         status=status)

    def changes(self, *runs, status=0):
        return self.compare(*runs, status=status).split("What changed most")[1].split("All rows")[0]

    def test_it_starts_with_how_much_faster_the_run_is_and_what_changed_most(self):
        text = self.compare(job(2, {"solve": 9.6}, {"MPI_Send": 30}, start_up=0.1),
                            job(2, {"solve": 1.869}, {"MPI_Send": 0.1}, start_up=0.131))
        self.assertRegex(text, "^19 times faster: 39.7 s before and 2.10 s after. What changed most")
        for line in ["MPI communication 30.0 s 100 ms -29.9 s", "region solve 9.60 s 1.87 s -7.73 s -80.5%",
                     "MPI_Send 30.0 s 100 ms -29.9 s"]:
            self.assertIn(line, text)

    def test_a_slower_run_and_an_equal_one_are_called_so(self):
        self.assertRegex(self.compare(job(1, {None: 1.95}), job(1, {None: 4.95}), status=1), "^2.5 times slower")
        self.assertRegex(self.compare(job(1, {None: 2}), job(1, {None: 2.01})), "^About as fast.* No part changed")

    def test_a_wait_for_a_cpu_that_has_ended_is_what_changed(self):
        text = self.compare(job(2, {None: 39.65}, cpu_wait=19), job(2, {None: 2.05}))
        self.assertRegex(text, "^19 times faster[^W]* But old.json waited for a CPU for 48% of its run, and new.json did not")
        self.assertIn("waiting for a CPU 19.0 s 0 -19.0 s", text)

    def test_idle_threads_are_a_change(self):
        def team(seconds, work):
            return job(1, {None: seconds}, team_time=over_ranks(seconds), team_work_time=over_ranks(work))

        self.assertIn("idle threads 4.00 s 500 ms -3.50 s", self.changes(team(8, 4), team(4.5, 4)))

    def test_what_one_run_has_not_measured_is_no_change(self):
        text = self.changes(job(1, {None: 9}, file_time=over_ranks(5), **samples({"solve": 1000})), job(1, {None: 4}))
        self.assertNotRegex(text, "files|solve")
        self.assertIn("Functions are not compared, since new.json has no samples", text)

    def test_start_up_is_shown_and_not_gated(self):
        for metric in ["time", "longest_visit", "PAPI_TOT_INS"]:
            text = self.compare(job(2, {"solve": 0.2}, start_up=0.3), job(2, {"solve": 0.2}, start_up=0.39), "--metric", metric)
            self.assertIn("Start-up took 300 ms before and 390 ms after", text)
            self.assertIn("1.18 times slower: 500 ms before and 590 ms after. Without start-up: about as fast.", text)

    def test_a_quicker_start_up_hides_no_regression(self):
        text = self.compare(job(2, {None: 1}, start_up=1), job(2, {None: 1.2}, start_up=0.7), status=1)
        self.assertIn("Regression: time of (whole run) grew by 20.0% (without start-up)", text)

    def test_a_faster_run_passes_if_a_part_grew_by_under_1_percent_of_the_earlier(self):
        before = job(2, {"solve": 9.85, "output": 0.1})
        self.compare(before, job(2, {"solve": 2, "output": 0.19}))
        self.assertIn("output grew by 110.0%", self.compare(before, job(2, {"solve": 2, "output": 0.21}), status=1))

    def test_a_wait_in_mpi_must_grow_by_the_threshold_of_the_whole_run(self):
        before = job(2, {"solve": 9.8}, {"MPI_Send": 0.2})
        self.compare(before, job(2, {"solve": 9.8}, {"MPI_Send": [0.3, 0.6]}))
        self.assertIn("MPI_Send grew by 300.0%", self.compare(before, job(2, {"solve": 5}, {"MPI_Send": 0.8}), status=1))

    def test_a_function_that_takes_twice_as_long_is_named_and_the_noise_of_sampling_is_not(self):
        noise = random.Random(1)

        def run(factor):
            means = {"sweep": 600, "pack": 200, "Mesh::refine": 100 * factor, "scan": 40, "sort": 20}
            counts = {name: round(noise.gauss(mean, mean**0.5)) for name, mean in means.items()}
            return job(1, {None: 0.004 * sum(means.values())}, **samples(counts))

        for _ in range(10):
            self.assertNotIn("function", self.changes(run(1), run(1)))
            text = self.changes(run(1), run(2), status=1)
            self.assertEqual([part.split()[0] for part in text.split("These parts")[0].split("function ")[1:]], ["Mesh::refine"])

    def test_a_change_of_size_is_said_at_the_top(self):
        self.assertRegex(self.compare(job(1, {None: 4}), job(2, {None: 2})),
                         "after. The sizes differ: old.json has 1 rank, and new.json has 2 ranks. What changed")

    def test_a_rank_that_counts_more_fails_also_around_the_start_of_mpi(self):
        def run(*counts):
            whole = job(2, {None: 1})
            whole["regions"][0]["statistics"][2] = over_ranks(*counts)
            return whole

        self.assertIn("(whole run) grew by 80.0% on rank 0",
                      self.compare(run(600, 600), run(1000, 200), "--metric", "PAPI_TOT_INS", status=1))

    def test_other_programs_and_a_wait_for_a_cpu_come_first(self):
        self.assertRegex(self.compare(job(2, {None: 4}, program="lmp"), job(2, {None: 2}, program="pw.x")),
                         r"^These are runs of different programs: lmp \(old.json\) and pw.x \(new.json\)\. 2.0 times faster")
        self.assertRegex(self.compare(job(2, {None: 2}), job(2, {None: 3.95}, cpu_wait=2), status=1),
                         "^new.json waited for a CPU for 50% of its run, and old.json did not")

    def test_other_programs_are_named_also_if_they_have_nothing_in_common(self):
        runs = [report([region(name)], facts=dict(program=name)) for name in "ab"]
        self.assertRegex(self.compare(*runs, status=2), r"^These are runs of different programs: a .* and b")

    def test_several_runs_have_changed_only_beyond_their_spread(self):
        def compare(before, after):
            files = [[self.store(f"{side}{i}.json", job(1, {"solve": each - 0.05})) for i, each in enumerate(times)]
                     for side, times in [("old", before), ("new", after)]]
            return self.says("compare", "--before", *files[0], "--after", *files[1])

        self.assertRegex(compare([3, 4, 9], [1, 2, 2.5]), "^2.0 times faster: 4.00 s before and 2.00 s after.* region solve")
        self.assertRegex(compare([3, 4, 9], [1, 2, 3.5]), "^No change beyond the spread.* 3 earlier runs of 3.00 s to 9.00 s.* No part changed")


class Scale(StoredCase):
    def scale(self, *runs, options=(), status=0):
        return self.says("scale", *options, *[self.store(f"{i}.json", run) for i, run in enumerate(runs)], status=status)

    def test_it_names_the_largest_size_that_is_worth_its_cores_and_what_limits_it(self):
        seconds = {1: 100, 2: 51, 4: 26, 8: 13.5, 16: 7, 32: 4, 64: 2.7, 128: 2.4}
        text = self.scale(*[job(ranks, {"solve": 100 / ranks}, {"MPI_Allreduce": time - 100 / ranks}, start_up=0)
                            for ranks, time in reversed(seconds.items())])
        self.assertTrue(text.startswith(
            "The largest size that is worth its cores, with at least 70% of the ideal speed-up, is 32 ranks. It reaches 78%. "
            "The run with 64 ranks reaches 58% of the ideal. It takes 2.70 s, where 1.56 s would be ideal. What limits it is MPI "
            "communication, with all of the loss. MPI_Allreduce has all of the loss."), text)
        self.assertIn(" 8 13.5 s 7.41 8.00 92.6% ", text)

    def test_serial_work_is_blamed_before_the_call_in_which_the_others_wait(self):
        def run(ranks):
            return job(ranks, {"solve": 96 / ranks, "output": [4] + [None] * (ranks - 1)},
                       {"MPI_Barrier": [0] + [4] * (ranks - 1)}, start_up=0)

        self.assertIn("What limits it is imbalance of the ranks, with all of the loss. The region output has all of the "
                      "loss. The other ranks' wait in MPI_Barrier has all of the loss.", self.scale(run(1), run(2), run(16)))

    def test_without_mpi_calls_the_time_in_which_ranks_may_wait_is_not_blamed(self):
        def run(ranks):
            return report([region("solve", [96 / ranks] * ranks), region("output", [4])], participants=ranks,
                          run_time=over_ranks(*[96 / ranks + 4] * ranks))

        text = self.scale(run(1), run(16))
        self.assertIn("What limits it is the region output, with all of the loss.", text)
        self.assertNotIn("outside", text)

    def test_a_call_that_one_rank_does_not_make_has_its_share_of_the_loss(self):
        for calls, share in [({"MPI_Send": 3, "MPI_Wait": 1}, "MPI_Send has 75%"),
                             ({"MPI_Recv": [None, 4, 4, 4], "MPI_Send": [4, None, None, None]}, "MPI_Recv has 75%")]:
            text = self.scale(job(1, {None: 20}, start_up=0), job(4, {None: 5}, calls, start_up=0))
            self.assertIn(f"MPI communication, with all of the loss. {share} of the loss.", text)
            self.assertNotIn("where 0", text)

    def test_weak_scaling_expects_the_same_time(self):
        runs = [job(ranks, {"solve": 10}, start_up=0) for ranks in (2, 8)]
        self.assertRegex(self.scale(*runs, options=["--weak"]), "is 8 ranks. It reaches 100%, and no larger one was run. Weak")
        self.assertRegex(self.scale(*runs), "^No size above 2 ranks is worth its cores.* The region solve has all")

    def test_a_run_that_just_misses_the_limit_does_not_seem_to_reach_it(self):
        self.assertIn("reaches just under 70%", self.scale(job(1, {None: 139.8}, start_up=0), job(2, {None: 100}, start_up=0)))

    def test_poor_smaller_sizes_and_an_unlikely_speed_up_are_pointed_out(self):
        runs = [job(ranks, {None: seconds}, start_up=0) for ranks, seconds in [(1, 8), (2, 8), (8, 1)]]
        self.assertIn("is 8 ranks. It reaches 100%, and no larger one was run. Some smaller sizes are not worth their cores: 2 ranks.",
                      self.scale(*runs))
        self.assertIn("Leave --weak out", self.scale(*runs, options=["--weak"]))

    def test_ranks_and_threads_together_are_the_size(self):
        runs = [job(ranks, {None: 8 / ranks / threads}, start_up=0, facts=dict(threads=str(threads)))
                for ranks, threads in [(1, 1), (1, 2), (2, 2), (4, 2)]]
        self.assertRegex(self.scale(*runs), "from 1 to 8 threads .* 4 2 2.00 s 4.00 4.00 100.0%")

    def test_other_programs_and_a_wait_for_a_cpu_come_first(self):
        self.assertRegex(self.scale(job(1, {None: 4}, program="lmp"), job(2, {None: 2}, program="pw.x")),
                         r"^These are runs of different programs: lmp \(0.json\) and pw.x \(1.json\)")
        self.assertRegex(self.scale(job(1, {None: 4}), job(2, {None: 3.95}, cpu_wait=2)),
                         "^1.json waited for a CPU for 50% of its run, and 0.json did not.* What limits it is waiting for a CPU")

    def test_runs_that_make_no_study_are_refused(self):
        one = self.store("one.json", job(2, {None: 1}))
        self.assertIn("two sizes", self.call("scale", one, status=2).stderr)
        self.assertIn("same size: 2 ranks", self.call("scale", one, one, status=2).stderr)
        partial = self.store("p.json", report([region("a")], facts=dict(partial="killed")))
        self.assertIn("p.json is partial", self.call("scale", one, partial, status=2).stderr)


run_cases(CASES)
