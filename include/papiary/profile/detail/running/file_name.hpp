#pragma once

// The name of a report's file, from the pattern that PAPIARY_REPORT has.

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/detail/launcher.hpp"

namespace papiary::detail {

// The process that writes a report.
struct Author {
  int world_rank = 0;
  bool covers_job = true;  // If not, other ranks may write reports under the same name.
  std::string program = program_invocation_short_name;
};

// A process that reports by itself.
inline Author lone_author() {
  const JobRank place = rank_in_environment();
  return {place.rank, place.is_alone()};
}

// The text for the letter after a '%', other than 'r' and 'x'; empty for a letter that is no
// pattern.
inline std::optional<std::string> pattern_text(char letter, std::time_t start) {
  std::string text;
  switch (letter) {
    case '%':
      return "%";
    case 'j':
      text = job_id_in_environment();
      if (!text.empty()) break;
      [[fallthrough]];
    case 'p':
      return decimal(getpid());
    case 'h': {
      utsname machine{};
      uname(&machine);
      text = machine.nodename;
      break;
    }
    case 't': {
      std::tm parts{};
      char date[32];
      return std::string{
          date, std::strftime(date, sizeof date, "%Y%m%dT%H%M%SZ", gmtime_r(&start, &parts))};
    }
    default:
      return std::nullopt;
  }
  std::ranges::replace(text, '/', '_');
  return text;
}

// Up to the dot of the ending, which every report's file has.
inline std::string_view without_ending(std::string_view file) noexcept {
  return file.substr(0, file.rfind('.'));
}

// All but the author is filled in at once, so the name stays when the program changes its folder.
class FileName {
 public:
  FileName(std::string_view pattern, std::time_t start) {
    if (const std::string_view home = environment_value("HOME");
        pattern.starts_with("~/") && !home.empty()) {
      pieces_.back() = home;
      pattern.remove_prefix(1);
    }
    for (; !pattern.empty(); pattern.remove_prefix(1)) {
      const char letter = pattern.size() > 1 && pattern[0] == '%' ? pattern[1] : ' ';
      const std::optional<std::string> text = pattern_text(letter, start);
      const bool is_of_author = letter == 'r' || letter == 'x';
      if (is_of_author) {
        letters_ += letter;
        pieces_.emplace_back();
      } else {
        pieces_.back() += text.value_or(std::string{pattern.front()});
      }
      if (is_of_author || text) pattern.remove_prefix(1);
    }
    const std::unique_ptr<char, void (*)(void*)> here{realpath(".", nullptr), std::free};
    if (here && !pieces_.front().starts_with('/'))
      pieces_.front().insert(0, concat({here.get(), "/"}));
  }

  // Whether `path` adds a rank that the pattern did not ask for.
  [[nodiscard]] bool needs_rank(const Author& author) const noexcept {
    return !author.covers_job && letters_.find('r') == std::string::npos;
  }

  [[nodiscard]] std::string path(const Author& author) const {
    const std::string rank = decimal(author.world_rank);
    std::string text = pieces_.front();
    for (std::size_t i = 0; i < letters_.size(); ++i)
      text += (letters_[i] == 'r' ? rank : author.program) + pieces_[i + 1];
    if (needs_rank(author)) text.insert(without_ending(text).size(), ".rank" + rank);
    return text;
  }

 private:
  std::vector<std::string> pieces_{""};
  std::string letters_;  // Of the patterns that go between the pieces.
};

}  // namespace papiary::detail
