"""Usage: mpi_table.py NM WRAPPERS COMPILER [FLAG...]
Each function of mpi.h must be defined in the library WRAPPERS, or be named in not_wrapped.txt."""

import fnmatch
import pathlib
import re
import subprocess
import sys


def output_of(command: list[str], text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


nm, wrappers, *compiler = sys.argv[1:]
compiler.remove("-fsyntax-only")
header = output_of([*compiler, "-E", "-x", "c++", "-"], "#include <mpi.h>\n")
declared = set(re.findall(r"\bP(MPI_\w+)\s*\(", header))
wrapped = set(re.findall(r" W (MPI_\w+)", output_of([nm, "--defined-only", wrappers])))
listing = pathlib.Path(__file__).with_name("not_wrapped.txt").read_text()
patterns = ["MPI_" + word for word in re.sub("#.*", "", listing).split()]
left_out = {name for name in declared
            if any(fnmatch.fnmatchcase(name.removesuffix("_c"), pattern) for pattern in patterns)}

print(f"{len(declared)} functions: {len(wrapped)} wrapped, {len(left_out)} left out")
faults = {"neither wrapped nor left out": declared - wrapped - left_out,
          "both wrapped and left out": wrapped & left_out,
          "wrapped, and not in mpi.h": wrapped - declared}
for fault, names in faults.items():
    if names:
        print(f"{fault}: {' '.join(sorted(names))}")
sys.exit(any(faults.values()) or "MPI_Send" not in wrapped)
