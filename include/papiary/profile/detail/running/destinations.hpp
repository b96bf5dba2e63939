#pragma once

// Where PAPIARY_REPORT sends a report.

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <iostream>
#include <memory>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/detail/list.hpp"
#include "papiary/profile/csv.hpp"
#include "papiary/profile/detail/output/readable.hpp"
#include "papiary/profile/folded.hpp"
#include "papiary/profile/html.hpp"
#include "papiary/profile/json.hpp"
#include "papiary/profile/table.hpp"

namespace papiary::detail {

// A profiler of the whole program must not cost its user the run, so its errors are only messages.
inline void tell_user(std::initializer_list<std::string_view> pieces) {
  std::fputs(concat({"papiary: ", concat(pieces), "\n"}).c_str(), stderr);
}

using Writer = void (*)(std::ostream&, const Report&);

inline void write_text(std::ostream& out, const Report& report) { write_table(out, report); }

// By the ending of a file's name; null for an unknown ending.
inline Writer writer_for(std::string_view file) {
  const auto ends_in = [&](std::string_view end) {
    return file.size() >= end.size() &&
           same_ignoring_case(file.substr(file.size() - end.size()), end);
  };
  if (ends_in(".txt")) return write_text;
  if (ends_in(".json"))
    return [](std::ostream& out, const Report& report) { write_json(out, report); };
  if (ends_in(".csv"))
    return [](std::ostream& out, const Report& report) { write_csv(out, report); };
  if (ends_in(".folded"))
    return [](std::ostream& out, const Report& report) { write_folded(out, report); };
  if (ends_in(".html"))
    return [](std::ostream& out, const Report& report) { write_html(out, report); };
  return nullptr;
}

// A file is replaced only by a complete report, which is written beside the file and then renamed.
class ReportFile {
 public:
  // The path stays the same when the program changes its folder, and a link stays a link.
  explicit ReportFile(const std::string& name) : write_{writer_for(name)} {
    const std::unique_ptr<char, void (*)(void*)> known{realpath(name.c_str(), nullptr), std::free};
    const std::unique_ptr<char, void (*)(void*)> here{realpath(".", nullptr), std::free};
    path_ = known                            ? known.get()
            : name.starts_with('/') || !here ? name
                                             : concat({here.get(), "/", name});
  }

  // `check` and `write` tell the user why they fail.

  [[nodiscard]] bool check() const {
    struct stat status{};
    if (stat(path_.c_str(), &status) == 0) {
      if (!S_ISREG(status.st_mode)) return fail("it is no ordinary file");
      if (access(path_.c_str(), W_OK) != 0) return fail(std::strerror(errno));
    }
    return write_beside("") && std::remove(beside().c_str()) == 0;
  }

  [[nodiscard]] bool write(const Report& report) const {
    std::ostringstream text;
    write_(text, report);
    return write_beside(text.view()) &&
           (std::rename(beside().c_str(), path_.c_str()) == 0 || fail(std::strerror(errno)));
  }

 private:
  [[nodiscard]] std::string beside() const { return concat({path_, ".part", decimal(getpid())}); }

  [[nodiscard]] bool write_beside(std::string_view text) const {
    std::FILE* const file = std::fopen(beside().c_str(), "we");
    if (file == nullptr) return fail(std::strerror(errno));
    const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
    return (std::fclose(file) == 0 && written) || fail(std::strerror(errno));
  }

  bool fail(const char* reason) const {
    tell_user({"cannot write the report to ", path_, ": ", reason});
    std::remove(beside().c_str());
    return false;
  }

  std::string path_;
  Writer write_;
};

inline bool is_keyword(std::string_view word) noexcept {
  return same_ignoring_case(word, "stdout") || same_ignoring_case(word, "stderr") ||
         same_ignoring_case(word, "off");
}

// For `split_list`. Text that is no destination may be the start of a file's name: "my run.txt" is
// one file, and "n=4,t=2.json" may be.
inline bool continues_file_name(const ListEntry& entry, const ListEntry& word) {
  if (is_keyword(entry.text) || writer_for(entry.text) != nullptr) return false;
  return word.follows_blanks_only() ||
         (word.gap.size() == 1 && word.gap == trimmed(word.gap) && !is_keyword(word.text));
}

class Destinations {
 public:
  // Reads PAPIARY_REPORT, and prints at once what is wrong with the list.
  static Destinations from_environment() {
    Destinations found;
    const std::vector<ListEntry> entries =
        split_list(Name{std::getenv("PAPIARY_REPORT")}.text(), continues_file_name);
    found.off_ = entries.size() == 1 && same_ignoring_case(entries.front().text, "off");
    for (const ListEntry& entry : entries) {
      if (!found.off_) found.add(entry.text, entry.quoted);
    }
    found.stderr_ = found.stderr_ || (!found.stdout_ && found.files_.empty());
    return found;
  }

  [[nodiscard]] bool off() const noexcept { return off_; }

  // If a file cannot be written, the table goes to stderr, so that the run's results are not lost.
  void write(const Report& report) const {
    bool filed = true;
    for (const ReportFile& file : files_) filed = file.write(report) && filed;
    // The program may have left the standard streams in any state.
    std::ostringstream table;
    if (stdout_ || stderr_ || !filed) write_text(table, report);
    const auto print = [&](std::FILE* stream) {
      std::fwrite(table.view().data(), 1, table.view().size(), stream);
      std::fflush(stream);
    };
    std::cout.flush();
    if (stdout_) print(stdout);
    if (stderr_ || (!filed && !stdout_)) print(stderr);
  }

 private:
  void add(const std::string& entry, bool quoted) {
    if (same_ignoring_case(entry, "stdout")) {
      stdout_ = true;
    } else if (same_ignoring_case(entry, "stderr")) {
      stderr_ = true;
    } else if (same_ignoring_case(entry, "off")) {
      tell_user({"PAPIARY_REPORT has \"off\" beside other entries, so it is ignored"});
    } else if (writer_for(entry) == nullptr) {
      tell_user({"PAPIARY_REPORT has \"", printable(entry),
                 "\", which is ignored. It takes off, stdout, stderr, and files that end in .txt, "
                 ".json, .csv, .folded or .html"});
    } else if (!quoted && entry.find_first_of(",;") != entry.npos) {
      tell_user({"PAPIARY_REPORT has \"", printable(entry),
                 "\", which could be one file or a list, so no file is written for it. For one "
                 "file, put it in quotes of its own in a list, as in \"stdout,'",
                 printable(entry), "'\""});
    } else if (const ReportFile file{entry}; file.check()) {
      files_.push_back(file);
    }
  }

  bool off_ = false;
  bool stdout_ = false;
  bool stderr_ = false;
  std::vector<ReportFile> files_;
};

}  // namespace papiary::detail
