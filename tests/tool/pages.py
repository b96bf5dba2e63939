"""Usage: pages.py PAPIARY CASES
Reads the pages of `convert` and `scale`, and compares them with the tables."""

import html.parser
import json
import sys

from made_up import over_ranks, region, report
from runs import RunCase, run_cases

PAPIARY, CASES = sys.argv[1:]


class Page(html.parser.HTMLParser):
    """Fails unless the elements nest. `sheets` has, for each row of each sheet, its name and its cells."""

    def __init__(self, text):
        super().__init__()
        self.open, self.tags, self.texts, self.sheets = [], set(), [], []
        self.feed(text)
        assert not self.open, self.open

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        classes = dict(attrs).get("class", "").split()
        if "sheet" in classes:
            self.sheets.append([])
        if "row" in classes:
            self.sheets[-1].append(("", []))
        if tag not in ("meta", "br"):
            self.open.append((tag, classes))

    def handle_endtag(self, tag):
        assert self.open.pop()[0] == tag

    def handle_data(self, data):
        self.texts.append(data)
        if self.open[-1:] == [("span", ["name"])]:
            self.sheets[-1][-1] = (data, [])
        if self.open[-1:] == [("code", [])]:
            self.sheets[-1][-1][1].append(data)


class Case(RunCase):
    def call(self, *words, status=0):
        return self.finish(self.start([PAPIARY, *words], {}), status)

    def store(self, name, contents):
        (self.folder / name).write_text(json.dumps(contents))
        return name

    def page(self):
        page = Page((self.folder / "page.html").read_text())
        self.assertFalse(page.tags & {"script", "link", "img", "iframe", "object"})
        for (_, titles), *rows in page.sheets:
            widths = [len(title.split("\n")[1]) for title in titles]
            self.assertEqual([len(title.split("\n")[0]) for title in titles], widths)
            for name, cells in rows:
                self.assertEqual([len(cell) for cell in cells], widths, name)
        return page


class Reports(Case):
    def convert(self, regions, **members):
        self.call("convert", self.store("r.json", report(regions, **members)), "page.html")
        return self.page()

    def test_every_number_of_a_large_tree_is_that_of_the_table(self):
        regions = [region("main", (9000, 9100))] + [
            region(["main", f"part {i}"], (i + 1, i + 2), instructions=2469 * i) for i in range(120)]
        (_, titles), *rows = self.convert(regions).sheets[-1]
        self.assertIn("IPC", "".join(titles))
        lines = [line.split() for line in self.call("show", "--details", "r.json").stdout.splitlines()]
        lines = lines[:[line[:2] for line in lines].index(["part", "119"]) + 1]
        self.assertEqual([" ".join([name, *cells]).split() for name, cells in rows], lines[-121:])

    def test_names_stay_text_wherever_they_stand(self):
        names = ["a<b>&amp;", "</div>", "x" * 500]
        problem = dict(message="<i>lost & gone", first=0, count=1)
        page = self.convert([region(name, (1, 9)) for name in names], problems=[problem])
        self.assertEqual([name for name, _ in page.sheets[-1][1:]], names)
        self.assertIn("Problem on rank 0: <i>lost & gone", page.texts)
        self.assertRegex("".join(page.texts), "Rank 1 spends 1.80 times the mean time in a<b>&amp;")

    def test_the_longest_visit_among_the_hot_regions_is_explained(self):
        self.assertIn("longest visit\nwith children", self.convert([region("a")]).sheets[0][0][1])

    def test_a_report_without_regions(self):
        page = self.convert([])
        self.assertEqual(page.sheets, [])
        self.assertIn("No region was measured", page.texts)


class Scale(Case):
    def run_of(self, ranks, solve, output):
        """Rank 0 alone writes the output, while the others wait."""
        waiting = [region("MPI_Barrier", [0] + [output] * (ranks - 1))]
        useful = [solve + output] + [solve] * (ranks - 1)
        return self.store(f"{ranks}.json", report(
            [region("solve", [solve] * ranks), region("output", [output]), *waiting], participants=ranks,
            run_time=over_ranks(*[solve + output] * ranks), useful_time=over_ranks(*useful),
            mpi_share=over_ranks(*[1 - each / (solve + output) for each in useful])))

    def test_strong_scaling_names_the_serial_region(self):
        runs = [self.run_of(ranks, 96 / ranks, 4) for ranks in (16, 1, 2, 96)]
        table = " ".join(self.call("scale", *runs, "--output", "page.html").stdout.split())
        sentence = ("The region output stops scaling at 16 ranks. With 96 it takes 4.00 s, where 41.7 ms "
                    "would be ideal. That costs 79.2% of that run.")
        self.assertIn("Strong scaling from 1 to 96 ranks " + sentence, table)
        self.assertIn(" 16 10.0 s 10.00 16.00 62.5% 62.5% 62.5% 100.0% 96 ", table)
        page = self.page()
        self.assertIn(sentence, page.texts)
        self.assertIn("polyline", page.tags)
        for name, cells in page.sheets[0][1:]:
            self.assertIn(" ".join(" ".join([name, *cells]).split()), table)

    def test_weak_scaling_expects_the_same_time(self):
        runs = [self.run_of(ranks, 10, 0.01) for ranks in (2, 8)]
        self.assertRegex(self.call("scale", "--weak", *runs).stdout, "(?s)No region stops scaling.*4.00 +4.00 +100.0%")
        self.assertIn("solve stops scaling at 8 ranks", self.call("scale", *runs).stdout)

    def test_runs_that_make_no_study_are_refused(self):
        one = self.run_of(2, 1, 1)
        self.assertIn("two sizes", self.call("scale", one, status=2).stderr)
        self.assertIn("same size", self.call("scale", one, one, status=2).stderr)
        partial = self.store("p.json", report([region("a")], facts=dict(partial="killed")))
        self.assertIn("p.json is partial", self.call("scale", one, partial, status=2).stderr)


run_cases(CASES)
