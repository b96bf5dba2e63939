"""Usage: read_formats.py WRITE_SAMPLE
Reads the formats with real parsers, as docs/formats.md tells a user to."""

import csv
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
         "=1+1", "+x", "-x", "@x", " =x", "\t=x", "'quoted", "007", "1e5", "ends in 12"]


def written(kind, names):
    given = "".join(name + "\x1e" for name in names).encode()
    return subprocess.run([PROGRAM, kind], input=given, capture_output=True, check=True).stdout


def rows(data):
    return list(csv.DictReader(io.StringIO(data.decode(), newline=""), strict=True))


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
        frames = [line.rsplit(" ", 1)[0].split(";") for line in lines]
        self.assertEqual([[urllib.parse.unquote(f) for f in stack] for stack in frames],
                         [[name] for name in NAMES])

    def test_a_reader_of_version_1_finds_all_that_it_knows(self):
        stored = pathlib.Path(__file__).parent / "../compatibility/version-1"
        self.assertEqual(json.loads(written("json", [])),
                         json.loads(stored.with_suffix(".json").read_bytes()))
        self.assertEqual(rows(written("csv", [])), rows(stored.with_suffix(".csv").read_bytes()))


unittest.main()
