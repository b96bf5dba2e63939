#pragma once

// How each `Extra` is joined, stored and shown. `Report::find`, the builder, `reduce`, the writers,
// `read_json` and the gate all work from this table.

#include <cstddef>
#include <string_view>

#include "papiary/profile/region_result.hpp"

namespace papiary::detail {

enum class ExtraSource {
  recorded,      // Each thread has a value of its own.
  thread_times,  // A process has one value, made from the statistic of its threads' times.
  outside_mpi,   // A process has one value: its time less that of the MPI calls inside.
  per_call,      // One value for all: the bytes sent divided by the calls.
};

// One number of a statistic.
enum class Pick { sum, mean, max, imbalance };

// Where the table and the page show the column. One that is `indirect` has no cells of its own.
enum class ExtraPlace { after_time, if_threads, if_threads_of_ranks, last, indirect };

struct ExtraColumn {
  Extra extra;
  std::string_view units;
  std::string_view csv_record;
  ExtraSource source;
  Pick of_process;  // A process's value, from the statistic over its threads.
  Pick shown;       // The value that people see and gates compare.
  ExtraPlace place;
  std::string_view title;
  std::string_view subtitle;
};

// In the order of the enumerators.
// clang-format off
inline constexpr ExtraColumn extra_columns[] = {
    {Extra::longest_visit, "s", "visit", ExtraSource::recorded,
     Pick::max, Pick::max, ExtraPlace::after_time, "", "longest"},
    {Extra::bytes_sent, "B", "mpi", ExtraSource::recorded,
     Pick::sum, Pick::sum, ExtraPlace::last, "bytes sent", "total"},
    {Extra::bytes_per_call, "B", "mpi", ExtraSource::per_call,
     Pick::mean, Pick::mean, ExtraPlace::last, "", "per call"},
    {Extra::thread_time, "s", "threads", ExtraSource::thread_times,
     Pick::sum, Pick::mean, ExtraPlace::if_threads, "all threads", "time"},
    {Extra::thread_imbalance, "", "threads", ExtraSource::thread_times,
     Pick::imbalance, Pick::max, ExtraPlace::if_threads_of_ranks, "", "imb."},
    {Extra::team_cpu_time, "s", "threads", ExtraSource::recorded,
     Pick::sum, Pick::mean, ExtraPlace::if_threads, "", "CPU"},
    {Extra::uncounted_threads, "", "threads", ExtraSource::recorded,
     Pick::sum, Pick::sum, ExtraPlace::indirect, "", ""},
    {Extra::useful_time, "s", "mpi", ExtraSource::outside_mpi,
     Pick::max, Pick::mean, ExtraPlace::indirect, "", ""},
    {Extra::open_time, "s", "visit", ExtraSource::recorded,
     Pick::max, Pick::max, ExtraPlace::indirect, "", ""},
    {Extra::mpi_io_time, "s", "mpi", ExtraSource::recorded,
     Pick::max, Pick::mean, ExtraPlace::indirect, "", ""},
};
// clang-format on

constexpr const ExtraColumn& column_of(Extra extra) noexcept {
  return extra_columns[static_cast<std::size_t>(extra)];
}

}  // namespace papiary::detail
