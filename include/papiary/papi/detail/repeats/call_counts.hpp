#pragma once

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

// One event, over the calls.
struct CallCounts {
  double min = 0;
  double median = 0;
  double max = 0;
  double overhead = 0;  // Taken off the others.
};

}  // namespace papiary::detail
