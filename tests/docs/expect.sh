# For the scripts beside it, whose first argument is MPIEXEC.
mpiexec=$1

# launch RANKS PROGRAM
launch() { "$(dirname "$0")/../support/launch" "$mpiexec" "$@"; }

# expect REGEX COMMAND...
expect() {
  local output
  output=$("${@:2}" 2>&1) || true
  echo "$output"
  if [[ $output == *"permission denied"* || $output == *seccomp* ]]; then
    echo "SKIPPED: perf_event is not allowed"
    exit 77
  fi
  grep -qE "$1" <<<"$output"
}
