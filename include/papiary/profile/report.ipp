#pragma once

#include "papiary/profile/report.hpp"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "papiary/papi/detail/names/spelling.hpp"
#include "papiary/papi/event_traits.hpp"
#include "papiary/papi/settings.hpp"
#include "papiary/printing.hpp"
#include "papiary/profile/detail/report/efficiencies.hpp"

namespace papiary {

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
  detail::ReportData data;
  static_cast<ReportContents&>(data) = std::move(contents);
  Report report = detail::make_report(std::move(data));

  const auto is_valid = [](const std::optional<Statistic>& s) { return !s || s->contributors > 0; };
  for (const auto& [name, member] : detail::run_statistics) {
    if (!is_valid(detail::stated(report.data_, member)))
      site.fail(PapiErrc::invalid_argument, {name, " has no contributors"});
  }
  std::vector<Row> ancestors{Row{}};
  for (std::size_t row = 0; row < report.regions().size(); ++row) {
    const RegionResult& region = report.regions()[row];
    const auto require = [&](bool holds, const char* otherwise) {
      if (!holds)
        site.fail(PapiErrc::invalid_argument, {"the region \"", region.name, "\" ", otherwise});
    };
    require(region.depth < ancestors.size(), "lies too deep for the row before it");
    ancestors.resize(region.depth + 1);
    require(report.row_inside(ancestors.back(), region.name) == row, "comes twice");
    require(region.statistics.size() == report.metrics().size(),
            "needs one statistic for each metric");
    require(std::ranges::all_of(region.statistics, is_valid),
            "has a statistic with no contributors");
    ancestors.emplace_back(row);
  }
  return report;
}

PAPIARY_DETAIL_INLINE std::optional<Statistic> Report::mpi_share() const {
  return detail::stated(data_, &ReportContents::mpi_share);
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
    return std::tie(data.over, data.participants, data.metrics, data.regions, data.extras,
                    data.series, data.problems, data.notes, data.facts, data.labels, data.derived);
  };
  return compared(data_) == compared(other.data_);
}

PAPIARY_DETAIL_INLINE Report::Row Report::row_inside(Row parent, std::string_view name) const {
  constexpr std::size_t root = detail::RegionIndex::root;
  const auto name_of = [&](std::size_t id) { return std::string_view{regions()[id - 1].name}; };
  const std::size_t id = index_.find(parent ? *parent + 1 : root, name, name_of);
  return id == root ? std::nullopt : Row{id - 1};
}

PAPIARY_DETAIL_INLINE std::optional<Statistic> Report::find_at(Row row, Name metric) const {
  const auto column = detail::column_named({"Report::find", metric.where()}, data_, metric.text());
  return row && column ? detail::statistic_of(data_, *row, *column) : std::nullopt;
}

PAPIARY_DETAIL_INLINE std::optional<double> Report::self_at(Row row, Name metric) const {
  const auto column =
      detail::metric_position({"Report::self", metric.where()}, metrics(), metric.text());
  return row && column ? detail::self_of(data_, *row, *column) : std::nullopt;
}

PAPIARY_DETAIL_INLINE Report detail::make_report(ReportData data) {
  Report report;
  report.data_ = std::move(data);
  report.index_.reserve(report.regions().size());
  std::vector<std::size_t> ancestors{RegionIndex::root};
  report.data_.ends.assign(report.regions().size(), report.regions().size());
  for (std::size_t row = 0; row < report.regions().size(); ++row) {
    const RegionResult& region = report.regions()[row];
    for (; ancestors.size() - 1 > region.depth; ancestors.pop_back()) {
      report.data_.ends[ancestors.back() - 1] = row;
    }
    ancestors.push_back(report.index_.add(ancestors.back(), region.name));
  }
  find_mpi_inside(report.data_);
  return report;
}

PAPIARY_DETAIL_INLINE const detail::ReportData& detail::data_of(const Report& report) noexcept {
  return report.data_;
}

PAPIARY_DETAIL_INLINE const detail::RegionIndex& detail::index_of(const Report& report) noexcept {
  return report.index_;
}

}  // namespace papiary
