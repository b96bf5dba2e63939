name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  stages:
    name: ${{ matrix.stages }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    container:
      image: debian:12
      # A container's defaults forbid perf_event_open, and leave MPI little shared memory.
      options: --cap-add PERFMON --security-opt seccomp=unconfined --shm-size 1g
    strategy:
      fail-fast: false
      matrix:
        stages:
          - tests examples unknown-cpu
          - format tidy docs
          - headers detail-headers packaging more-packaging kokkos lammps
          - mpi mpich-command more-mpis
          - cluster-mpis
          - asan asan-mpi tsan
          - more-sanitizers
          - emulator budgets more-budgets
          - nodes fast-reads papi-6
          - more-nodes emulated-command
    steps:
      - run: apt-get update && apt-get install --yes ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: .ci/run ${{ matrix.stages }}
