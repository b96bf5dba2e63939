#pragma once

// How an example that needs perf_event ends when it cannot count.

#include <cstdlib>
#include <iostream>
#include <papiary/papi/error.hpp>

/// Prints the error, and returns the exit status: 77, for a skip, only if the machine is the cause.
inline int skip_or_fail(const papiary::PapiError& error) {
  const bool machine = error.code() == papiary::PapiErrc::permission ||
                       error.code() == papiary::PapiErrc::unknown_cpu ||
                       error.code() == papiary::PapiErrc::component_disabled;
  std::cerr << (machine ? "SKIPPED: " : "FAILED: ") << error.message() << '\n';
  return machine ? 77 : EXIT_FAILURE;
}
