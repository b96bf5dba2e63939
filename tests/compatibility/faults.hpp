#pragma once

// Counting that needs no PMU.

#include <iostream>
#include <papiary/papi/probe.hpp>

#include "../support/work.hpp"
#include "require.hpp"

using papiary::test::faults;
using papiary::test::task_clock;

/// Makes 1000 page faults.
inline void work() { papiary::test::touch_pages(1000); }

/// Whether it is the count of one `work()`. Unoptimised code faults on its own pages too.
inline bool is_work(auto count) { return count >= 1000 && count < 1200; }

/// Only the machine may be the reason for a no, which it prints.
inline bool can_count() {
  const papiary::Availability answer = papiary::probe(faults);
  if (answer) return true;
  require(answer.code() == papiary::PapiErrc::permission ||
          answer.code() == papiary::PapiErrc::unknown_cpu ||
          answer.code() == papiary::PapiErrc::component_disabled);
  std::cout << "SKIPPED: " << answer.reason() << '\n';
  return false;
}
