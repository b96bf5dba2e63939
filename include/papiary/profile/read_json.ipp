#pragma once

#include "papiary/profile/read_json.hpp"

#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/report/series.hpp"
#include "papiary/profile/detail/stored/json_text.hpp"
#include "papiary/profile/detail/stored/older_reports.hpp"

namespace papiary {
namespace detail::stored {

inline constexpr std::size_t max_metrics = 4096;
inline constexpr std::size_t max_path = 1024;

// A part of the document, which knows its place for error messages. A value points to its parent.
class Value {
 public:
  Value(const Site& site, const nlohmann::json& json) noexcept : site_{site}, json_{json} {}

  [[nodiscard]] bool is_null() const noexcept { return json_.is_null(); }
  [[nodiscard]] bool has(const char* key) const { return json_.contains(key); }

  [[nodiscard]] Value operator[](const char* key) const {
    require(json_.is_object(), "must be an object");
    const auto member = json_.find(key);
    if (member == json_.end()) fail({"lacks \"", key, "\""});
    return {*this, *member, key, 0};
  }

  [[nodiscard]] std::size_t size() const {
    require(json_.is_array(), "must be an array");
    return json_.size();
  }

  [[nodiscard]] Value element(std::size_t i) const { return {*this, json_[i], nullptr, i}; }

  template <class Use>
  void for_each(Use use) const {
    for (std::size_t i = 0; i < size(); ++i) use(element(i));
  }

  [[nodiscard]] std::string text() const {
    require(json_.is_string(), "must be a string");
    return json_.get<std::string>();
  }

  [[nodiscard]] Texts texts() const {
    require(json_.is_object(), "must be an object");
    Texts all;
    for (auto member = json_.begin(); member != json_.end(); ++member) {
      all[member.key()] = Value{*this, *member, member.key().c_str(), 0}.text();
    }
    return all;
  }

  [[nodiscard]] bool flag() const {
    require(json_.is_boolean(), "must be true or false");
    return json_.get<bool>();
  }

  // A number that was not finite is stored as null.
  [[nodiscard]] double number() const {
    require(json_.is_number() || is_null(), "must be a number");
    return is_null() ? std::numeric_limits<double>::quiet_NaN() : json_.get<double>();
  }

  [[nodiscard]] long long whole_between(long long least, long long most) const {
    const double value = number();
    if (value >= static_cast<double>(least) && value <= static_cast<double>(most) &&
        value == std::trunc(value))
      return static_cast<long long>(value);
    fail({"must be a whole number from ", decimal(least), " to ", decimal(most)});
  }

  [[nodiscard]] int whole(int least = 0) const {
    return static_cast<int>(whole_between(least, std::numeric_limits<int>::max()));
  }

  template <class Enum>
  [[nodiscard]] Enum one_of(std::initializer_list<Enum> choices) const {
    std::string names;
    for (const Enum choice : choices) {
      if (text() == text_of(choice)) return choice;
      add_to_list(names, " or ", text_of(choice));
    }
    fail({"must be ", names});
  }

  void require(bool holds, std::string_view otherwise) const {
    if (!holds) fail({otherwise});
  }

  [[noreturn]] void fail(std::initializer_list<std::string_view> what) const {
    site_.fail(PapiErrc::invalid_argument, {place(), " ", concat(what)});
  }

 private:
  Value(const Value& around, const nlohmann::json& json, const char* key,
        std::size_t index) noexcept
      : site_{around.site_}, json_{json}, around_{&around}, key_{key}, index_{index} {}

  [[nodiscard]] std::string place() const {
    if (around_ == nullptr) return "report";
    if (key_ == nullptr) return concat({around_->place(), "[", std::to_string(index_), "]"});
    return concat({around_->place(), ".", printable(key_)});
  }

  const Site& site_;
  const nlohmann::json& json_;
  const Value* around_ = nullptr;
  const char* key_ = nullptr;
  std::size_t index_ = 0;
};

inline std::optional<Statistic> read_statistic(const Value& value) {
  if (value.is_null()) return std::nullopt;
  return Statistic{value["sum"].number(), value["min"].number(), value["max"].number(),
                   value["max_at"].whole(-1), value["contributors"].whole(1)};
}

// For a member that not every report has.
inline std::optional<Statistic> read_statistic(const Value& object, const char* key) {
  return object.has(key) ? read_statistic(object[key]) : std::nullopt;
}

inline std::optional<Domain> read_domain(const Value& value) {
  if (value.is_null()) return std::nullopt;
  const std::string text = value.text();
  Domain domain{};
  for (const Domain level : {Domain::user, Domain::kernel, Domain::other, Domain::supervisor}) {
    if (text.find(to_string(level)) != text.npos) domain |= level;
  }
  value.require(to_string(domain) == text, "must be a domain, as in \"user+kernel\"");
  return domain;
}

inline void read_metrics(const Value& list, std::vector<Metric>& metrics) {
  if (list.size() > max_metrics) list.fail({"has more than ", decimal(max_metrics), " elements"});
  metrics.clear();
  list.for_each([&](const Value& value) {
    Metric& metric = metrics.emplace_back();
    metric.name = value["name"].text();
    metric.units = value["units"].text();
    metric.scope =
        value["scope"].one_of({EventScope::thread, EventScope::process, EventScope::node});
    metric.instant = value["instant"].flag();
    metric.domain = read_domain(value["domain"]);
    metric.multiplexed = value["multiplexed"].flag();
    if (!value["overhead"].is_null()) metric.overhead = value["overhead"].number();
    metric.overhead_subtracted = value["overhead_subtracted"].flag();
    metric.derived = value.has("derived") && value["derived"].flag();
  });
}

// The tree of the regions that have been read.
class Paths {
 public:
  explicit Paths(std::vector<RegionResult>& regions) noexcept : regions_{regions} {}

  RegionResult& add(const Value& path) {
    if (path.size() == 0 || path.size() > max_path) {
      path.fail({"must have from 1 to ", decimal(max_path), " names"});
    }
    const auto name_at = [&](std::size_t id) { return std::string_view{regions_[id - 1].name}; };
    const std::size_t depth = path.size() - 1;
    for (std::size_t i = 0; i < depth; ++i) {
      path.require(
          i + 1 < ancestors_.size() && path.element(i).text() == name_at(ancestors_[i + 1]),
          "must follow the region around it, depth first");
    }
    ancestors_.resize(depth + 1);
    std::string name = path.element(depth).text();
    // Names that differed only in bytes that are not UTF-8 have become equal.
    path.require(index_.find(ancestors_.back(), name, name_at) == RegionIndex::top ||
                     (name.find("\xef\xbf\xbd") != name.npos && ++twins_ <= max_twins),
                 "comes twice");
    ancestors_.push_back(index_.add(ancestors_.back(), name));
    return regions_.emplace_back(RegionResult{std::move(name), depth, false, {}});
  }

 private:
  static constexpr int max_twins = 10'000;  // Each equal name makes the next look-up slower.

  std::vector<RegionResult>& regions_;
  RegionIndex index_;
  std::vector<std::size_t> ancestors_{RegionIndex::top};
  int twins_ = 0;
};

inline Series read_series(const Value& value, SeriesOver over) {
  constexpr long long most = 1LL << 53;
  Series series{value["first"].whole_between(0, most), value["width"].whole_between(1, most)};
  const Value counts = value["counts"];
  const Value sums = value["sums"];
  value.require(counts.size() == sums.size(), "must have as many counts as sums");
  for (std::size_t i = 0; i < counts.size(); ++i)
    series.buckets.push_back({counts.element(i).number(), sums.element(i).number()});
  const std::string why = why_invalid(series, over);
  value.require(why.empty(), why);
  return series;
}

inline void read_rows(const Value& list, std::initializer_list<RegionKind> kinds,
                      RegionTree& tree) {
  Paths paths{tree.rows};
  list.for_each([&](const Value& value) {
    RegionResult& region = paths.add(value["path"]);
    if (value.has("kind")) region.kind = value["kind"].one_of(kinds);
    region.open = value["open"].flag();
    region.side_by_side = value.has("side_by_side") && value["side_by_side"].flag();
    const Value statistics = value["statistics"];
    statistics.require(statistics.size() == tree.metrics.size(), "must have one for each metric");
    statistics.for_each(
        [&](const Value& one) { region.statistics.push_back(read_statistic(one)); });
    for (const ExtraColumn& column : extra_columns) {
      if (const auto statistic = read_statistic(value, text_of(column.extra).c_str()))
        region.extras[column.extra] = *statistic;
    }
    for (const SeriesKind& kind : series_kinds) {
      if (value.has(kind.name)) region.series[kind.over] = read_series(value[kind.name], kind.over);
    }
  });
}

inline void read_regions(const Value& top, RegionTree& tree) {
  using enum RegionKind;
  read_metrics(top["metrics"], tree.metrics);
  top["metrics"].require(starts_with_calls_and_time(tree.metrics),
                         "must start with calls and time");
  read_rows(top["regions"], {work, mpi_call, root, mpi_start}, tree);
}

inline Samples read_samples(const Value& top, StatisticsOver over) {
  using enum RegionKind;
  Samples samples;
  for (const SampledTree& kind : sampled_trees) {
    const Value value = top[kind.name];
    RegionTree& tree = samples.*kind.member;
    tree.over = over;
    tree.participants = value["participants"].whole(1);
    read_metrics(value["metrics"], tree.metrics);
    if (tree.metrics.size() != kind.metrics)
      value["metrics"].fail({"must have ", std::to_string(kind.metrics), " elements"});
    read_rows(value["rows"], {work, mpi_call, library, source_line, cut_off}, tree);
  }
  return samples;
}

inline void read_run(const Value& top, ReportData& data) {
  for (const auto& [name, member] : run_statistics) data.*member = read_statistic(top, name);
  for (const RunMember member : statistics_by_rank) {
    const std::string key = concat({name_of(member), "_by_rank"});
    if (top.has(key.c_str()))
      data.by_rank[name_of(member)] = read_series(top[key.c_str()], SeriesOver::ranks);
  }
}

inline Placement read_placement(const Value& top) {
  constexpr int most_threads = 1'000'000;
  Placement placement;
  top["nodes"].for_each([&](const Value& node) {
    placement.add(
        {.nodes = {{node["host"].text(), {node["first"].whole(), node["count"].whole()}}}});
  });
  top["bindings"].for_each([&](const Value& rank) {
    const Binding binding{rank["host"].text(), rank["cpus"].text(),
                          static_cast<int>(rank["threads"].whole_between(1, most_threads))};
    placement.add({.bindings = {{rank["rank"].whole(), binding}}});
  });
  return placement;
}

inline Problem read_problem(const Value& value) {
  using enum ProblemKind;
  return {value["message"].text(), value["first"].whole(), value["count"].whole(),
          value.has("kind")
              ? value["kind"].one_of({other, events, regions, threads, mpi_time, samples})
              : other};
}

inline bool lacks_kinds(const Value& top) {
  bool some_lack = false;
  bool some_have = false;
  for (const char* const list : {"regions", "problems"})
    top[list].for_each([&](const Value& one) { (one.has("kind") ? some_have : some_lack) = true; });
  return some_lack && !some_have;
}

}  // namespace detail::stored

inline Report read_json(std::istream& stream, std::source_location where) {
  using namespace detail::stored;
  const detail::Site site{"read_json", where};
  const nlohmann::json document = parse(site, stream);
  const Value top{site, document};
  if (const int version = top["version"].whole(1); version > detail::report_format_version) {
    site.fail(PapiErrc::not_supported,
              {"the report has version ", version, ", and this release reads up to ",
               detail::report_format_version, ". Use a later papiary"});
  }
  detail::ReportData data;
  detail::RegionTree& tree = data.regions;
  tree.over = top["over"].one_of({StatisticsOver::threads, StatisticsOver::ranks});
  tree.participants = top["participants"].whole();
  if (top.has("facts")) data.facts = top["facts"].texts();
  if (top.has("labels")) data.labels = top["labels"].texts();
  read_run(top, data);
  if (top.has("nodes")) data.placement = read_placement(top);
  read_regions(top, tree);
  if (top.has("stacks")) data.samples = read_samples(top, tree.over);
  top["problems"].for_each([&](const Value& one) { data.problems.push_back(read_problem(one)); });
  top["notes"].for_each([&](const Value& note) { data.notes.push_back(note.text()); });
  if (top.has("warnings"))
    top["warnings"].for_each([&](const Value& note) { data.warnings.push_back(note.text()); });
  if (top.has("caveats")) {
    top["caveats"].for_each([&](const Value& caveat) {
      tree.caveats.insert(caveat.one_of(
          {Caveat::unseen_workers, Caveat::one_reader_per_node, Caveat::spinning_teams}));
    });
  }
  if (lacks_kinds(top)) bring_up_to_date(data);
  // A share of 0 is not written, and yet counts when reports are reduced.
  if (!data.mpi_share && data.run_time && !detail::is_reduced(tree) &&
      !detail::has_problem(data.problems, ProblemKind::mpi_time)) {
    data.mpi_share = detail::single(0, 0);
  }
  return detail::make_report(std::move(data));
}

}  // namespace papiary
