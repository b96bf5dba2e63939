#pragma once

// What all writers use. They format their own text, so a stream's locale and flags change nothing.

#include <charconv>
#include <cmath>
#include <ios>
#include <optional>
#include <ostream>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/detail/exact.hpp"
#include "papiary/error.hpp"
#include "papiary/profile/detail/report/values.hpp"
#include "papiary/profile/report.hpp"

namespace papiary::detail {

// Of the JSON and the CSV report.
inline constexpr int report_format_version = 1;

inline std::string fixed(double value, int decimals) {
  char text[400];
  return {text, std::to_chars(text, std::end(text), value, std::chars_format::fixed, decimals).ptr};
}

// `missing` is the format's text for a number that is absent or not finite.
inline std::string number_or(std::string_view missing, std::optional<double> value) {
  return value && std::isfinite(*value) ? exact(*value) : std::string{missing};
}

inline const char* boolean(bool value) noexcept { return value ? "true" : "false"; }

inline std::string hex_byte(char byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  const auto value = static_cast<unsigned char>(byte);
  return {digits[value / 16U], digits[value % 16U]};
}

inline bool is_control(char byte) noexcept {
  return static_cast<unsigned char>(byte) < 0x20 || byte == 0x7f;
}

// The extras that any region has stored.
inline std::vector<Extra> stored_extras(const RegionTree& tree) {
  std::vector<Extra> extras;
  for (const ExtraColumn& column : extra_columns) {
    if (is_stored(tree, column.extra)) extras.push_back(column.extra);
  }
  return extras;
}

// Turns the path of the previous row into the path of `region`.
inline void step_to(std::vector<std::string>& path, const RegionResult& region) {
  path.resize(region.depth);
  path.push_back(region.name);
}

// The path of each region in turn, joined from names that the format has encoded.
class PathWalk {
 public:
  explicit PathWalk(std::string_view separator) noexcept : separator_{separator} {}

  const std::string& step(const RegionResult& region, std::string_view encoded) {
    ends_.resize(region.depth);
    path_.resize(ends_.empty() ? 0 : ends_.back());
    if (region.depth > 0) path_ += separator_;
    path_ += encoded;
    ends_.push_back(path_.size());
    return path_;
  }

 private:
  std::string_view separator_;
  std::string path_;
  std::vector<std::size_t> ends_;
};

class Output {
 public:
  Output(std::ostream& stream, const char* call, std::source_location where) noexcept
      : stream_{stream}, call_{call}, where_{where} {}

  void write(std::initializer_list<std::string_view> pieces) {
    for (const std::string_view piece : pieces) pending_ += piece;
    if (pending_.size() >= 16384) send();
  }

  // A full disk shows only when the stream is flushed.
  void finish() {
    send();
    if (stream_.flush()) return;
    throw Error{std::make_error_code(std::io_errc::stream),
                concat({call_,
                        ": the stream failed, so the report is incomplete. Check that the "
                        "file could be opened and the disk has room"}),
                where_};
  }

 private:
  void send() {
    stream_.write(pending_.data(), static_cast<std::streamsize>(pending_.size()));
    pending_.clear();
  }

  std::ostream& stream_;
  const char* call_;
  std::source_location where_;
  std::string pending_;
};

}  // namespace papiary::detail
