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

/// A file of all ranks, which is deleted when it is closed.
inline MPI_File scratch_file() {
  static int made = 0;
  int job = getpid();
  MPI_Bcast(&job, 1, MPI_INT, 0, MPI_COMM_WORLD);
  const std::string name = "scratch_" + std::to_string(job) + "_" + std::to_string(++made);
  MPI_File file = MPI_FILE_NULL;
  check_mpi(MPI_File_open(MPI_COMM_WORLD, name.c_str(),
                          MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                          &file));
  return file;
}

}  // namespace papiary::test
