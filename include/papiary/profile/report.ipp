#pragma once

#include "papiary/profile/report.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "papiary/papi/detail/names/spelling.hpp"
#include "papiary/papi/event_traits.hpp"
#include "papiary/papi/settings.hpp"
#include "papiary/printing.hpp"
#include "papiary/profile/detail/summary/values.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE Report::Report() = default;
PAPIARY_DETAIL_INLINE Report::Report(const Report& other) = default;
PAPIARY_DETAIL_INLINE Report::Report(Report&& other) noexcept = default;
PAPIARY_DETAIL_INLINE Report& Report::operator=(const Report& other) = default;
PAPIARY_DETAIL_INLINE Report& Report::operator=(Report&& other) noexcept = default;
PAPIARY_DETAIL_INLINE Report::~Report() = default;

PAPIARY_DETAIL_INLINE std::optional<Statistic> Report::mpi_share() const {
  const std::optional<Statistic> share = detail::mpi_share_of(data_);
  return share && share->max > 0 ? share : std::nullopt;
}

PAPIARY_DETAIL_INLINE void Report::set_label(Name name, Name value) {
  data_.labels[std::string{name.text()}] = value.text();
}

PAPIARY_DETAIL_INLINE bool Report::operator==(const Report& other) const {
  return data_ == other.data_;
}

PAPIARY_DETAIL_INLINE Report::Row Report::row_inside(Row parent, std::string_view name) const {
  constexpr std::size_t root = detail::RegionIndex::root;
  const auto name_of = [&](std::size_t id) { return std::string_view{regions()[id - 1].name}; };
  const std::size_t id = index_.find(parent ? *parent + 1 : root, name, name_of);
  return id == root ? std::nullopt : Row{id - 1};
}

PAPIARY_DETAIL_INLINE std::optional<Statistic> Report::find_at(Row row, Name metric) const {
  const auto column =
      detail::metric_position({"Report::find", metric.where()}, metrics(), metric.text());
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
    for (; ancestors.size() > region.depth + 1; ancestors.pop_back()) {
      report.data_.ends[ancestors.back() - 1] = row;
    }
    ancestors.push_back(report.index_.add(ancestors.back(), region.name));
  }
  return report;
}

PAPIARY_DETAIL_INLINE const detail::ReportData& detail::data_of(const Report& report) noexcept {
  return report.data_;
}

PAPIARY_DETAIL_INLINE const detail::RegionIndex& detail::index_of(const Report& report) noexcept {
  return report.index_;
}

}  // namespace papiary
