#pragma once

// Where a process was when its partial report was saved.

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

#include "papiary/profile/detail/output/readable.hpp"

namespace papiary::detail {

// Empty unless the fact is a whole number of 0 or more.
template <class Number>
std::optional<Number> number_in_fact(const ReportData& data, const char* name) {
  const std::string_view text = fact_of(data, name);
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool valid = error == std::errc{} && end == text.data() + text.size() && number >= 0;
  return valid ? std::optional{number} : std::nullopt;
}

struct Position {
  std::string path;  // Without the root; empty outside all regions.
  std::optional<long long> milliseconds;
  bool has_marks = true;

  [[nodiscard]] std::string in_words() const {
    if (path.empty()) return has_marks ? "outside all regions" : "in user code";
    std::string place = "in " + printable(path);
    if (!milliseconds) return place;
    const double seconds = static_cast<double>(*milliseconds) / 1000;
    return concat({place, " for ", seconds > 0 ? readable(seconds, "s") : "under 1 ms"});
  }
};

// Empty if the report does not say.
inline std::optional<Position> position_of(const ReportData& data) {
  const std::string_view path = fact_of(data, fact::position);
  if (path.empty()) return std::nullopt;
  std::string_view inside = path;
  const RegionTree::Row first = data.regions.row_inside({}, take_until(inside, "/"));
  const bool from_root = first && data.regions.rows[*first].kind == RegionKind::root;
  return Position{std::string{from_root ? inside : path},
                  number_in_fact<long long>(data, fact::position_ms), has_marks(data.regions)};
}

}  // namespace papiary::detail
