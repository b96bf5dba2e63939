#pragma once

/// @file
/// What a profiler has measured, as a value.

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/papi/detail/names/spelling.hpp"
#include "papiary/papi/event_traits.hpp"
#include "papiary/papi/name.hpp"
#include "papiary/papi/settings.hpp"
#include "papiary/printing.hpp"
#include "papiary/profile/detail/summary/region_index.hpp"
#include "papiary/profile/statistic.hpp"

namespace papiary {

class Report;

/// One column of a report: "calls", "time" or an event.
struct Metric {
  std::string name{};                     ///< An event's name, or "calls" or "time".
  std::string units{};                    ///< As in "s" or "ns"; empty for a plain count.
  EventScope scope = EventScope::thread;  ///< Whom its values belong to.
  bool instant = false;                   ///< Whether they are averages, and not sums.
  std::optional<Domain> domain{};         ///< For the CPU's events, the levels that were counted.
  bool multiplexed = false;               ///< Whether its values are estimates.
  std::optional<double> overhead{};       ///< What an empty region reads; over ranks, the most.
  bool overhead_subtracted = false;       ///< Whether the cost of measuring has been taken out.

  /// Equal when all members are.
  bool operator==(const Metric&) const = default;
};

/// One row of a report. Its values include those of the regions inside it.
struct RegionResult {
  std::string name;       ///< The last part of its path.
  std::size_t depth = 0;  ///< 0 at the top. Its parent is the nearest earlier row of less depth.
  bool open = false;      ///< Whether a visit was under way, which the values then leave out.
  std::vector<std::optional<Statistic>> statistics;  ///< One for each metric; empty if unmeasured.

  /// Equal when all members are.
  bool operator==(const RegionResult&) const = default;
};

/// Something that could not be measured, and why.
struct Problem {
  std::string message;  ///< What, and why.
  int first = 0;        ///< The lowest rank, or in a local report thread, that it befell.
  int count = 0;        ///< How many it befell.

  /// Equal when all members are.
  bool operator==(const Problem&) const = default;
};

/// What a report's statistics run over.
enum class StatisticsOver {
  threads,  ///< The threads of one process, by OpenMP's numbers or as they came.
  ranks,    ///< The ranks of a communicator.
};

namespace detail {

template <>
inline std::string text_of(const StatisticsOver& value) {
  using enum StatisticsOver;
  return name_among(value, {{threads, "threads"}, {ranks, "ranks"}});
}

inline constexpr std::size_t calls_metric = 0;
inline constexpr std::size_t time_metric = 1;
inline constexpr std::size_t first_event_metric = 2;

// A region that is open for a whole run, and has what no other region of its thread has.
inline constexpr std::string_view backdrop_name = "(outside regions)";

inline std::vector<Metric> basic_metrics() {
  return {{.name = "calls"}, {.name = "time", .units = "s"}};
}

// What a rank's one time hides of its threads. Both are statistics over ranks.
struct ThreadSpread {
  std::optional<Statistic> time;       // Of all of a rank's threads together.
  std::optional<Statistic> imbalance;  // Among a rank's threads.

  bool operator==(const ThreadSpread&) const = default;
};

// Statistics over ranks. A process's own report keeps only the time.
struct Run {
  std::optional<Statistic> time;
  std::optional<Statistic> mpi_share;

  // Two reports of the same visits are equal, however much later the second was taken.
  bool operator==(const Run& /*other*/) const noexcept { return true; }
};

using Texts = std::map<std::string, std::string>;

struct ReportData {
  StatisticsOver over = StatisticsOver::threads;
  int participants = 0;
  std::vector<Metric> metrics = basic_metrics();
  std::vector<RegionResult> regions;
  std::vector<ThreadSpread> spreads;  // One for each region of a reduced report, or none.
  std::vector<std::optional<Statistic>> longest_visits;  // One for each region, or none.
  std::vector<Problem> problems;
  std::vector<std::string> notes;
  Run run;
  Texts facts;
  Texts labels;
  std::vector<std::string> derived;  // The names of the metrics that `derive` has added.
  std::vector<std::size_t> ends;     // The row after each region's last. `make_report` fills it.

  bool operator==(const ReportData&) const = default;
};

inline Report make_report(ReportData data);
inline const ReportData& data_of(const Report& report) noexcept;
inline const RegionIndex& index_of(const Report& report) noexcept;

// Of the region at `row`. A process's own report is its one rank.
inline ThreadSpread spread_of(const ReportData& data, std::size_t row) {
  if (data.over == StatisticsOver::ranks)
    return data.spreads.empty() ? ThreadSpread{} : data.spreads[row];
  const std::optional<Statistic>& time = data.regions[row].statistics[time_metric];
  if (!time) return {};
  return {single(time->sum, 0), single(time->imbalance(), 0)};
}

inline std::optional<Statistic> longest_visit_of(const ReportData& data, std::size_t row) {
  return data.longest_visits.empty() ? std::nullopt : data.longest_visits[row];
}

inline bool is_derived(const ReportData& data, std::size_t metric) {
  return std::ranges::count(data.derived, data.metrics[metric].name) > 0;
}

inline bool is_reduced(const ReportData& data) noexcept {
  return data.over == StatisticsOver::ranks;
}

inline int contributors_of(const ReportData& data, std::size_t row, std::size_t metric) {
  return data.regions[row].statistics[metric].value_or(Statistic{}).contributors;
}

// Whether threads or ranks that were in the region should have counted the event, and did not.
inline bool lacks_some(const ReportData& data, std::size_t row, std::size_t metric) {
  const int contributors = contributors_of(data, row, metric);
  if (metric < first_event_metric || contributors >= contributors_of(data, row, time_metric) ||
      is_derived(data, metric)) {
    return false;
  }
  const Metric& event = data.metrics[metric];
  if (event.scope == EventScope::thread) return is_reduced(data) || !event.instant;
  return is_reduced(data) && event.scope == EventScope::process && contributors > 0;
}

// A region's value as one number. A process's time is that of its slowest thread.
inline std::optional<double> total_of(const ReportData& data, std::size_t row, std::size_t metric) {
  const std::optional<Statistic>& value = data.regions[row].statistics[metric];
  if (!value) return std::nullopt;
  if (metric == time_metric && data.over == StatisticsOver::threads) return value->max;
  return data.metrics[metric].instant ? value->mean() : value->sum;
}

inline std::optional<double> self_of(const ReportData& data, std::size_t row, std::size_t metric) {
  std::optional<double> self = total_of(data, row, metric);
  if (!self || data.metrics[metric].instant) return std::nullopt;
  if (metric == calls_metric) return self;
  for (std::size_t child = row + 1; child < data.ends[row]; child = data.ends[child]) {
    const std::optional<double> inside = total_of(data, child, metric);
    // The children of an open region have visits that it does not have yet.
    if (!inside || data.regions[row].open) return std::nullopt;
    if (lacks_some(data, row, metric) || lacks_some(data, child, metric)) return std::nullopt;
    *self -= *inside;
  }
  // Children that ran side by side, or estimates, can come to more than their parent.
  return data.metrics[metric].scope == EventScope::thread ? std::max(*self, 0.0) : *self;
}

inline bool is_mpi_call(std::string_view region) noexcept { return region.starts_with("MPI_"); }

// Unlike `Report::mpi_share`, it is 0 where there are no such regions.
inline std::optional<Statistic> mpi_share_of(const ReportData& data) {
  if (data.over == StatisticsOver::ranks) return data.run.mpi_share;
  if (!data.run.time || !(data.run.time->sum > 0)) return std::nullopt;
  double inside = 0;
  for (std::size_t row = 0; row < data.regions.size();) {
    const std::optional<double> time =
        is_mpi_call(data.regions[row].name) ? total_of(data, row, time_metric) : std::nullopt;
    inside += time.value_or(0);
    row = time ? data.ends[row] : row + 1;
  }
  return single(std::min(inside / data.run.time->sum, 1.0), 0);
}

// The metric that `name` stands for. Throws if that is ambiguous.
inline std::optional<std::size_t> metric_position(const Site& site,
                                                  const std::vector<Metric>& metrics,
                                                  std::string_view name) {
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    if (same_ignoring_case(metrics[i].name, trimmed(name))) return i;
  }
  std::optional<std::size_t> position;
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    if (!names_event(name, metrics[i].name)) continue;
    if (position && metrics[*position].name != metrics[i].name) {
      site.fail(PapiErrc::no_event,
                {"\"", name, "\" could be ", metrics[*position].name, " or ", metrics[i].name});
    }
    if (!position) position = i;
  }
  return position;
}

}  // namespace detail

/// Statistics for each region and metric, and what could not be measured. `Profiler::report` makes
/// one over threads, and `reduce` one over ranks.
class Report {
 public:
  /// An empty report, as from a rank that has no profiler.
  Report() = default;

  /// The statistic of the region at `path`, for "calls", "time" (in seconds) or an event; empty if
  /// nobody measured it. Throws `PapiError` if the name could be one of several events.
  ///
  /// Two more are statistics over ranks of what a rank's time hides: "thread_time" is the sum over
  /// its threads, and "thread_imbalance" their max / mean. "longest_visit" is the time of each
  /// thread's or rank's longest visit.
  template <NameRange Path>
  [[nodiscard]] std::optional<Statistic> find(const Path& path, Name metric) const {
    const auto column =
        detail::metric_position({"Report::find", metric.where()}, metrics(), metric.text());
    const std::optional<std::size_t> row = row_of(path);
    if (!row) return std::nullopt;
    if (column) return regions()[*row].statistics[*column];
    const auto is = [&](const char* name) {
      return detail::same_ignoring_case(detail::trimmed(metric.text()), name);
    };
    if (is("thread_time")) return detail::spread_of(data_, *row).time;
    if (is("thread_imbalance")) return detail::spread_of(data_, *row).imbalance;
    if (is("longest_visit")) return detail::longest_visit_of(data_, *row);
    return std::nullopt;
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
  /// the region is open around others, and for an instantaneous event. Throws as `find` does.
  template <NameRange Path>
  [[nodiscard]] std::optional<double> self(const Path& path, Name metric) const {
    const auto column =
        detail::metric_position({"Report::self", metric.where()}, metrics(), metric.text());
    const std::optional<std::size_t> row = row_of(path);
    return row && column ? detail::self_of(data_, *row, *column) : std::nullopt;
  }

  /// The same, for a path in braces.
  [[nodiscard]] std::optional<double> self(std::initializer_list<Name> path, Name metric) const {
    return self<std::initializer_list<Name>>(path, metric);
  }

  /// The same, for a region at the top.
  [[nodiscard]] std::optional<double> self(Name region, Name metric) const {
    return self({region}, metric);
  }

  /// "calls", "time", and then the events.
  [[nodiscard]] const std::vector<Metric>& metrics() const& noexcept { return data_.metrics; }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::vector<Metric> metrics() const&& { return data_.metrics; }

  /// Each region, followed by those inside it in the order of their first visits.
  [[nodiscard]] const std::vector<RegionResult>& regions() const& noexcept { return data_.regions; }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::vector<RegionResult> regions() const&& { return data_.regions; }

  /// Who could not measure what, and why. Past 100 different ones, a last entry stands for the
  /// rest.
  [[nodiscard]] const std::vector<Problem>& problems() const& noexcept { return data_.problems; }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::vector<Problem> problems() const&& { return data_.problems; }

  /// Choices that the profiler made, such as its default events.
  [[nodiscard]] const std::vector<std::string>& notes() const& noexcept { return data_.notes; }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::vector<std::string> notes() const&& { return data_.notes; }

  /// Whether the statistics run over threads or over ranks.
  [[nodiscard]] StatisticsOver over() const noexcept { return data_.over; }

  /// How many threads or ranks there were, contributors or not.
  [[nodiscard]] int participants() const noexcept { return data_.participants; }

  /// The measured run, over ranks: the seconds from when the profiler was made or reset until its
  /// report. Empty for a report that does not say.
  [[nodiscard]] std::optional<Statistic> run_time() const noexcept { return data_.run.time; }

  /// The part of a rank's run, from 0 to 1, that it spent in regions whose names begin with "MPI_".
  /// Empty if no rank did.
  [[nodiscard]] std::optional<Statistic> mpi_share() const {
    const std::optional<Statistic> share = detail::mpi_share_of(data_);
    return share && share->max > 0 ? share : std::nullopt;
  }

  /// When, where and how it was made: "date", "host", "cpu", "cache_line", "program", "ranks",
  /// "threads", and the versions "papiary" and "papi". What is not known is left out.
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
  void set_label(Name name, Name value) { data_.labels[std::string{name.text()}] = value.text(); }

  /// Equal when all of the above is, apart from `run_time` and `mpi_share`.
  bool operator==(const Report& other) const { return data_ == other.data_; }

 private:
  friend Report detail::make_report(detail::ReportData data);
  friend const detail::ReportData& detail::data_of(const Report& report) noexcept;
  friend const detail::RegionIndex& detail::index_of(const Report& report) noexcept;

  template <class Path>
  [[nodiscard]] std::optional<std::size_t> row_of(const Path& path) const {
    const auto name_of = [&](std::size_t id) { return std::string_view{regions()[id - 1].name}; };
    std::size_t id = detail::RegionIndex::root;
    for (const auto& part : path) {
      id = index_.find(id, Name{part}.text(), name_of);
      if (id == detail::RegionIndex::root) break;
    }
    return id == detail::RegionIndex::root ? std::nullopt : std::optional{id - 1};
  }

  detail::ReportData data_;
  detail::RegionIndex index_;  // A region's number is its row, plus 1.
};

inline Report detail::make_report(ReportData data) {
  Report report;
  report.data_ = std::move(data);
  report.index_.reserve(report.regions().size());
  std::vector<std::size_t> ancestors{RegionIndex::root};
  report.data_.ends.assign(report.regions().size(), report.regions().size());
  for (std::size_t row = 0; row < report.regions().size(); ++row) {
    const RegionResult& region = report.regions()[row];
    for (; ancestors.size() > region.depth + 1; ancestors.pop_back()) {
      report.data_.ends[ancestors.back() - 1] = row;
    }
    ancestors.push_back(report.index_.add(ancestors.back(), region.name));
  }
  return report;
}

inline const detail::ReportData& detail::data_of(const Report& report) noexcept {
  return report.data_;
}

inline const detail::RegionIndex& detail::index_of(const Report& report) noexcept {
  return report.index_;
}

}  // namespace papiary
