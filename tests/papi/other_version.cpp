// A program that was compiled with the papi.h of another version than its library.

#include <papi.h>

#undef PAPI_VERSION
#define PAPI_VERSION PAPI_VERSION_NUMBER(6, 9, 0, 0)

#include <iostream>

#include "papiary/papi/probe.hpp"

int main() {
  const papiary::Availability answer = papiary::probe("perf::PAGE-FAULTS");
  std::cout << answer.reason() << '\n';
  const bool named =
      answer.reason().find("PAPI 6.9 but runs with the library of PAPI ") != std::string::npos;
  return answer.code() == papiary::PapiErrc::version_mismatch && named ? 0 : 1;
}
