#pragma once

// What a report holds.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "papiary/profile/detail/report/samples.hpp"

namespace papiary::detail {

inline Statistic single(double value, int at) noexcept { return {value, value, value, at, 1}; }

using Texts = std::map<std::string, std::string>;

// The facts that tell how a run has ended, and by which `merge` joins the reports of a job's ranks.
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
    {"event_total", &ReportData::event_total}};

}  // namespace papiary::detail
