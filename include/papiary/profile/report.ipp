#pragma once

#include "papiary/profile/report.hpp"

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <utility>

#include "papiary/profile/detail/report/efficiencies.hpp"
#include "papiary/profile/detail/report/link_rows.hpp"
#include "papiary/profile/detail/report/series.hpp"

namespace papiary {
namespace detail {

inline bool has_contributors(const std::optional<Statistic>& statistic) noexcept {
  return !statistic || statistic->contributors > 0;
}

// What keeps a row from following one that allows such a depth; empty if nothing does.
inline std::string why_invalid(const RegionResult& region, std::size_t deepest,
                               std::size_t metrics) {
  if (region.depth > deepest) return "lies too deep for the row before it";
  if (region.statistics.size() != metrics) return "needs one statistic for each metric";
  const auto is_valid = [](const auto& extra) { return has_contributors(extra.second); };
  if (!std::ranges::all_of(region.statistics, has_contributors) ||
      !std::ranges::all_of(region.extras, is_valid))
    return "has a statistic with no contributors";
  for (const auto& [over, series] : region.series) {
    if (const std::string why = why_invalid(series, over); !why.empty())
      return "has a series that " + why;
  }
  return {};
}

}  // namespace detail

PAPIARY_DETAIL_INLINE Report::Report() = default;
PAPIARY_DETAIL_INLINE Report::Report(const Report& other) = default;
PAPIARY_DETAIL_INLINE Report::Report(Report&& other) noexcept = default;
PAPIARY_DETAIL_INLINE Report& Report::operator=(const Report& other) = default;
PAPIARY_DETAIL_INLINE Report& Report::operator=(Report&& other) noexcept = default;
PAPIARY_DETAIL_INLINE Report::~Report() = default;

PAPIARY_DETAIL_INLINE Report Report::from(ReportContents contents, std::source_location where) {
  const detail::Site site{"Report::from", where};
  if (!detail::starts_with_calls_and_time(contents.metrics)) {
    site.fail(PapiErrc::invalid_argument, {"the metrics must start with calls and time"});
  }
  const auto refuse = [&](const RegionResult& region, std::string_view why) {
    site.fail(PapiErrc::invalid_argument, {"the region \"", region.name, "\" ", why});
  };
  for (std::size_t deepest = 0; const RegionResult& region : contents.regions) {
    const std::string why = detail::why_invalid(region, deepest, contents.metrics.size());
    if (!why.empty()) refuse(region, why);
    deepest = region.depth + 1;
  }
  Report report =
      detail::make_report({{contents.over, contents.participants, std::move(contents.metrics),
                            std::move(contents.regions), std::move(contents.caveats)},
                           std::move(contents.problems),
                           std::move(contents.notes),
                           std::move(contents.facts),
                           std::move(contents.labels),
                           contents.run_time,
                           contents.mpi_share,
                           contents.useful_time,
                           contents.peak_memory});

  for (const auto& [name, member] : detail::run_statistics) {
    if (!detail::has_contributors(detail::shown_run_statistic(report.data_, member)))
      site.fail(PapiErrc::invalid_argument, {name, " has no contributors"});
  }
  std::vector<Row> ancestors{Row{}};
  for (std::size_t row = 0; const RegionResult& region : report.regions()) {
    ancestors.resize(region.depth + 1);
    if (report.data_.regions.row_inside(ancestors.back(), region.name) != row)
      refuse(region, "comes twice");
    ancestors.emplace_back(row++);
  }
  return report;
}

PAPIARY_DETAIL_INLINE std::optional<Statistic> Report::mpi_share() const {
  return detail::shown_run_statistic(data_, &detail::ReportData::mpi_share);
}

PAPIARY_DETAIL_INLINE std::optional<Efficiency> Report::efficiency() const {
  return detail::efficiency_of(data_);
}

PAPIARY_DETAIL_INLINE std::optional<Efficiency> Report::efficiency_at(Row row) const {
  return row ? detail::efficiency_of(data_, *row) : std::nullopt;
}

PAPIARY_DETAIL_INLINE void Report::set_label(Name name, Name value) {
  data_.labels[std::string{name.text()}] = value.text();
}

PAPIARY_DETAIL_INLINE bool Report::operator==(const Report& other) const {
  // Two reports of the same visits are equal, however much later the second was taken.
  const auto compared = [](const detail::ReportData& data) {
    return std::tie(data.regions, data.samples, data.problems, data.notes, data.facts, data.labels);
  };
  return compared(data_) == compared(other.data_);
}

PAPIARY_DETAIL_INLINE std::optional<Statistic> Report::find_at(Row row, Name metric) const {
  const auto column =
      detail::column_named({"Report::find", metric.where()}, data_.regions, metric.text());
  return row && column ? detail::statistic_of(data_.regions, *row, *column) : std::nullopt;
}

PAPIARY_DETAIL_INLINE std::optional<double> Report::self_at(Row row, Name metric) const {
  const auto column =
      detail::metric_position({"Report::self", metric.where()}, metrics(), metric.text());
  return row && column ? detail::self_of(data_.regions, *row, *column) : std::nullopt;
}

PAPIARY_DETAIL_INLINE Report detail::make_report(ReportData data) {
  link_rows(data.regions, mpi_time_of_run(data));
  for (const SampledTree& kind : sampled_trees) {
    if (data.samples) index_rows(*data.samples.*kind.member);
  }
  data.regions.lacks_mpi_time = has_problem(data.problems, ProblemKind::mpi_time);
  Report report;
  report.data_ = std::move(data);
  return report;
}

PAPIARY_DETAIL_INLINE const detail::ReportData& detail::data_of(const Report& report) noexcept {
  return report.data_;
}

}  // namespace papiary
