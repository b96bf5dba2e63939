#pragma once

// The statistics of a region that are not among a report's metrics. `Report::find`, the builder,
// `reduce`, the writers, `read_json` and `Comparison::regressions` all work from this table.

#include <cstddef>
#include <string_view>

#include "papiary/profile/statistic.hpp"

namespace papiary::detail {

enum class ExtraSource {
  recorded,      // Each thread has a value of its own.
  thread_times,  // A process has one value, made from the statistic of its threads' times.
  outside_mpi,   // A process has one value: its time less that of the MPI calls inside.
  per_call,      // One value for all: "bytes_sent" divided by the calls.
};

// One number of a statistic.
enum class Pick { sum, mean, max, imbalance };

// Where the table and the page show the column. One that is `indirect` has no cells of its own.
enum class ExtraPlace { after_time, if_threads, if_threads_of_ranks, last, indirect };

struct ExtraColumn {
  std::string_view name;
  std::string_view units;
  std::string_view csv_record;
  ExtraSource source;
  Pick of_process;  // A process's value, from the statistic over its threads.
  Pick shown;       // The value that people see and gates compare.
  ExtraPlace place;
  std::string_view title;
  std::string_view subtitle;
};

// clang-format off
inline constexpr ExtraColumn extra_columns[] = {
    {"longest_visit", "s", "visit", ExtraSource::recorded,
     Pick::max, Pick::max, ExtraPlace::after_time, "", "longest"},
    {"bytes_sent", "B", "mpi", ExtraSource::recorded,
     Pick::sum, Pick::sum, ExtraPlace::last, "bytes sent", "total"},
    {"bytes_per_call", "B", "mpi", ExtraSource::per_call,
     Pick::mean, Pick::mean, ExtraPlace::last, "", "mean"},
    {"thread_time", "s", "threads", ExtraSource::thread_times,
     Pick::sum, Pick::mean, ExtraPlace::if_threads, "all threads", "time"},
    {"thread_imbalance", "", "threads", ExtraSource::thread_times,
     Pick::imbalance, Pick::max, ExtraPlace::if_threads_of_ranks, "", "imb."},
    {"team_cpu_time", "s", "threads", ExtraSource::recorded,
     Pick::sum, Pick::mean, ExtraPlace::if_threads, "", "CPU"},
    {"uncounted_threads", "", "threads", ExtraSource::recorded,
     Pick::sum, Pick::sum, ExtraPlace::indirect, "", ""},
    {"useful_time", "s", "mpi", ExtraSource::outside_mpi,
     Pick::max, Pick::mean, ExtraPlace::indirect, "", ""},
    {"open_time", "s", "visit", ExtraSource::recorded,
     Pick::max, Pick::max, ExtraPlace::indirect, "", ""},
};
// clang-format on

inline constexpr std::size_t extra_count = std::size(extra_columns);

// A name that is not in the table does not compile.
consteval std::size_t extra_named(std::string_view name) {
  std::size_t extra = 0;
  while (extra_columns[extra].name != name) ++extra;
  return extra;
}

}  // namespace papiary::detail
