# For the scripts beside it, whose first argument is MPIEXEC.
mpiexec=$1

# launch RANKS PROGRAM
launch() { "$(dirname "$0")/../support/launch" "$mpiexec" "$@"; }

# expect REGEX COMMAND...: the command succeeds, and a line of its output matches.
expect() {
  local output status=0
  output=$("${@:2}" 2>&1) || status=$?
  echo "$output"
  ((status == 0)) && grep -qE "$1" <<<"$output"
}

python3 -B "$(dirname "$0")/../support/machine.py"
