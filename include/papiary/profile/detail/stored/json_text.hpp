#pragma once

// From a stream to a parsed document. A parsed value takes many times its bytes, so the text is
// looked over first, and only a report of a modest size is parsed.

#include <algorithm>
#include <cstddef>
#include <ios>
#include <istream>
#include <string>
#include <string_view>

#include "papiary/profile/detail/output/readable.hpp"

// After papiary's headers, which say first that C++20 is needed.
#include <nlohmann/json.hpp>

namespace papiary::detail::stored {

inline constexpr std::size_t max_mebibytes = 256;
inline constexpr std::size_t max_values = 30'000'000;
inline constexpr std::size_t max_nesting = 32;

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

[[noreturn]] inline void fail_cut_off(const Site& site) {
  site.fail(PapiErrc::invalid_argument, {"the report is cut off: it ends in the middle"});
}

// What a text shows without being parsed or kept.
class Survey {
 public:
  explicit Survey(const Site& site) noexcept : site_{site} {}

  [[nodiscard]] bool has_format() const noexcept { return has_format_; }

  void add(std::string_view piece) {
    if (size_ == 0) require_json(site_, piece);
    size_ += piece.size();
    if (size_ > max_mebibytes << 20U)
      site_.fail(PapiErrc::buffer_size, {"the report has more than ", max_mebibytes, " MiB"});
    for (const char c : piece) quoted_ ? add_quoted(c) : add_plain(c);
  }

  void require_modest_report() const {
    if (values_ == 0) site_.fail(PapiErrc::invalid_argument, {"the text is empty"});
    if (deepest_ > max_nesting)
      site_.fail(PapiErrc::buffer_size, {"the text nests more than ", max_nesting, " deep"});
    if (values_ > max_values)
      site_.fail(PapiErrc::buffer_size, {"the text has more than ", max_values, " values"});
    if (has_format_) return;
    if (depth_ > 0) fail_cut_off(site_);
    site_.fail(PapiErrc::invalid_argument,
               {R"(this JSON is no report of papiary's, which has "format": "papiary")"});
  }

 private:
  static constexpr std::string_view format = "format:papiary";

  void add_plain(char c) {
    if (c == '[' || c == '{') deepest_ = std::max(deepest_, ++depth_);
    if ((c == ']' || c == '}') && depth_ > 0) --depth_;
    if (c == '[' || c == '{' || c == ',') ++values_;
    if (c == ',') member_.clear();
    if (c == ':') spell(c);
    quoted_ = c == '"';
  }

  void add_quoted(char c) {
    quoted_ = escaped_ || c != '"';
    escaped_ = !escaped_ && c == '\\';
    if (quoted_) return spell(c);
    has_format_ = has_format_ || member_ == format;
  }

  void spell(char c) {
    if (depth_ == 1 && member_.size() <= format.size()) member_ += c;
  }

  const Site& site_;
  std::size_t size_ = 0;
  std::size_t values_ = 0;
  std::size_t depth_ = 0;
  std::size_t deepest_ = 0;
  bool quoted_ = false;
  bool escaped_ = false;
  std::string member_;  // The start of the top object's member in hand, without quotes and blanks.
  bool has_format_ = false;
};

// Calls `use(piece)` until that returns false, and returns whether the text has ended. This reads
// the stream's buffer, so that the end is no failure whichever exceptions the stream has enabled.
template <class Use>
bool read_pieces(const Site& site, std::istream& stream, Use use) {
  try {
    for (char piece[16384]; stream;) {
      const auto size = static_cast<std::size_t>(stream.rdbuf()->sgetn(piece, sizeof piece));
      if (size == 0) return true;
      if (!use(std::string_view{piece, size})) return false;
    }
  } catch (const std::ios_base::failure&) {  // NOLINT(bugprone-empty-catch): as for a folder.
  }
  throw Error{std::make_error_code(std::io_errc::stream),
              "read_json: the stream failed. Check that the file exists and can be read",
              site.where()};
}

// The member "format" may come last, so another tool's file shows only at its end. A stream that
// can go back is searched for that member first, so that such a file takes no memory.
inline void refuse_other_files(const Site& site, std::istream& stream) {
  const std::streampos nowhere = -1;
  const auto start = stream ? stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in) : nowhere;
  if (start == nowhere) return;
  Survey survey{site};
  const bool ended = read_pieces(site, stream, [&](std::string_view piece) {
    survey.add(piece);
    return !survey.has_format();
  });
  if (ended) survey.require_modest_report();
  stream.rdbuf()->pubseekpos(start, std::ios::in);
}

inline nlohmann::json parse(const Site& site, std::istream& stream) {
  refuse_other_files(site, stream);
  std::string text;
  Survey survey{site};
  read_pieces(site, stream, [&](std::string_view piece) {
    survey.add(piece);
    text += piece;
    return true;
  });
  survey.require_modest_report();
  text = valid_utf8(text);  // The parser refuses a whole text for one byte of a name.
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
  fail_cut_off(site);
}

}  // namespace papiary::detail::stored
