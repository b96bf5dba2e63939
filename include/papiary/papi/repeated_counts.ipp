#pragma once

#include "papiary/papi/repeated_counts.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include "papiary/detail/exact.hpp"
#include "papiary/papi/detail/names/position.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE const detail::CallCounts& RepeatedCounts::of(Name name) const {
  return counts_[detail::position_of({"RepeatedCounts", name.where()}, events_, name.text())];
}

PAPIARY_DETAIL_INLINE std::string RepeatedCounts::table() const {
  using detail::concat, detail::exact;
  std::vector<std::array<std::string, 4>> rows{{"min", "median", "max", "overhead"}};
  for (const detail::CallCounts& counts : counts_) {
    rows.push_back(
        {exact(counts.min), exact(counts.median), exact(counts.max), exact(counts.overhead)});
  }
  std::size_t width = 0;
  for (const auto& row : rows) {
    for (const std::string& cell : row) width = std::max(width, cell.size());
  }
  std::string table;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const std::string& cell : rows[i]) {
      table += concat({std::string(width - cell.size(), ' '), cell, "  "});
    }
    table += i == 0 ? "for one call, less the overhead\n" : events_[i - 1].name() + '\n';
  }
  return table;
}

}  // namespace papiary
