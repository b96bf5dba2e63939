#pragma once

#include "mpi/helpers.hpp"
#include "papiary/papiary.hpp"
#include "profile/helpers.hpp"

namespace papiary::test {

/// A process's report with one region, in which one thread has `value` of the event.
inline Report report_of(const std::string& region, const Metric& event, double value) {
  ReportContents data;
  data.participants = 1;
  data.metrics.push_back(event);
  const Statistic one = detail::single(1, 0);
  data.regions = {{region, 0, false, {one, one, detail::single(value, 0)}}};
  return Report::from(std::move(data));
}

}  // namespace papiary::test
