// Usage: through_papi [PROGRAM [ARGUMENT...]]
// Runs the program so that PAPI counts, also on a CPU that libpfm4 does not know. Without a program
// it exits with 0 if this is such a CPU.

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "unknown_cpu.hpp"

int main(int argc, char** argv) {
  const bool unknown =
      PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT && papiary::test::libpfm4_lacks_cpu();
  if (argc == 1) _exit(unknown ? 0 : 1);
  if (unknown) setenv("LD_PRELOAD", ONE_CORE_PMU, 1);
  execv(argv[1], argv + 1);
  std::perror(argv[1]);
  return 1;
}
