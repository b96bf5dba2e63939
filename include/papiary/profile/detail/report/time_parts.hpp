#pragma once

// Where the time of a run went: parts that add up to the run.

#include <algorithm>
#include <cstddef>
#include <optional>

#include "papiary/profile/detail/report/efficiencies.hpp"
#include "papiary/profile/detail/report/series.hpp"

namespace papiary::detail {

// The seconds of one rank, or the mean of several.
struct TimeParts {
  double computing = 0;
  double communication = 0;
  double mpi_io = 0;
  double files = 0;
  double asleep = 0;
  double start_up = 0;

  // `seconds(member)` gives a statistic's value, or 0.
  template <class Seconds>
  static TimeParts from(Seconds seconds) {
    TimeParts parts{0,
                    seconds(&ReportData::communication_time),
                    seconds(&ReportData::mpi_io_time),
                    seconds(&ReportData::file_time),
                    seconds(&ReportData::sleep_time),
                    seconds(&ReportData::start_up_time)};
    parts.computing = std::max(0.0, seconds(&ReportData::run_time) - parts.sum());
    return parts;
  }

  [[nodiscard]] double sum() const noexcept {
    return computing + communication + mpi_io + files + asleep + start_up;
  }
};

inline TimeParts time_parts_of(const ReportData& data) {
  return TimeParts::from([&](RunMember member) {
    // Only a report over ranks has that statistic.
    if (member == &ReportData::communication_time && !data.communication_time)
      return std::max(0.0, mpi_time_of_run(data).value_or(0) - mean_of(data.mpi_io_time));
    return mean_of(data.*member);
  });
}

// Of the ranks from `first` up to `end`, which are the bounds of buckets. The parts are 0 if the
// report has none of those ranks.
inline TimeParts time_parts_of(const ReportData& data, long long first, long long end) {
  const auto bucket_of = [&](RunMember member) {
    Series::Bucket all;
    const Series* const series = series_by_rank(data, member);
    for (std::size_t i = 0; series != nullptr && i < series->buckets.size(); ++i) {
      if (series->start_of(i) < first || series->start_of(i) >= end) continue;
      all = {all.count + series->buckets[i].count, all.sum + series->buckets[i].sum};
    }
    return all;
  };
  const double ranks = bucket_of(&ReportData::run_time).count;
  return TimeParts::from(
      [&](RunMember member) { return ranks > 0 ? bucket_of(member).sum / ranks : 0; });
}

// Calls `use(first, count)` for each rank, or group of ranks, that has a useful time of its own.
template <class Use>
void for_each_group(const ReportData& data, Use use) {
  const Series* const series = series_by_rank(data, &ReportData::useful_time);
  for (std::size_t i = 0; series != nullptr && i < series->buckets.size(); ++i) {
    if (series->buckets[i].count > 0) use(series->start_of(i), series->buckets[i].count);
  }
}

inline bool has_each_rank(const ReportData& data) {
  const Series* const series = series_by_rank(data, &ReportData::useful_time);
  return series != nullptr && series->width == 1;
}

// A statistic's value for the rank, or the mean of its group; 0 if the report does not have it.
inline double value_at(const ReportData& data, RunMember member, long long rank) {
  const Series* const series = series_by_rank(data, member);
  return series != nullptr ? mean_at(*series, rank).value_or(0) : 0;
}

inline double useful_time_at(const ReportData& data, long long rank) {
  return std::max(0.0, value_at(data, &ReportData::useful_time, rank) -
                           value_at(data, &ReportData::start_up_time, rank));
}

}  // namespace papiary::detail
