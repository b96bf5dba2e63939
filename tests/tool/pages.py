"""Reads the pages of `convert`, `compare` and `scale`, and compares them with the tables. See stored_case.py for the
arguments."""

import html.parser

from made_up import job, region, report, series
from runs import run_cases
from stored_case import CASES, StoredCase


class Page(html.parser.HTMLParser):
    """Fails unless the elements nest. `sheets` has the texts of each row of each sheet, without its head. `plots` has
    the texts of each figure."""

    def __init__(self, text):
        super().__init__()
        self.open, self.tags, self.texts, self.sheets, self.plots = [], set(), [], [], []
        self.feed(text)
        assert not self.open, self.open

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        kind = dict(attrs).get("class") if tag == "div" else tag
        if kind == "rows":
            self.sheets.append([])
        if kind == "figure":
            self.plots.append([])
        if kind == "row" and self.is_in("rows"):
            self.sheets[-1].append([])
        if tag not in ("meta", "br"):
            self.open.append((tag, kind))

    def is_in(self, kind):
        return any(kind == own for _, own in self.open)

    def handle_endtag(self, tag):
        assert self.open.pop()[0] == tag

    def handle_data(self, data):
        if not data.strip():
            return
        self.texts.append(data)
        if self.is_in("rows"):
            self.sheets[-1][-1].append(data)
        if self.is_in("figure"):
            self.plots[-1].append(data)


class Case(StoredCase):
    def page(self):
        page = Page((self.folder / "page.html").read_text())
        self.assertFalse(page.tags & {"script", "link", "img", "iframe", "object"})
        return page


class Reports(Case):
    def convert(self, regions, **members):
        self.call("convert", self.store("r.json", report(regions, **members)), "page.html")
        return self.page()

    def plots_of(self, page, name):
        return [plot for plot in page.plots if plot[0] == name]

    def test_every_number_of_a_large_tree_is_that_of_the_table(self):
        regions = [region("main", (9000, 9100))] + [
            region(["main", f"part {i}"], (i + 1, i + 2), instructions=2469 * i) for i in range(120)]
        first, second = self.convert(regions).sheets[-2:]
        lines = [line.split() for line in self.call("show", "--details", "r.json").stdout.splitlines()]
        lines = lines[:[line[:2] for line in lines].index(["part", "119"]) + 1]
        self.assertEqual([" ".join(left + right[1:]).split() for left, right in zip(first, second)], lines[-121:])

    def test_names_stay_text_wherever_they_stand(self):
        names = ["a<b>&amp;", "</div>", '"x' * 250]
        problem = dict(message="<i>lost & gone", first=0, count=1)
        rows = [region([name, "inside"][:depth], (1, 9)) | dict(time_by_rank=series(1, 9)) for name in names for depth in (1, 2)]
        page = self.convert(rows, problems=[problem])
        self.assertEqual([row[0] for row in page.sheets[-1][::2]], names)
        self.assertEqual(len(self.plots_of(page, names[1])), 1)
        self.assertIn("Problem on rank 0: <i>lost & gone", page.texts)
        self.assertRegex("".join(page.texts), "Rank 1 spends 1.80 times the mean time in a<b>&amp;")

    def test_a_plot_over_ranks_has_axes_and_the_figures_of_its_bars(self):
        times = (2, 2, 7, 1)
        page = self.convert([region("a", times) | dict(time_by_rank=series(*times))], participants=4)
        self.assertEqual(self.plots_of(page, "a"), [[
            "a", "0", "2.00 s", "4.00 s", "6.00 s", "8.00 s", "0", "1", "2", "3", "time", "rank",
            "rank 0: 2.00 s", "rank 1: 2.00 s", "rank 2: 7.00 s", "rank 3: 1.00 s",
            "Least 1.00 s, mean 3.00 s (the line), most 7.00 s on rank 2: 2.33 times the mean."]])

    def test_a_plot_over_visits_says_that_its_figures_are_medians(self):
        times = (1, 3, 4, 5, 6, 7, 8, 9, 20)
        plot, = self.plots_of(self.convert([region("a", [sum(times)]) | dict(time_by_visit=series(*times))], participants=1), "a")
        for text in ["time of a visit", "visit", "20.0 s", "visit 1: 1.00 s", "visit 9: 20.0 s"]:
            self.assertIn(text, plot)
        self.assertRegex(plot[-1], "^Each line is the median of three bars: 3.00 s at first and 9.00 s at last.* 3.0 times")

    def test_the_region_that_the_verdict_names_has_a_plot_before_larger_ones(self):
        def row(path, *times):
            return region(path, times) | dict(time_by_rank=series(*times), time_by_visit=series(1, 2))

        around = [row(list("abcdefgh"[:depth]), 10, 30 - depth) for depth in range(1, 8)]
        page = self.convert([*around, row(list("abcdefgh"), 1, 14)])
        self.assertIn("the mean time in a/b/c/d/e/f/g/h.", "".join(page.texts))
        self.assertEqual(len(self.plots_of(page, "a / b / c / d / e / f / g / h")), 2)

    def test_the_longest_visit_among_the_hot_regions_is_explained(self):
        self.assertIn("with children", self.convert([region("a")]).texts)

    def test_a_report_without_regions(self):
        page = self.convert([])
        self.assertEqual(page.sheets, [])
        self.assertIn("No region was measured", page.texts)


class Studies(Case):
    def study(self, verb, status):
        """The page has all that the command prints."""
        problem = dict(message="could not count <this>", first=1, count=1, kind="events")
        files = [self.store("a&b.json", job(1, {"<i>": 8}, program="old")),
                 self.store("c.json", job(2, {"<i>": 9}, {"MPI_Send": 1}, program="new", problems=[problem]))]
        table = self.says(verb, *files, "--output", "page.html", status=status)
        page = self.page()
        text = " ".join(page.texts)
        self.assertIn("different programs: old (a&b.json) and new (c.json)", page.texts[3])
        self.assertRegex(text, "a&b.json: 1 rank, 8.05 s, old, 2030-01-02T03:04:05Z .*c.json: 2 ranks")
        self.assertIn("c.json: Problem on rank 1: could not count <this>", page.texts)
        for paragraph in page.texts[3:6]:
            self.assertIn(paragraph, table)
        for row in page.sheets[0] + page.sheets[1]:
            self.assertIn(" ".join(row), table)
        self.assertIn("must end in .html", self.call(verb, *files, "--output", "page.pdf", status=2).stderr)
        return page

    def test_compare_writes_its_page_also_for_a_regression(self):
        page = self.study("compare", 1)
        self.assertIn("Regression: time of (whole run) grew by 25.0% (without start-up)", page.texts)
        self.assertIn("c.json: MPI 1.00 s, 10%", page.plots[0])

    def test_the_plot_of_scale_says_that_it_is_logarithmic(self):
        plot = " ".join(self.study("scale", 0).plots[0])
        self.assertIn("1/2 1× 2× 1 2 speed-up (logarithmic) ranks (logarithmic)", plot)


run_cases(CASES)
