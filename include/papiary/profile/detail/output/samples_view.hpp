#pragma once

// Hot code, its libraries and the callers of MPI's calls, for the table and the page.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/remarks.hpp"
#include "papiary/profile/detail/output/sheet.hpp"
#include "papiary/profile/detail/output/short_names.hpp"
#include "papiary/profile/detail/report/estimates.hpp"

namespace papiary::detail {

// The place value of the last digit to show, such as 0.01. It is the first digit that the margin
// can change, but at most the third.
inline double last_digit_of(Estimate estimate) noexcept {
  const double first = std::floor(std::log10(estimate.value));
  return std::pow(10,
                  std::max(first - 2, std::min(first, std::floor(std::log10(estimate.margin)))));
}

inline std::string rounded_to(double digit, double value) {
  const int decimals = digit < 0.05 ? 2 : digit < 0.5 ? 1 : 0;
  return fixed(std::round(value / digit) * digit, decimals);
}

inline std::string readable(Estimate estimate, std::string_view units) {
  constexpr const char* of_time[] = {" ns", " us", " ms", " s"};
  constexpr const char* of_events[] = {"", " k", " M", " G", " T", " P"};
  const bool is_time = units == "s";
  const double digit = last_digit_of(estimate);
  double scale = is_time ? 1e-9 : 1;
  std::size_t unit = 0;
  for (; estimate.value + digit / 2 >= 1000 * scale && unit < (is_time ? 3 : 5); ++unit)
    scale *= 1000;
  return concat({"~", rounded_to(digit / scale, estimate.value / scale),
                 is_time ? of_time[unit] : of_events[unit]});
}

inline std::string percent(Estimate share) {
  if (share.value < 0.001) return "<0.1%";
  const double finest = share.value < 0.1 ? 0.1 : 1;
  return rounded_to(std::max(finest, 100 * last_digit_of(share)), 100 * share.value) + '%';
}

// `samples` must be those of `data`.
class SamplesView {
 public:
  SamplesView(const ReportData& data, const Samples& samples, Detail detail)
      : data_{data}, samples_{samples}, lists_all_{detail == Detail::all} {}

  [[nodiscard]] bool is_supported() const noexcept { return all_.is_supported(); }
  [[nodiscard]] const ShortNames& names() const noexcept { return names_; }
  [[nodiscard]] double whole() const noexcept { return whole_; }

  [[nodiscard]] std::string heading() const {
    std::string text =
        concat({is_supported() ? "Hot code, estimated from " : "Hot code cannot be told from ",
                exact(all_.samples), all_.samples == 1 ? " sample of " : " samples of ",
                are_of_time(samples_) ? readable(whole_, "s") + " of CPU time"
                                      : printable(sampled_event(samples_).name)});
    if (const int ranks = samples_.stacks.participants;
        has_ranks() && ranks < data_.regions.participants)
      text += concat({", on ", decimal(ranks), " of ",
                      participants(data_.regions, data_.regions.participants)});
    return text;
  }

  // With a `top` other than 0, so many at most.
  [[nodiscard]] Sheet functions(std::size_t top) const {
    const RegionTree& tree = samples_.functions;
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < tree.rows.size(); ++row) {
      const Sampled own = sampled_at(tree, row);
      const bool is_hot =
          own.is_supported() && own.over_ranks.max * tree.participants >= 0.01 * whole_;
      if (tree.rows[row].depth == 1 &&
          (lists_all_ ? with_callees_at(tree, row).is_supported() : is_hot))
        rows.push_back(row);
    }
    rows = by_own_value(rows, top);
    Sheet sheet = lists_all_ ? code_sheet("function", rows) : hot_sheet(rows);
    const auto is_twice = [&](const Sheet::Line& line) {
      return std::ranges::count(sheet.lines, line.name, &Sheet::Line::name) > 1;
    };
    if (lists_all_ || std::ranges::any_of(sheet.lines, is_twice)) {
      sheet.add({"library", "", true, true}, [&](std::size_t line) {
        return printable(tree.rows[tree.index.parent(rows[line] + 1) - 1].name);
      });
    }
    add_lines(sheet, tree, rows);
    return sheet;
  }

  [[nodiscard]] Sheet libraries() const {
    const RegionTree& tree = samples_.functions;
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < tree.rows.size(); row = tree.ends[row]) {
      if (with_callees_at(tree, row).is_supported()) rows.push_back(row);
    }
    return code_sheet("library", by_own_value(rows, 0));
  }

  // A caller that makes the call in several lines has those under it.
  [[nodiscard]] Sheet call_sites() const {
    const RegionTree& tree = samples_.call_sites;
    std::vector<std::size_t> rows;
    std::vector<std::size_t> calls;  // Both by line.
    const auto time_at = [&](std::size_t row) { return sampled_at(tree, row, call_time_metric); };
    const auto is_timed = [&](std::size_t row) { return time_at(row).is_supported(); };
    for (const std::size_t call : supported_rows(tree, std::nullopt)) {
      rows.push_back(call);
      for (const std::size_t caller : supported_rows(tree, call)) {
        rows.push_back(caller);
        const std::vector<std::size_t> lines = supported_rows(tree, caller);
        if (lines.size() > 1) rows.insert(rows.end(), lines.begin(), lines.end());
      }
      calls.resize(rows.size(), call);
    }
    Sheet sheet = sheet_of("MPI call and callers", tree, rows, true);
    sheet.add({"share of", "the call"}, [&](std::size_t line) -> std::string {
      if (rows[line] == calls[line]) return "";
      const std::size_t metric = is_timed(rows[line]) ? call_time_metric : sampled_metric;
      return percent(sampled_at(tree, rows[line], metric)
                         .share_of(sampled_at(tree, calls[line], metric).over_ranks.sum));
    });
    if (std::ranges::any_of(calls, is_timed)) {
      sheet.add({"time", has_ranks() ? "mean" : ""}, [&](std::size_t line) -> std::string {
        const Sampled time = time_at(rows[line]);
        if (!time.is_supported()) return missing_cell;
        return rows[line] == calls[line] ? readable(time.over_ranks.mean(), "s")
                                         : readable(time.mean(), "s");
      });
    }
    add_figure(sheet, event_title(),
               [&](std::size_t line) { return sampled_at(tree, rows[line]); });
    add_lines(sheet, tree, rows);
    return sheet;
  }

  // The lines below the list of functions, which say where the time is that it does not show.
  [[nodiscard]] std::vector<std::string> remarks(const Sheet& functions) const {
    if (!is_supported()) return {lists_all_ || whole_ > 0.1 ? unsampled_remark() : ""};
    double listed = 0;
    for (const Sheet::Line& line : functions.lines) listed += line.share * whole_;
    const Sampled in_mpi = sum_of_all(samples_.call_sites);
    Sampled other = all_;
    other.over_ranks.sum -= listed + in_mpi.over_ranks.sum;
    other.samples *= other.over_ranks.sum / all_.over_ranks.sum;
    std::string rest;
    if (other.is_supported()) rest = "other functions " + percent(other.share_of(whole_));
    if (in_mpi.is_supported())
      add_to_list(rest, ", ", "inside MPI " + percent(in_mpi.share_of(whole_)));
    return {rest.empty() ? "" : "Not listed: " + rest, lists_all_ ? "" : libraries_remark(),
            unsampled_remark(), lists_all_ ? cut_off_remark() : ""};
  }

 private:
  [[nodiscard]] bool has_ranks() const noexcept { return has_several_ranks(data_.regions); }

  [[nodiscard]] std::string event_title() const {
    return are_of_time(samples_) ? "CPU time" : "events";
  }

  // Functions without samples of their own stay in the order of their values with callees.
  [[nodiscard]] std::vector<std::size_t> by_own_value(const std::vector<std::size_t>& rows,
                                                      std::size_t top) const {
    std::vector<double> values;
    values.reserve(rows.size());
    for (const std::size_t row : rows) {
      const Sampled own = sampled_at(samples_.functions, row);
      values.push_back(own.is_supported()
                           ? own.over_ranks.sum
                           : -1 / with_callees_at(samples_.functions, row).over_ranks.sum);
    }
    std::vector<std::size_t> order = ranked(values, top);
    for (std::size_t& position : order) position = rows[position];
    return order;
  }

  [[nodiscard]] Sheet sheet_of(std::string_view title, const RegionTree& tree,
                               const std::vector<std::size_t>& rows, bool is_nested) const {
    Sheet sheet{.name_title = title};
    for (const std::size_t row : rows) {
      const Sampled own = sampled_at(tree, row);
      sheet.lines.push_back({printable(names_.of(tree.rows[row])),
                             is_nested ? tree.rows[row].depth : 0, "",
                             own.is_supported() ? own.share_of(whole_).value : 0});
    }
    return sheet;
  }

  [[nodiscard]] Sheet hot_sheet(const std::vector<std::size_t>& rows) const {
    constexpr std::size_t widest_name = 60;
    const auto own = [&](std::size_t line) { return sampled_at(samples_.functions, rows[line]); };
    Sheet sheet = sheet_of("function", samples_.functions, rows, false);
    for (Sheet::Line& line : sheet.lines) line.name = cut_to(widest_name, line.name);
    sheet.add({"share", ""}, [&](std::size_t line) { return percent(own(line).share_of(whole_)); });
    sheet.add({"most on", "", true, true}, [&](std::size_t line) -> std::string {
      const std::optional<double> imbalance = has_ranks() ? own(line).imbalance() : std::nullopt;
      if (!imbalance) return "";
      return concat({"rank ", decimal(own(line).over_ranks.max_at), ", ", fixed(*imbalance, 1),
                     " times the mean"});
    });
    sheet.drop_last_column_if_blank();
    return sheet;
  }

  [[nodiscard]] Sheet code_sheet(std::string_view title,
                                 const std::vector<std::size_t>& rows) const {
    const RegionTree& tree = samples_.functions;
    const auto own = [&](std::size_t line) { return sampled_at(tree, rows[line]); };
    Sheet sheet = sheet_of(title, tree, rows, false);
    sheet.add({"share", ""}, [&](std::size_t line) -> std::string {
      return own(line).is_supported() ? percent(own(line).share_of(whole_)) : missing_cell;
    });
    add_figure(sheet, "own " + event_title(), own);
    if (has_ranks()) {
      sheet.add({"imbalance", "max/mean"}, [&](std::size_t line) -> std::string {
        const auto imbalance = own(line).is_supported() ? own(line).imbalance() : std::nullopt;
        return imbalance ? fixed(*imbalance, 1) : "";
      });
      sheet.drop_last_column_if_blank();
    }
    add_figure(sheet, "with callees",
               [&](std::size_t line) { return with_callees_at(tree, rows[line]); });
    return sheet;
  }

  // `figure(line)` gives a `Sampled`.
  template <class Figure>
  void add_figure(Sheet& sheet, std::string title, Figure figure) const {
    const std::string& units = sampled_event(samples_).units;
    const auto add = [&](Sheet::Column column, auto text) {
      sheet.add(std::move(column), [&](std::size_t line) -> std::string {
        return figure(line).is_supported() ? text(figure(line)) : missing_cell;
      });
    };
    add({std::move(title), has_ranks() ? "mean" : ""},
        [&](const Sampled& own) { return readable(own.mean(), units); });
    if (!has_ranks()) return;
    add({"", "most"}, [&](const Sampled& own) { return readable(own.largest(), units); });
    add({"", "rank"}, [&](const Sampled& own) { return decimal(own.over_ranks.max_at); });
  }

  // The hottest line of each row, unless its lines follow as rows. No column if none has one.
  static void add_lines(Sheet& sheet, const RegionTree& tree,
                        const std::vector<std::size_t>& rows) {
    const auto hottest = [&](std::size_t line) -> std::string {
      const std::vector<std::size_t> inside = supported_rows(tree, rows[line]);
      if (inside.empty() || tree.rows[inside.front()].kind != RegionKind::source_line) return "";
      if (line + 1 < rows.size() && rows[line + 1] == inside.front()) return "";
      const std::string_view path = tree.rows[inside.front()].name;
      return printable(path.substr(path.rfind('/') + 1));
    };
    sheet.add({"hottest line", "", true, true}, hottest);
    sheet.drop_last_column_if_blank();
  }

  [[nodiscard]] std::string libraries_remark() const {
    constexpr int most_listed = 4;
    const RegionTree& tree = samples_.functions;
    std::string list;
    int listed = 0;
    for (const std::size_t row : supported_rows(tree, std::nullopt)) {
      const Estimate share = sampled_at(tree, row).share_of(whole_);
      if (share.value < 0.01 || listed == most_listed) break;
      add_to_list(list, ", ", concat({printable(tree.rows[row].name), " ", percent(share)}));
      ++listed;
    }
    return listed > 1 ? "By library: " + list : "";
  }

  [[nodiscard]] std::string unsampled_remark() const {
    std::string list;
    const auto say = [&](const std::optional<Statistic>& time, std::string_view where) {
      const double share = time && data_.cpu_time ? time->sum / data_.cpu_time->sum : 0;
      if (share >= (lists_all_ ? 0.005 : 0.03))
        add_to_list(list, ", ", concat({fixed(100 * share, 0), "% ", where}));
    };
    say(data_.unsampled_kernel_time, "in the kernel");
    say(data_.unsampled_thread_time, "in threads that were short, or not found in time");
    say(data_.unsampled_lost_time, "in lost samples");
    if (list.empty() && lists_all_) list = "under 1%";
    if (!list.empty()) list.insert(0, "CPU time that was not sampled: ");
    const double events = 1 - all_.over_ranks.sum / whole_;
    if (are_of_time(samples_) || !(events >= 0.005)) return list;
    return concat({"Events that were not sampled: ", fixed(100 * events, 0), "%. ", list});
  }

  [[nodiscard]] std::string cut_off_remark() const {
    const Sampled cut = sum_of_rows(
        samples_.stacks, [](const RegionResult& row) { return row.kind == RegionKind::cut_off; });
    if (!cut.is_supported() || cut.over_ranks.sum < 0.02 * all_.over_ranks.sum) return {};
    return percent(cut.share_of(all_.over_ranks.sum)) +
           " of the stacks were cut off, so the outer callers have more with callees than is shown";
  }

  const ReportData& data_;
  const Samples& samples_;
  bool lists_all_;
  ShortNames names_{samples_};
  Sampled all_ = sum_of_all(samples_.stacks);
  double whole_ = sampled_total(data_, samples_);
};

}  // namespace papiary::detail
