#pragma once

// MPI's calls, joined by name, with the longest first.

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/remarks.hpp"
#include "papiary/profile/detail/output/sheet.hpp"
#include "papiary/profile/detail/output/short_names.hpp"
#include "papiary/profile/detail/report/culprits.hpp"

namespace papiary::detail {

// All rows of one call, or of all the small ones.
struct JoinedCall {
  std::string name;
  double seconds = 0;
  double calls = 0;
  std::optional<double> bytes{};
  Suspect longest{};
  bool is_open = false;
};

inline std::vector<JoinedCall> joined_calls(const RegionTree& tree) {
  std::vector<JoinedCall> joined;
  std::map<std::string_view, std::size_t> places;
  for (std::size_t row = 0; row < tree.rows.size(); ++row) {
    if (!is_mpi_call(tree, row)) continue;
    const auto [place, is_new] = places.try_emplace(tree.rows[row].name, joined.size());
    if (is_new) joined.push_back({printable(tree.rows[row].name)});
    JoinedCall& call = joined[place->second];
    const double seconds = total_of(tree, row, time_metric).value_or(0);
    call.seconds += seconds;
    call.calls += total_of(tree, row, calls_metric).value_or(0);
    call.is_open = call.is_open || tree.rows[row].open || open_time_of(tree, row);
    if (const auto sent = total_of(tree, row, Extra::bytes_sent))
      call.bytes = call.bytes.value_or(0) + *sent;
    if (seconds > call.longest.amount) call.longest = {row, seconds};
  }
  return joined;
}

// A call that had not returned keeps a line of its own, however short it was.
inline std::vector<JoinedCall> longest_calls(const RegionTree& tree, const Shares& shares) {
  constexpr std::size_t most_lines = 6;
  const std::vector<JoinedCall> all = joined_calls(tree);
  std::vector<double> seconds;
  seconds.reserve(all.size());
  for (const JoinedCall& call : all) seconds.push_back(call.seconds);
  std::vector<JoinedCall> shown;
  std::vector<JoinedCall> small;
  for (const std::size_t i : ranked(seconds, 0)) {
    const bool is_large =
        shown.empty() || (shown.size() < most_lines && shares.share(seconds[i]) >= 0.01);
    (is_large || all[i].is_open ? shown : small).push_back(all[i]);
  }
  if (small.size() == 1) shown.push_back(small.front());
  if (small.size() <= 1) return shown;
  JoinedCall& rest = shown.emplace_back(JoinedCall{so_many(std::ssize(small), "other")});
  for (const JoinedCall& call : small) {
    rest.seconds += call.seconds;
    rest.calls += call.calls;
  }
  return shown;
}

// The function that makes most of the call, or else the region; empty if there is none.
inline std::string main_site_of(const ReportData& data, const JoinedCall& call) {
  const RegionTree& tree = data.regions;
  if (!call.longest.row) return {};
  const std::size_t row = *call.longest.row;
  if (const auto caller = main_caller_of(data, tree.rows[row].name); caller && data.samples)
    return printable(ShortNames{*data.samples}.of(data.samples->call_sites.rows[*caller]));
  const std::size_t around = tree.index.parent(row + 1);
  if (around == RegionIndex::top || tree.rows[around - 1].kind == RegionKind::root) return {};
  return call.longest.if_over(call.seconds / 2) ? path_of(tree, around - 1, "/") : "";
}

inline Sheet calls_view(const ReportData& data, const Shares& shares) {
  constexpr std::size_t widest_site = 36;
  const std::vector<JoinedCall> calls = longest_calls(data.regions, shares);
  const int ranks = rank_count(data.regions);
  const char* const mean = ranks > 1 ? "mean" : "";
  Sheet sheet{.name_title = "MPI call"};
  for (const JoinedCall& call : calls)
    sheet.lines.push_back(
        {call.name, 0, call.is_open ? "had not returned" : "", shares.share(call.seconds)});
  sheet.add({"mostly from", "", true, true},
            [&](std::size_t line) { return cut_to(widest_site, main_site_of(data, calls[line])); });
  sheet.drop_last_column_if_blank();
  sheet.add({"share", ""}, [&](std::size_t line) { return percent(sheet.lines[line].share); });
  sheet.add({"time", mean},
            [&](std::size_t line) { return readable(calls[line].seconds / ranks, "s"); });
  sheet.add({"calls", mean},
            [&](std::size_t line) { return readable(calls[line].calls / ranks, ""); });
  sheet.add({"size", mean}, [&](std::size_t line) {
    const std::optional<double> bytes = per_call(calls[line].bytes, calls[line].calls);
    return bytes ? readable_bytes(*bytes) : "";
  });
  sheet.drop_last_column_if_blank();
  return sheet;
}

}  // namespace papiary::detail
