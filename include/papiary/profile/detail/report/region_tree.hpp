#pragma once

// The rows of a report or of its samples, with their columns. Code that computes a row's figures,
// joins rows or shows them works on such a tree, and not on a whole report.

#include <cstddef>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "papiary/papi/name.hpp"
#include "papiary/profile/detail/report/region_index.hpp"
#include "papiary/profile/report_contents.hpp"

namespace papiary::detail {

inline constexpr std::size_t calls_metric = 0;
inline constexpr std::size_t time_metric = 1;
inline constexpr std::size_t first_event_metric = 2;

// Where a report lists the other regions, if it has a row of the kind `root`.
enum class RootLayout { beside, inside };

constexpr std::string_view root_name(RootLayout layout) noexcept {
  return layout == RootLayout::inside ? "(whole run)" : "(outside regions)";
}

// The name of the row of the kind `mpi_start`.
inline constexpr const char* mpi_start_name = "(starting MPI)";

struct RegionTree {
  StatisticsOver over = StatisticsOver::threads;
  int participants = 0;
  std::vector<Metric> metrics = ReportContents{}.metrics;
  std::vector<RegionResult> rows{};
  std::set<Caveat> caveats{};

  // `make_report` fills these.
  RegionIndex index{};              // A region's number is its row, plus 1.
  std::vector<std::size_t> ends{};  // For each row, the next one that is not inside it.
  // The time of the outermost MPI calls inside each region; empty if it has none.
  std::vector<std::optional<double>> mpi_inside{};
  bool lacks_mpi_time = false;

  using Row = std::optional<std::size_t>;

  bool operator==(const RegionTree& other) const {
    return over == other.over && participants == other.participants && metrics == other.metrics &&
           rows == other.rows && caveats == other.caveats;
  }

  // Without a `parent`, among the regions at the top.
  [[nodiscard]] Row row_inside(Row parent, std::string_view name) const {
    const auto name_at = [&](std::size_t id) { return std::string_view{rows[id - 1].name}; };
    const std::size_t id = index.find(parent ? *parent + 1 : RegionIndex::top, name, name_at);
    return id == RegionIndex::top ? std::nullopt : Row{id - 1};
  }

  template <class Path>
  [[nodiscard]] Row row_at(const Path& path) const {
    Row row;
    for (const auto& part : path) {
      row = row_inside(row, Name{part}.text());
      if (!row) break;
    }
    return row;
  }
};

}  // namespace papiary::detail
