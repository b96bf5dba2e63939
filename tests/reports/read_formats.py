"""Usage: read_formats.py WRITE_SAMPLE
Reads the formats with real parsers, as docs/formats.md tells a user to."""

import csv
import html.parser
import io
import json
import pathlib
import re
import subprocess
import sys
import unittest
import urllib.parse

PROGRAM = sys.argv.pop()
NAMES = ['say "hi"', "a,b;c", "two\nlines\r\n", "a/b\\c", "größe 温度 🔥", "nul\0tab\t", "", " ", "100%",
         "=1+1", "+x", "-x", "@x", " =x", "\t=x", "'quoted", "007", "1e5", "ends in 12",
         "</span><script>x</script>", '" onclick="x', "a&amp;b"]

COMPATIBILITY = pathlib.Path(__file__).parent / "../compatibility"
# The reports that releases wrote, each with the arguments for which PROGRAM writes the same one.
STORED = {"version-1": [], "0.2/ranks": ["full"], "0.2/threads": ["threads"]}


def written(kind, names, *full):
    given = "".join(name + "\x1e" for name in names).encode(errors="surrogateescape")
    return subprocess.run([PROGRAM, kind, *full], input=given, capture_output=True, check=True).stdout


def rows(data):
    return list(csv.DictReader(io.StringIO(data.decode(), newline=""), strict=True))


def known_members(value, stored):
    """The JSON value without the members that the stored one lacks, at any depth."""
    if isinstance(value, dict) and isinstance(stored, dict):
        return {key: known_members(value[key], stored[key]) for key in value if key in stored}
    if isinstance(value, list) and isinstance(stored, list) and len(value) == len(stored):
        return [known_members(*pair) for pair in zip(value, stored)]
    return value


def known_rows(table, stored):
    """The CSV rows without the columns and the records that the stored ones lack."""
    def record(row):  # In a record other than "value", the metric says which figure it is.
        return row["record"], None if row["record"] == "value" else row["metric"]

    records = {record(row) for row in stored}
    return [known_members(row, stored[0]) for row in table if record(row) in records]


class Page(html.parser.HTMLParser):
    def __init__(self, data):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), [], []
        self.feed(data.decode())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.texts.append(data)


class Formats(unittest.TestCase):
    def test_json_keeps_names_and_numbers(self):
        report = json.loads(written("json", NAMES))
        self.assertEqual([region["path"] for region in report["regions"][3:]], [[n] for n in NAMES])
        self.assertEqual(report["regions"][1]["path"], ["solve", "sweep"])
        self.assertEqual(report["regions"][1]["statistics"][1], dict(
            sum=4, min=0.5, mean=1, max=1.75, imbalance=1.75, max_at=2, contributors=4))
        self.assertIsNone(report["regions"][2]["statistics"][3])

    def test_csv_keeps_names_and_makes_no_formula(self):
        names = [name for name in NAMES if "\0" not in name or sys.version_info >= (3, 11)]
        table = rows(written("csv", names))
        self.assertTrue(all(None not in row and None not in row.values() for row in table))
        paths = [row["path"] for row in table if row["metric"] == "calls"][3:]
        self.assertFalse([path for path in paths if re.match(r"\s*[=+@-]", path)])
        self.assertEqual([re.sub(r"\\(.)", r"\1", re.sub("^'", "", path)) for path in paths], names)
        sweep = next(row for row in table if (row["path"], row["metric"]) == ("solve/sweep", "time"))
        self.assertEqual((sweep["max"], sweep["max_at"], sweep["units"]), ("1.75", "2", "s"))
        self.assertEqual([row["record"] for row in table[-2:]], ["problem", "note"])
        self.assertEqual(table[-2]["message"], 'could not count PAPI_TOT_CYC: "why"')

    def test_folded_keeps_names(self):
        lines = written("folded", NAMES).decode().split("\n")[3:-1]
        frames = [line.rsplit(" ", 1)[0].rstrip(";").split(";") for line in lines]
        self.assertEqual([[urllib.parse.unquote(f) for f in stack] for stack in frames],
                         [[name] for name in NAMES])

    def test_a_folded_name_that_ends_in_a_number_is_not_read_as_a_second_count(self):
        lines = written("folded", ["level 2", "dt 0.5", "level2"]).decode().split("\n")[3:-1]
        self.assertEqual(lines, ["level 2; 2000000000", "dt 0.5; 2000000000", "level2 2000000000"])

    def test_csv_has_self_values_and_shares(self):
        found = {(row["path"], row["metric"]): (row["self"], row["share"])
                 for row in rows(written("csv", [], "full"))}
        self.assertEqual(found["solve", "time"], ("3.5", "0.8"))
        self.assertEqual(found["solve/sweep", "PAPI_TOT_INS"], ("10000000000", ""))
        self.assertEqual(found["solve", "PAPI_TOT_INS"], ("", ""))

    def test_json_and_csv_have_the_kinds(self):
        report, table = json.loads(written("json", [])), rows(written("csv", []))
        self.assertEqual((report["regions"][0]["kind"], report["problems"][0]["kind"]), ("work", "events"))
        self.assertEqual({(row["record"], row["kind"]) for row in table},
                         {("value", "work"), ("problem", "events"), ("note", "")})

    def test_a_byte_that_is_not_utf8_is_replaced(self):
        latin = [b"gr\xf6n".decode(errors="surrogateescape")]
        self.assertEqual(json.loads(written("json", latin))["regions"][3]["path"], ["gr\ufffdn"])
        self.assertIn("gr\ufffdn", [row["path"] for row in rows(written("csv", latin))])

    def test_json_has_the_run_the_longest_visits_and_the_threads(self):
        report = json.loads(written("json", [], "full"))
        self.assertEqual((report["facts"]["host"], report["labels"]), ("node7", {"flags": '-O2 "x"'}))
        self.assertEqual((report["run_time"]["mean"], report["mpi_share"]["max"]), (2.5, 0.5))
        sweep = report["regions"][1]
        self.assertEqual([sweep[key]["max"] for key in ("longest_visit", "thread_time", "thread_imbalance")],
                         [0.375, 3, 1.5])
        self.assertEqual((report["metrics"][4]["derived"], sweep["statistics"][4]["mean"]), (True, 2.5))

    def test_csv_has_them_as_new_kinds_of_record_only(self):
        table = rows(written("csv", [], "full"))
        self.assertTrue(all(None not in row and None not in row.values() for row in table))
        self.assertEqual([{**row, "share": ""} for row in table if row["record"] in ("value", "problem", "note")],
                         [{**row, "share": ""} for row in rows(written("csv", []))])
        found = {(row["record"], row["path"], row["metric"]): row["max"] or row["message"] for row in table}
        for key, value in {("fact", "", "host"): "node7", ("label", "", "flags"): '\'-O2 "x"',
                           ("run", "", "run_time"): "2.5", ("run", "", "mpi_share"): "0.5",
                           ("visit", "solve/sweep", "longest_visit"): "0.375",
                           ("threads", "solve/sweep", "thread_time"): "3",
                           ("threads", "solve/sweep", "thread_imbalance"): "1.5",
                           ("derived", "solve/sweep", "IPC"): "2.5"}.items():
            self.assertEqual(found[key], value)

    def test_the_page_keeps_names_as_text_and_loads_nothing(self):
        page, plain = Page(written("html", NAMES, "full")), Page(written("html", [], "full"))
        self.assertLessEqual({name for name in NAMES if name and name.isprintable()}, set(page.texts))
        self.assertEqual(page.tags, plain.tags)
        self.assertEqual(dict(page.attributes).keys(), dict(plain.attributes).keys())
        self.assertFalse(page.tags & {"script", "link", "img", "iframe", "object"})
        targets = {"#" + value for key, value in page.attributes if key == "id"}
        self.assertLessEqual({value for key, value in page.attributes if key == "href"}, targets)

    def test_a_reader_of_stored_json_finds_all_that_it_knows(self):
        for name, kind in STORED.items():
            with self.subTest(name):
                stored = json.loads((COMPATIBILITY / f"{name}.json").read_bytes())
                self.assertEqual(known_members(json.loads(written("json", [], *kind)), stored), stored)

    def test_a_reader_of_stored_csv_finds_all_that_it_knows(self):
        for name, kind in STORED.items():
            with self.subTest(name):
                stored = rows((COMPATIBILITY / f"{name}.csv").read_bytes())
                self.assertEqual(known_rows(rows(written("csv", [], *kind)), stored), stored)

    def test_those_readers_pass_over_additions_only(self):
        self.assertEqual(known_members({"a": [{"b": 1, "new": 2}], "new": 3}, {"a": [{"b": 9}]}),
                         {"a": [{"b": 1}]})
        self.assertEqual(known_members({"a": [1, 2]}, {"a": [1], "lost": 0}), {"a": [1, 2]})
        old = {"record": "value", "metric": "time"}
        more = {"record": "value", "metric": "calls"}
        self.assertEqual(known_rows([old | {"new": "1"}, more, old | {"record": "new"}], [old]),
                         [old, more])


unittest.main()
