#pragma once

/// @file
/// One row of a `Report`.

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "papiary/printing.hpp"
#include "papiary/profile/statistic.hpp"

namespace papiary {

/// What a region stands for. The kind is set where the region is recorded, whatever its name.
enum class RegionKind {
  work,      ///< A part of the program.
  mpi_call,  ///< A recorded call of MPI, or a wait for other ranks in papiary's own functions.
  /// The visit that lasts as long as the process's profiler. Its row has either all other regions
  /// inside it, or only what the regions beside it leave.
  root,
  mpi_start,    ///< `MPI_Init`, as `papiary run` times it. It is neither work nor communication.
  library,      ///< Among samples: a library or a program, or its code that has no symbol.
  source_line,  ///< Among samples: a line of the function around it.
  cut_off,      ///< Among samples: the callers that a stack lacks.
};

/// A statistic that a region may have beside those of the metrics. `Report::find` takes these names
/// too.
enum class Extra {
  longest_visit,     ///< The seconds of each thread's or rank's longest visit.
  bytes_sent,        ///< What MPI calls have sent.
  bytes_per_call,    ///< The mean of that over all calls. The report computes it.
  thread_time,       ///< Over ranks, the seconds of each rank's threads together.
  thread_imbalance,  ///< Over ranks, max / mean of their times; in a team region, of CPU times.
  team_cpu_time,     ///< The CPU time of each thread or rank in a team region.
  /// How many threads worked under the region and could not count. Its events are then partial.
  uncounted_threads,
  useful_time,  ///< Over ranks, the seconds outside MPI.
  open_time,    ///< In a partial report, the seconds of the visits that had not ended.
  mpi_io_time,  ///< The seconds in a call of MPI-IO, which no other region has.
};

/// What the buckets of a `Series` hold.
enum class SeriesOver {
  visits,  ///< A region's visits, from the first, in 32 buckets at most.
  ranks,   ///< The ranks, in 256 buckets at most.
};

/// A region's time over its visits or over ranks, which count from 0.
struct Series {
  /// Neighbouring visits or ranks.
  struct Bucket {
    double count = 0;  ///< How many.
    double sum = 0;    ///< Their seconds together.

    /// The seconds of one.
    [[nodiscard]] double mean() const noexcept { return sum / count; }

    /// Equal when both members are.
    bool operator==(const Bucket&) const = default;
  };

  long long first = 0;            ///< The first visit or rank, which is a multiple of the width.
  long long width = 1;            ///< How many each bucket spans: a power of 2.
  std::vector<Bucket> buckets{};  ///< From `first` on.

  /// The first visit or rank of that bucket.
  [[nodiscard]] long long start_of(std::size_t bucket) const noexcept {
    return first + static_cast<long long>(bucket) * width;
  }

  /// Equal when all members are.
  bool operator==(const Series&) const = default;
};

/// One row of a report. Its values include those of the regions inside it.
struct RegionResult {
  std::string name;       ///< The last part of its path.
  std::size_t depth = 0;  ///< 0 at the top. Its parent is the nearest earlier row of less depth.
  bool open = false;      ///< Whether a visit was under way, which the values then leave out.
  std::vector<std::optional<Statistic>> statistics;  ///< One for each metric; empty if unmeasured.
  RegionKind kind = RegionKind::work;                ///< What it stands for.
  std::map<Extra, Statistic> extras{};               ///< Its further statistics.
  std::map<SeriesOver, Series> series{};             ///< Its time, in buckets.

  /// Whether a worker may have been in it while another thread was in a region beside it. Their
  /// parent then has no self time. A report over threads works this out itself.
  bool side_by_side = false;

  /// Equal when all members are.
  bool operator==(const RegionResult&) const = default;
};

namespace detail {

template <>
inline std::string text_of(const RegionKind& value) {
  using enum RegionKind;
  return name_among(value, {{work, "work"},
                            {mpi_call, "mpi_call"},
                            {root, "root"},
                            {mpi_start, "mpi_start"},
                            {library, "library"},
                            {source_line, "source_line"},
                            {cut_off, "cut_off"}});
}

template <>
inline std::string text_of(const Extra& value) {
  using enum Extra;
  return name_among(value, {{longest_visit, "longest_visit"},
                            {bytes_sent, "bytes_sent"},
                            {bytes_per_call, "bytes_per_call"},
                            {thread_time, "thread_time"},
                            {thread_imbalance, "thread_imbalance"},
                            {team_cpu_time, "team_cpu_time"},
                            {uncounted_threads, "uncounted_threads"},
                            {useful_time, "useful_time"},
                            {open_time, "open_time"},
                            {mpi_io_time, "mpi_io_time"}});
}

template <>
inline std::string text_of(const SeriesOver& value) {
  using enum SeriesOver;
  return name_among(value, {{visits, "visits"}, {ranks, "ranks"}});
}

}  // namespace detail
}  // namespace papiary
