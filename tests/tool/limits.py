"""Usage: limits.py PAPIARY CASES
Runs the verbs for stored reports with too little room on the disk, or too little memory."""

import json
import resource
import sys

from made_up import region, report
from runs import RunCase, run_cases

PAPIARY, CASES = sys.argv[1:]


class Case(RunCase):
    def store(self, name, regions, **members):
        (self.folder / name).write_text(json.dumps(report([region(f"r{i}") for i in range(regions)], **members)))

    def call_within(self, limit, most, *words):
        return self.start([PAPIARY, *words], {}, preexec_fn=lambda: resource.setrlimit(limit, (most, most)))

    def contents(self):
        return {name: (self.folder / name).read_bytes() for name in self.files()}


class Disk(Case):
    def test_a_file_that_cannot_be_written_whole_stays_as_it_was(self):
        self.store("r.json", 20, over="threads")
        self.store("more.json", 20, participants=4)
        (self.folder / "page.html").write_text("an earlier page")
        before = self.contents()
        for words in (["convert", "r.json", "r.json"], ["merge", "r.json", "--output", "r.json"],
                      ["scale", "r.json", "more.json", "--output", "page.html"]):
            done = self.finish(self.call_within(resource.RLIMIT_FSIZE, 1024, *words), 2)
            self.assertIn(f"{words[-1]}: File too large", done.stderr)
            self.assertEqual(self.contents(), before)


class Memory(Case):
    def test_each_verb_works_or_says_that_memory_ran_out(self):
        self.store("r.json", 4000, over="threads")
        self.store("more.json", 4000, participants=4)
        for words in (["show", "r.json"], ["convert", "r.json", "out.html"], ["compare", "r.json", "r.json"],
                      ["merge", "r.json", "--output", "out.json"], ["scale", "r.json", "more.json"]):
            failures = 0
            for mebibytes in range(6, 200, 3):
                process = self.call_within(resource.RLIMIT_DATA, mebibytes << 20, *words)
                _, said = process.communicate(timeout=60)
                if process.returncode == 0:
                    break
                self.assertEqual(process.returncode, 2, (words, mebibytes, said))
                self.assertRegex(said, "^papiary: .*memory\n$")
                failures += 1
            self.assertEqual((process.returncode, failures > 0), (0, True), words)
        self.assertEqual(self.files(), ["more.json", "out.html", "out.json", "r.json"])


run_cases(CASES)
