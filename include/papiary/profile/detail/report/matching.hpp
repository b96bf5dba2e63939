#pragma once

// Which regions and metrics of two reports are the same.

#include <cstddef>
#include <vector>

#include "papiary/profile/report.hpp"

namespace papiary::detail {

// The positions of one thing in two reports.
struct Match {
  std::size_t before;
  std::size_t after;
};

// In the order of the later report.
struct Matching {
  Report before;
  Report after;
  std::vector<Match> metrics{};
  std::vector<Match> regions{};
  std::vector<bool> kept_before{};  // By row: whether the other report has the region too.
  std::vector<bool> kept_after{};
};

}  // namespace papiary::detail
