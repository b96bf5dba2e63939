#pragma once

#include "papiary/profile/read_json.hpp"

#include <cmath>
#include <cstddef>
#include <ios>
#include <istream>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/output/readable.hpp"

// After papiary's headers, which say first that C++20 is needed.
#include <nlohmann/json.hpp>

namespace papiary {
namespace detail::stored {

inline constexpr std::size_t max_mebibytes = 256;
inline constexpr std::size_t max_values = 30'000'000;
inline constexpr std::size_t max_nesting = 32;
inline constexpr std::size_t max_metrics = 4096;
inline constexpr std::size_t max_path = 1024;

// The first bytes tell, so that a large file of another kind is not read.
inline void require_json(const Site& site, std::string_view start) {
  if (start.starts_with("\xef\xbb\xbf")) start.remove_prefix(3);
  start = trimmed(start);
  if (start.empty() || start.starts_with('{')) return;
  const bool utf16 = start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff");
  site.fail(PapiErrc::invalid_argument,
            {utf16 ? "the text is UTF-16. Save it as UTF-8"
             : start.starts_with("version,record,")
                 ? "this is a report in CSV. Only those of write_json can be read"
                 : "this is not a report in JSON, which starts with '{'"});
}

// Reads the stream's buffer, so that the end of the text is no failure whichever exceptions the
// stream has enabled.
inline std::string read_all(const Site& site, std::istream& stream) {
  std::string text;
  try {
    for (char piece[16384]; stream;) {
      const auto size = static_cast<std::size_t>(stream.rdbuf()->sgetn(piece, sizeof piece));
      if (size == 0) return text;
      if (text.empty()) require_json(site, {piece, size});
      if (text.size() + size > max_mebibytes << 20U) {
        site.fail(PapiErrc::buffer_size, {"the report has more than ", max_mebibytes, " MiB"});
      }
      text.append(piece, size);
    }
  } catch (const std::ios_base::failure&) {  // NOLINT(bugprone-empty-catch): as for a folder.
  }
  throw Error{std::make_error_code(std::io_errc::stream),
              "read_json: the stream failed. Check that the file exists and can be read",
              site.where()};
}

// Checked before parsing, since a value of one byte takes many bytes in memory.
inline void require_modest(const Site& site, std::string_view text) {
  std::size_t values = 0;
  std::size_t depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\') ++at;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    const bool opens = c == '[' || c == '{';
    if ((c == ']' || c == '}') && depth > 0) --depth;
    if (opens && ++depth > max_nesting) {
      site.fail(PapiErrc::buffer_size, {"the text nests more than ", max_nesting, " deep"});
    }
    if ((opens || c == ',') && ++values > max_values) {
      site.fail(PapiErrc::buffer_size, {"the text has more than ", max_values, " values"});
    }
  }
}

inline nlohmann::json parse(const Site& site, std::string text) {
  if (trimmed(text).empty()) site.fail(PapiErrc::invalid_argument, {"the text is empty"});
  require_modest(site, text);
  text = valid_utf8(text);  // Release 0.1 passed any byte of a name on.
  const auto fail = [&](const std::exception& error) {
    std::string_view reason = error.what();
    take_prefix(reason, "] ");
    site.fail(PapiErrc::invalid_argument, {"this is not JSON: ", printable(reason.substr(0, 200))});
  };
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    if (error.byte <= text.size()) fail(error);
  } catch (const nlohmann::json::exception& error) {
    fail(error);
  }
  site.fail(PapiErrc::invalid_argument, {"the report is cut off: it ends in the middle"});
}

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

  [[nodiscard]] int whole(int least = 0) const {
    constexpr int most = std::numeric_limits<int>::max();
    const double value = number();
    if (value >= least && value <= most && value == std::trunc(value))
      return static_cast<int>(value);
    fail({"must be a whole number from ", decimal(least), " to ", decimal(most)});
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
                   value["max_at"].whole(), value["contributors"].whole(1)};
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

inline void read_metrics(const Value& list, ReportData& data) {
  if (list.size() > max_metrics) list.fail({"has more than ", decimal(max_metrics), " elements"});
  data.metrics.clear();
  list.for_each([&](const Value& value) {
    Metric& metric = data.metrics.emplace_back();
    metric.name = value["name"].text();
    metric.units = value["units"].text();
    metric.scope =
        value["scope"].one_of({EventScope::thread, EventScope::process, EventScope::node});
    metric.instant = value["instant"].flag();
    metric.domain = read_domain(value["domain"]);
    metric.multiplexed = value["multiplexed"].flag();
    if (!value["overhead"].is_null()) metric.overhead = value["overhead"].number();
    metric.overhead_subtracted = value["overhead_subtracted"].flag();
    if (value.has("derived") && value["derived"].flag()) data.derived.push_back(metric.name);
  });
  list.require(starts_with_calls_and_time(data.metrics), "must start with calls and time");
}

// The tree of the regions that have been read.
class Paths {
 public:
  explicit Paths(std::vector<RegionResult>& regions) noexcept : regions_{regions} {}

  RegionResult& add(const Value& path) {
    if (path.size() == 0 || path.size() > max_path) {
      path.fail({"must have from 1 to ", decimal(max_path), " names"});
    }
    const auto name_of = [&](std::size_t id) { return std::string_view{regions_[id - 1].name}; };
    const std::size_t depth = path.size() - 1;
    for (std::size_t i = 0; i < depth; ++i) {
      path.require(
          i + 1 < ancestors_.size() && path.element(i).text() == name_of(ancestors_[i + 1]),
          "must follow the region around it, depth first");
    }
    ancestors_.resize(depth + 1);
    std::string name = path.element(depth).text();
    // Names that differed only in bytes that are not UTF-8 have become equal.
    path.require(index_.find(ancestors_.back(), name, name_of) == RegionIndex::root ||
                     (name.find("\xef\xbf\xbd") != name.npos && ++twins_ <= max_twins),
                 "comes twice");
    ancestors_.push_back(index_.add(ancestors_.back(), name));
    return regions_.emplace_back(RegionResult{std::move(name), depth, false, {}});
  }

 private:
  static constexpr int max_twins = 10'000;  // Each equal name makes the next look-up slower.

  std::vector<RegionResult>& regions_;
  RegionIndex index_;
  std::vector<std::size_t> ancestors_{RegionIndex::root};
  int twins_ = 0;
};

inline Series read_series(const Value& value, const SeriesKind& kind) {
  const double first = value["first"].number();
  const double width = value["width"].number();
  int exponent = 0;
  value["width"].require(width >= 1 && width <= 0x1p53 && std::frexp(width, &exponent) == 0.5,
                         "must be a power of 2");
  value["first"].require(first >= 0 && std::fmod(first, width) == 0,
                         "must be a multiple of the width");
  const Value counts = value["counts"];
  const Value sums = value["sums"];
  value.require(counts.size() == sums.size(), "must have as many counts as sums");
  if (first / width + static_cast<double>(counts.size()) > static_cast<double>(kind.most_buckets))
    value.fail({"must fit in ", decimal(kind.most_buckets), " buckets"});
  Series series{static_cast<long long>(first), static_cast<long long>(width)};
  for (std::size_t i = 0; i < counts.size(); ++i)
    series.buckets.push_back({counts.element(i).number(), sums.element(i).number()});
  return series;
}

inline void read_regions(const Value& list, ReportData& data) {
  Paths paths{data.regions};

  list.for_each([&](const Value& value) {
    RegionResult& region = paths.add(value["path"]);
    region.open = value["open"].flag();
    const Value statistics = value["statistics"];
    statistics.require(statistics.size() == data.metrics.size(), "must have one for each metric");
    statistics.for_each(
        [&](const Value& one) { region.statistics.push_back(read_statistic(one)); });
    for (std::size_t extra = 0; extra < extra_count; ++extra) {
      const std::string key{extra_columns[extra].name};
      if (!value.has(key.c_str())) continue;
      data.extras[extra].resize(list.size());
      data.extras[extra][data.regions.size() - 1] = read_statistic(value[key.c_str()]);
    }
    for (std::size_t kind = 0; kind < series_count; ++kind) {
      if (!value.has(series_kinds[kind].name)) continue;
      data.series[kind].resize(list.size());
      data.series[kind][data.regions.size() - 1] =
          read_series(value[series_kinds[kind].name], series_kinds[kind]);
    }
  });
}

}  // namespace detail::stored

inline Report read_json(std::istream& stream, std::source_location where) {
  using namespace detail::stored;
  const detail::Site site{"read_json", where};
  const nlohmann::json document = parse(site, read_all(site, stream));
  const Value top{site, document};
  if (!top.has("format") || document["format"] != "papiary") {
    site.fail(PapiErrc::invalid_argument,
              {R"(this JSON is no report of papiary's, which has "format": "papiary")"});
  }
  if (const int version = top["version"].whole(1); version > detail::report_format_version) {
    site.fail(PapiErrc::not_supported,
              {"the report has version ", version, ", and this release reads up to ",
               detail::report_format_version, ". Use a later papiary"});
  }
  detail::ReportData data;
  data.over = top["over"].one_of({StatisticsOver::threads, StatisticsOver::ranks});
  data.participants = top["participants"].whole();
  if (top.has("facts")) data.facts = top["facts"].texts();
  if (top.has("labels")) data.labels = top["labels"].texts();
  for (const auto& [name, member] : detail::run_statistics)
    data.*member = read_statistic(top, name);
  read_metrics(top["metrics"], data);
  read_regions(top["regions"], data);
  top["problems"].for_each([&](const Value& problem) {
    data.problems.push_back(
        {problem["message"].text(), problem["first"].whole(), problem["count"].whole()});
  });
  // A share of 0 is not written, and yet counts when reports are reduced.
  if (!data.mpi_share && data.run_time && data.over == StatisticsOver::threads &&
      !detail::lacks_mpi_time(data.problems)) {
    data.mpi_share = detail::single(0, 0);
  }
  top["notes"].for_each([&](const Value& note) { data.notes.push_back(note.text()); });
  return detail::make_report(std::move(data));
}

}  // namespace papiary
