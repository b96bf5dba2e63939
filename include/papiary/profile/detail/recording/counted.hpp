#pragma once

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

// Whose work a profiler's events count, and which variables name them.
struct Counted {
  const char* events_variable = "PAPI_EVENTS";
  const char* multiplex_variable = "PAPI_MULTIPLEX";

  // For a program that knows nothing of the profiler. The CPU's events are then those of the
  // profiler's thread and of all that it starts, and bypass PAPI where they can.
  bool whole_process = false;
  bool leaves_papi_free = false;  // The program calls PAPI, so what cannot bypass PAPI is refused.

  bool leaves_node_events = false;  // Another rank counts them for the node.
};

}  // namespace papiary::detail
