#pragma once

// What a report holds.

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/report/extra_columns.hpp"
#include "papiary/profile/detail/report/series.hpp"
#include "papiary/profile/report_contents.hpp"

namespace papiary::detail {

inline Statistic single(double value, int at) noexcept { return {value, value, value, at, 1}; }

inline void merge(std::optional<Statistic>& into, const Statistic& other) noexcept {
  if (!into) {
    into = other;
    return;
  }
  if (other.max > into->max || (other.max == into->max && other.max_at < into->max_at)) {
    into->max = other.max;
    into->max_at = other.max_at;
  }
  into->sum += other.sum;
  if (other.min < into->min) into->min = other.min;
  into->contributors += other.contributors;
}

inline constexpr std::size_t calls_metric = 0;
inline constexpr std::size_t time_metric = 1;
inline constexpr std::size_t first_event_metric = 2;

// The region that `profile_program` keeps open for the whole run. Regions entered meanwhile are
// listed beside it, so its row has only what they leave.
inline constexpr std::string_view outside_name = "(outside regions)";

// The region that `papiary run` keeps open. It has the totals, and the other regions inside it.
inline constexpr std::string_view whole_run_name = "(whole run)";

// How the problem starts that a report lists in place of its share in MPI.
inline constexpr std::string_view mpi_time_is_missing = "the time in MPI is missing";

// How a problem or a note starts that tells of threads which have worked outside every region.
inline constexpr std::string_view unseen_threads_worked = "threads outside every region used";
inline constexpr std::string_view workers_worked_between = "Workers used";

using Texts = std::map<std::string, std::string>;
using Statistics = std::vector<std::optional<Statistic>>;

// The facts by which `merge` joins the reports of a job's ranks.
namespace fact {
inline constexpr const char* partial = "partial";  // Why the report is not of the whole run.
inline constexpr const char* run_id = "run_id";
inline constexpr const char* rank = "rank";
inline constexpr const char* job_size = "job_size";
inline constexpr const char* position = "position";        // The path of the innermost open region.
inline constexpr const char* position_ms = "position_ms";  // For how long that has been open.
inline constexpr const char* positions = "positions";      // The two, of all ranks, in words.
}  // namespace fact

struct ReportData : ReportContents {
  // For each of `extra_columns`: a statistic for each region, or none at all.
  std::vector<Statistics> extras = std::vector<Statistics>(extra_count);
  std::vector<std::string> derived;  // The names of the metrics that `derive` has added.
  // For each of `series_kinds`: a series for each region, or none at all.
  std::vector<std::vector<Series>> series = std::vector<std::vector<Series>>(series_count);
  std::optional<Statistic> useful_time;  // The seconds of each rank's run outside MPI.

  // `make_report` fills these.
  std::vector<std::size_t> ends;  // The row after each region's last.
  // The time of the outermost MPI calls inside each region; empty if it has none.
  std::vector<std::optional<double>> mpi_inside;
};

// The statistics of the run as a whole. Each process has one value.
using RunMember = std::optional<Statistic> ReportData::*;

struct RunStatistic {
  const char* name;
  RunMember member;
};

inline constexpr RunStatistic run_statistics[] = {{"run_time", &ReportData::run_time},
                                                  {"mpi_share", &ReportData::mpi_share},
                                                  {"useful_time", &ReportData::useful_time},
                                                  {"peak_memory", &ReportData::peak_memory}};

}  // namespace papiary::detail
