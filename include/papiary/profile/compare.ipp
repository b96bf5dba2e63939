#pragma once

#include "papiary/profile/compare.hpp"

#include <cstddef>
#include <ostream>
#include <string_view>
#include <utility>

#include "papiary/profile/detail/output/comparison_view.hpp"
#include "papiary/profile/detail/output/gate.hpp"

namespace papiary {
namespace detail {

// Values that were measured in different ways cannot be compared.
inline bool is_same_metric(const Metric& a, const Metric& b) noexcept {
  return a.name == b.name && a.units == b.units && a.scope == b.scope && a.instant == b.instant &&
         a.domain == b.domain && a.overhead_subtracted == b.overhead_subtracted;
}

inline void match_metrics(Matching& both) {
  for (std::size_t i = 0; i < both.after.metrics().size(); ++i) {
    for (std::size_t j = 0; j < both.before.metrics().size(); ++j) {
      if (is_same_metric(both.before.metrics()[j], both.after.metrics()[i]))
        both.metrics.push_back({j, i});
    }
  }
}

inline void match_regions(Matching& both) {
  both.kept_before.resize(both.before.regions().size());
  both.kept_after.resize(both.after.regions().size());
  // Names that were not UTF-8 can be equal once stored. Each region is matched once, so such
  // regions pair up in order.
  const auto name_at = [&](std::size_t id) -> std::optional<std::string_view> {
    if (both.kept_before[id - 1]) return std::nullopt;
    return both.before.regions()[id - 1].name;
  };
  both.regions.reserve(both.kept_after.size());
  std::vector<std::size_t> ancestors{RegionIndex::top};
  for (std::size_t row = 0; row < both.kept_after.size();) {
    const RegionResult& region = both.after.regions()[row];
    ancestors.resize(region.depth + 1);
    const std::size_t id =
        regions_of(both.before).index.find(ancestors.back(), region.name, name_at);
    if (id == RegionIndex::top) {
      row = regions_of(both.after).ends[row];
      continue;
    }
    ancestors.push_back(id);
    both.kept_before[id - 1] = both.kept_after[row] = true;
    both.regions.push_back({id - 1, row++});
  }
}

inline std::vector<std::vector<std::string>> unmatched(const Report& report,
                                                       const std::vector<bool>& kept) {
  std::vector<std::vector<std::string>> paths;
  std::vector<std::string> path;
  for (std::size_t row = 0; row < kept.size(); ++row) {
    step_to(path, report.regions()[row]);
    if (!kept[row]) paths.push_back(path);
  }
  return paths;
}

}  // namespace detail

PAPIARY_DETAIL_INLINE std::string detail::in_words(const MetricChange& change) {
  std::string path;
  for (const std::string& name : change.path) add_to_list(path, "/", printable(name));
  const std::string subject = concat({printable(change.metric), " of ", path});
  const std::optional<double> growth = change.relative();
  if (!growth) return subject + " cannot be compared";
  if (*growth == 0) return subject + " is the same";
  if (change.before == 0) return subject + " is new";
  const std::string how =
      *growth > most_in_percent
          ? " grew to " + so_many_times(1 + *growth) + " as much"
          : (*growth > 0 ? " grew by " : " fell by ") + percent(std::abs(*growth));
  return concat(
      {subject, how, change.rank ? " on rank " + decimal(*change.rank) + ", which has most" : ""});
}

PAPIARY_DETAIL_INLINE Comparison::Comparison(const Report& before, const Report& after)
    : both_{before, after} {
  detail::match_metrics(both_);
  detail::match_regions(both_);
}

PAPIARY_DETAIL_INLINE std::optional<double> MetricChange::relative() const noexcept {
  return detail::relative_change(before, after);
}

PAPIARY_DETAIL_INLINE std::vector<MetricChange> Comparison::changes() const {
  std::vector<MetricChange> all;
  all.reserve(both_.regions.size() * both_.metrics.size());
  std::vector<std::string> path;
  for (const detail::Match& row : both_.regions) {
    detail::step_to(path, both_.after.regions()[row.after]);
    for (const detail::Match& metric : both_.metrics)
      all.push_back(detail::change_of(detail::regions_of(both_.before),
                                      detail::regions_of(both_.after), path, row,
                                      {metric.before, metric.after}));
  }
  return all;
}

PAPIARY_DETAIL_INLINE std::vector<std::vector<std::string>> Comparison::added() const {
  return detail::unmatched(both_.after, both_.kept_after);
}

PAPIARY_DETAIL_INLINE std::vector<std::vector<std::string>> Comparison::removed() const {
  return detail::unmatched(both_.before, both_.kept_before);
}

PAPIARY_DETAIL_INLINE std::vector<MetricChange> Comparison::regressions(Name metric,
                                                                        double threshold,
                                                                        double least_share) const {
  const detail::Site site{"Comparison::regressions", metric.where()};
  if (!(threshold >= 0) || !(least_share >= 0) || least_share > 1) {
    site.fail(PapiErrc::invalid_argument,
              {"the threshold must be 0 or more, and the least share from 0 to 1"});
  }
  return detail::Gate{site, both_, metric.text(), threshold, least_share}.regressions();
}

PAPIARY_DETAIL_INLINE const detail::Matching& detail::matching_of(
    const Comparison& comparison) noexcept {
  return comparison.both_;
}

PAPIARY_DETAIL_INLINE Comparison compare(const Report& before, const Report& after) {
  return {before, after};
}

PAPIARY_DETAIL_INLINE void write_table(std::ostream& stream, const Comparison& comparison,
                                       std::source_location where) {
  const detail::Matching& both = detail::matching_of(comparison);
  const detail::ReportData& before = detail::data_of(both.before);
  const detail::ReportData& after = detail::data_of(both.after);
  detail::Output out{stream, "write_table", where};
  write_paragraphs(out, {side_heading("Before", before), side_heading("After", after)});
  out.write({"\n"});
  if (both.regions.empty()) {
    out.write({"No region is in both reports\n"});
  } else {
    write_sheet(out, comparison_view(both));
  }
  std::vector<std::string> remarks = comparison_remarks(both);
  for (const auto& [side, data] : {std::pair{"Before: ", &before}, std::pair{"After: ", &after}}) {
    for (const Problem& problem : data->problems)
      remarks.push_back(side + problem_remark(data->regions, problem));
  }
  const std::vector<std::string> unmatched = unmatched_regions(both);
  if (!unmatched.empty() || !remarks.empty()) out.write({"\n"});
  write_lines(out, unmatched);
  write_paragraphs(out, remarks);
  out.finish();
}

}  // namespace papiary
