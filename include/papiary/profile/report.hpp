#pragma once

/// @file
/// What a profiler has measured, as a value.

#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <source_location>
#include <string>
#include <vector>

#include "papiary/papi/error.hpp"
#include "papiary/papi/name.hpp"
#include "papiary/profile/detail/report/report_data.hpp"
#include "papiary/profile/efficiency.hpp"
#include "papiary/profile/report_contents.hpp"
#include "papiary/profile/statistic.hpp"

namespace papiary {

class Report;

namespace detail {
Report make_report(ReportData data);
const ReportData& data_of(const Report& report) noexcept;
inline const RegionTree& regions_of(const Report& report) noexcept {
  return data_of(report).regions;
}
}  // namespace detail

/// Statistics for each region and metric, and what could not be measured. `Profiler::report` makes
/// one over threads, and `reduce` one over ranks.
class Report {
 public:
  /// An empty report, as from a rank that has no profiler.
  Report();

  /// A report is a value.
  Report(const Report& other);
  Report(Report&& other) noexcept;             ///< Takes the other's contents.
  Report& operator=(const Report& other);      ///< Copies the other's contents.
  Report& operator=(Report&& other) noexcept;  ///< Takes the other's contents.
  ~Report();

  /// A report with the given values, for tests and tools. Throws `PapiError` if the metrics do not
  /// start with "calls" and "time", or if a region comes twice, lies too deep for the row before
  /// it, or lacks one statistic for each metric. A statistic needs at least one contributor,
  /// and a series must fit its buckets.
  [[nodiscard]] static Report from(ReportContents contents,
                                   std::source_location where = std::source_location::current());

  /// The statistic of the region at `path`, for "calls", "time" (in seconds) or an event; empty if
  /// nobody measured it. Throws `PapiError` if the name could be one of several events.
  /// The name may also be that of an `Extra`, as in "longest_visit".
  template <NameRange Path>
  [[nodiscard]] std::optional<Statistic> find(const Path& path, Name metric) const {
    return find_at(data_.regions.row_at(path), metric);
  }

  /// The same, for a path in braces.
  [[nodiscard]] std::optional<Statistic> find(std::initializer_list<Name> path, Name metric) const {
    return find<std::initializer_list<Name>>(path, metric);
  }

  /// The same, for a region at the top.
  [[nodiscard]] std::optional<Statistic> find(Name region, Name metric) const {
    return find({region}, metric);
  }

  /// The region's value less those of the regions directly inside it, summed over threads or ranks;
  /// a process's time is its slowest thread's. It is empty if one of those values is missing, if
  /// the region is open around others, and for an instantaneous event. The time is also empty if
  /// the regions inside may have run side by side. Throws as `find` does.
  ///
  /// Workers that run side by side in one region take the time of the slowest from their parent.
  /// The parent has no self time if the regions inside have different slowest threads. For that
  /// rule, the slowest thread of a team region is thread 0, and a region in which all threads spend
  /// the same time to within a tenth has none. A possible overlap of at most 1% of those regions'
  /// time is ignored. An MPI call that was only timed leaves its events in its parent's self value.
  template <NameRange Path>
  [[nodiscard]] std::optional<double> self(const Path& path, Name metric) const {
    return self_at(data_.regions.row_at(path), metric);
  }

  /// The same, for a path in braces.
  [[nodiscard]] std::optional<double> self(std::initializer_list<Name> path, Name metric) const {
    return self<std::initializer_list<Name>>(path, metric);
  }

  /// The same, for a region at the top.
  [[nodiscard]] std::optional<double> self(Name region, Name metric) const {
    return self({region}, metric);
  }

  /// The efficiency of the run. Empty before `reduce`, and unless every rank's MPI calls were
  /// recorded and some rank made one. It is of the thread that made the profiler. MPI-IO is useful
  /// as far as it has made the run longer, as a plain write is; the rest of it is waiting for a
  /// late rank.
  [[nodiscard]] std::optional<Efficiency> efficiency() const;

  /// The same for a region that has MPI calls inside, over the ranks that entered it. A call counts
  /// with the time of the thread that spent most in it, and all of MPI-IO is MPI. A region around
  /// `MPI_Init` has none, but the row "(whole run)" has the run's.
  template <NameRange Path>
  [[nodiscard]] std::optional<Efficiency> efficiency(const Path& path) const {
    return efficiency_at(data_.regions.row_at(path));
  }

  /// The same, for a path in braces.
  [[nodiscard]] std::optional<Efficiency> efficiency(std::initializer_list<Name> path) const {
    return efficiency<std::initializer_list<Name>>(path);
  }

  /// The same, for a region at the top.
  [[nodiscard]] std::optional<Efficiency> efficiency(Name region) const {
    return efficiency({region});
  }

  /// "calls", "time", and then the events.
  [[nodiscard]] const std::vector<Metric>& metrics() const& noexcept {
    return data_.regions.metrics;
  }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::vector<Metric> metrics() const&& { return data_.regions.metrics; }

  /// Each region, followed by those inside it in the order of their first visits.
  [[nodiscard]] const std::vector<RegionResult>& regions() const& noexcept {
    return data_.regions.rows;
  }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::vector<RegionResult> regions() const&& { return data_.regions.rows; }

  /// Who could not measure what, and why. Past 100 different ones, one entry stands for the rest
  /// of each kind.
  [[nodiscard]] const std::vector<Problem>& problems() const& noexcept { return data_.problems; }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::vector<Problem> problems() const&& { return data_.problems; }

  /// Choices that the profiler made, such as its default events.
  [[nodiscard]] const std::vector<std::string>& notes() const& noexcept { return data_.notes; }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::vector<std::string> notes() const&& { return data_.notes; }

  /// The ways of measuring that limit what the numbers show.
  [[nodiscard]] std::set<Caveat> caveats() const { return data_.regions.caveats; }

  /// Whether the statistics run over threads or over ranks.
  [[nodiscard]] StatisticsOver over() const noexcept { return data_.regions.over; }

  /// How many threads or ranks there were, contributors or not.
  [[nodiscard]] int participants() const noexcept { return data_.regions.participants; }

  /// The measured run, over ranks: the seconds from when the profiler was made or reset until its
  /// report. Empty for a report that does not say.
  [[nodiscard]] std::optional<Statistic> run_time() const noexcept { return data_.run_time; }

  /// The part of a rank's run, from 0 to 1, that the thread which made the profiler spent in MPI:
  /// in regions of the kind `mpi_call`. Empty if no rank did, or if another tool took the calls.
  [[nodiscard]] std::optional<Statistic> mpi_share() const;

  /// The most bytes of memory that a process has held at once, over ranks. It is of the process's
  /// whole life, which `Profiler::reset` does not change. Empty for a report that does not say.
  [[nodiscard]] std::optional<Statistic> peak_memory() const noexcept { return data_.peak_memory; }

  /// When, where and how it was made, as in "date" and "host"; docs/formats.md lists them. What is
  /// not known is left out. A report that was saved before the end of its run has "partial", which
  /// says why.
  [[nodiscard]] const std::map<std::string, std::string>& facts() const& noexcept {
    return data_.facts;
  }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::map<std::string, std::string> facts() const&& { return data_.facts; }

  /// What `set_label` and PAPIARY_LABELS have said of the run.
  [[nodiscard]] const std::map<std::string, std::string>& labels() const& noexcept {
    return data_.labels;
  }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::map<std::string, std::string> labels() const&& { return data_.labels; }

  /// Says something of the run, such as its commit or its input. It replaces a label of that name.
  void set_label(Name name, Name value);

  /// Equal when all of the above is, apart from `run_time`, `mpi_share` and `peak_memory`.
  bool operator==(const Report& other) const;

 private:
  friend Report detail::make_report(detail::ReportData data);
  friend const detail::ReportData& detail::data_of(const Report& report) noexcept;

  using Row = detail::RegionTree::Row;

  [[nodiscard]] std::optional<Statistic> find_at(Row row, Name metric) const;
  [[nodiscard]] std::optional<Efficiency> efficiency_at(Row row) const;
  [[nodiscard]] std::optional<double> self_at(Row row, Name metric) const;

  detail::ReportData data_;
};

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/profile/report.ipp"
#endif
