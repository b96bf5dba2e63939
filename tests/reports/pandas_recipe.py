"""Usage: pandas_recipe.py WRITE_SAMPLE
Runs the pandas recipe of docs/formats.md on the sample report."""

import importlib.util
import os
import pathlib
import re
import subprocess
import sys
import tempfile

if importlib.util.find_spec("pandas") is None:
    print("SKIPPED: no pandas")
    sys.exit(77)

manual = (pathlib.Path(__file__).parent / "../../docs/formats.md").read_text()
recipe = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
names = ["NA", "null", "007", "=1+1"]
csv = subprocess.run([sys.argv[1], "csv", "full"], input="".join(name + "\x1e" for name in names).encode(),
                     capture_output=True, check=True).stdout
made = {}
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    pathlib.Path("profile.csv").write_bytes(csv)
    exec(recipe, made)

self_values, shares = made["self_values"], made["shares"]
assert sorted(self_values.index) == sorted(["solve", "solve/sweep", "solve/output", *names]), self_values
assert self_values.loc["NA", "time"] == 2 and self_values.loc["solve", "time"] == 3.5, self_values
assert self_values.loc["solve/sweep", "PAPI_TOT_INS"] == 1e10, self_values
assert self_values.isna().loc["NA", "PAPI_TOT_INS"], self_values
assert shares["NA"] == 0.125 and shares["solve"] == 0.5, shares
