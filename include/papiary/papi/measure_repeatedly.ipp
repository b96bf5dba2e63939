#pragma once

#include "papiary/papi/measure_repeatedly.hpp"

#include "papiary/papi/detail/repeats/repetition.hpp"

namespace papiary::detail {

PAPIARY_DETAIL_INLINE RepeatedCounts repeat(const std::vector<std::string>& names, CountedCall call,
                                            int repeats, std::source_location where) {
  Repetition repetition{{"measure_repeatedly", where}, repeats};
  for (const std::string& name : names) repetition.add(name);
  return repetition.run(call);
}

}  // namespace papiary::detail
