#pragma once

// What a report holds.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "papiary/profile/detail/report/placement.hpp"
#include "papiary/profile/detail/report/samples.hpp"

namespace papiary::detail {

inline Statistic single(double value, int at) noexcept { return {value, value, value, at, 1}; }

using Texts = std::map<std::string, std::string>;

// The facts that the views use, and by which `merge` joins the reports of a job's ranks.
namespace fact {
inline constexpr const char* partial = "partial";  // Why the report is not of the whole run.
inline constexpr const char* run_id = "run_id";
inline constexpr const char* rank = "rank";
inline constexpr const char* job_size = "job_size";
inline constexpr const char* position = "position";        // The path of the innermost open region.
inline constexpr const char* position_ms = "position_ms";  // For how long that has been open.
inline constexpr const char* positions = "positions";      // The two, of all ranks, in words.
inline constexpr const char* command = "command";
inline constexpr const char* exit_status = "exit_status";  // A number, or the name of a signal.
inline constexpr const char* openmp = "openmp";  // The variables that set OpenMP's run time up.
// The file that a process has waited for most, and the functions in which it has waited and slept.
inline constexpr const char* slowest_file = "slowest_file";
inline constexpr const char* file_function = "file_function";
inline constexpr const char* sleep_function = "sleep_function";
inline constexpr const char* unavailable = "unavailable";  // The default events that did not open.
}  // namespace fact

struct ReportData {
  RegionTree regions{};
  std::vector<Problem> problems{};
  std::vector<std::string> notes{};
  Texts facts{};
  Texts labels{};
  std::optional<Statistic> run_time{};
  std::optional<Statistic> mpi_share{};
  std::optional<Statistic> useful_time{};
  std::optional<Statistic> peak_memory{};

  std::optional<Samples> samples{};
  // The seconds of all threads and child processes, and those of them that no sample stands for.
  std::optional<Statistic> cpu_time{};
  std::optional<Statistic> unsampled_kernel_time{};
  std::optional<Statistic> unsampled_thread_time{};
  std::optional<Statistic> unsampled_lost_time{};
  std::optional<Statistic> event_total{};  // If the samples are of another event than time.

  // In seconds. Start-up ends when MPI_Init returns, and is known under `papiary run` alone.
  std::optional<Statistic> start_up_time{};
  std::optional<Statistic> time_before_mpi{};
  std::optional<Statistic> time_after_start_up{};
  std::optional<Statistic> useful_after_start_up{};
  // The two parts of the time in MPI.
  std::optional<Statistic> communication_time{};
  std::optional<Statistic> mpi_io_time{};

  // From here to the team's times, all is of the time after start-up. These two cover the time in
  // MPI too. They are missing if much of the work was in threads or processes that were not seen.
  std::optional<Statistic> running_time{};
  std::optional<Statistic> cpu_wait_time{};
  // These three are parts of the useful time. That in the kernel is without files.
  std::optional<Statistic> kernel_time{};
  std::optional<Statistic> sleep_time{};
  std::optional<Statistic> file_time{};
  std::optional<Statistic> bytes_read{};
  std::optional<Statistic> bytes_written{};

  // Of the ranks that have an OpenMP team: how long it could have worked, how long a thread has
  // worked and spun on average, and the work outside parallel regions.
  std::optional<Statistic> team_time{};
  std::optional<Statistic> team_work_time{};
  std::optional<Statistic> team_spin_time{};
  std::optional<Statistic> team_serial_time{};

  std::map<std::string, Series> by_rank{};  // Some of the statistics, by their names.
  Placement placement{};
  std::vector<std::string> warnings{};  // The notes that change how the numbers must be read.
};

inline ReportData without_samples(ReportData data) {
  data.samples.reset();
  data.cpu_time = data.unsampled_kernel_time = data.unsampled_thread_time =
      data.unsampled_lost_time = data.event_total = std::nullopt;
  return data;
}

// The statistics of the run as a whole. Each process has one value.
using RunMember = std::optional<Statistic> ReportData::*;

struct RunStatistic {
  const char* name;
  RunMember member;
};

inline constexpr RunStatistic run_statistics[] = {
    {"run_time", &ReportData::run_time},
    {"mpi_share", &ReportData::mpi_share},
    {"useful_time", &ReportData::useful_time},
    {"peak_memory", &ReportData::peak_memory},
    {"cpu_time", &ReportData::cpu_time},
    {"unsampled_kernel_time", &ReportData::unsampled_kernel_time},
    {"unsampled_thread_time", &ReportData::unsampled_thread_time},
    {"unsampled_lost_time", &ReportData::unsampled_lost_time},
    {"event_total", &ReportData::event_total},
    {"start_up_time", &ReportData::start_up_time},
    {"time_before_mpi", &ReportData::time_before_mpi},
    {"time_after_start_up", &ReportData::time_after_start_up},
    {"useful_after_start_up", &ReportData::useful_after_start_up},
    {"communication_time", &ReportData::communication_time},
    {"mpi_io_time", &ReportData::mpi_io_time},
    {"running_time", &ReportData::running_time},
    {"cpu_wait_time", &ReportData::cpu_wait_time},
    {"kernel_time", &ReportData::kernel_time},
    {"sleep_time", &ReportData::sleep_time},
    {"file_time", &ReportData::file_time},
    {"bytes_read", &ReportData::bytes_read},
    {"bytes_written", &ReportData::bytes_written},
    {"team_time", &ReportData::team_time},
    {"team_work_time", &ReportData::team_work_time},
    {"team_spin_time", &ReportData::team_spin_time},
    {"team_serial_time", &ReportData::team_serial_time}};

// Those that a report over ranks also has for each rank, or group of ranks.
inline constexpr RunMember statistics_by_rank[] = {
    &ReportData::run_time,           &ReportData::start_up_time, &ReportData::useful_time,
    &ReportData::communication_time, &ReportData::mpi_io_time,   &ReportData::cpu_wait_time,
    &ReportData::sleep_time,         &ReportData::file_time};

// The facts that say where a statistic's time went. Of a job, they are those of the rank with most.
inline constexpr RunStatistic facts_of_statistics[] = {
    {fact::slowest_file, &ReportData::file_time},
    {fact::file_function, &ReportData::file_time},
    {fact::sleep_function, &ReportData::sleep_time}};

inline const char* name_of(RunMember member) noexcept {
  return std::ranges::find(run_statistics, member, &RunStatistic::member)->name;
}

// Null if the report does not have it.
inline const Series* series_by_rank(const ReportData& data, RunMember member) {
  const auto found = data.by_rank.find(name_of(member));
  return found != data.by_rank.end() && !found->second.buckets.empty() ? &found->second : nullptr;
}

}  // namespace papiary::detail
