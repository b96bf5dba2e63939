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

#include "papiary/profile/csv.hpp"
#include "papiary/profile/detail/output/readable.hpp"
#include "papiary/profile/detail/recording/environment.hpp"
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

// By the end of a file's name; null if that is unknown.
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

// A file is replaced only by a complete one: it is written beside its place, and then renamed.
class ReportFile {
 public:
  // It stays where it is when the program changes its folder, and a link stays a link.
  explicit ReportFile(const std::string& name) : write_{writer_for(name)} {
    const std::unique_ptr<char, void (*)(void*)> known{realpath(name.c_str(), nullptr), std::free};
    const std::unique_ptr<char, void (*)(void*)> here{realpath(".", nullptr), std::free};
    path_ = known                            ? known.get()
            : name.starts_with('/') || !here ? name
                                             : concat({here.get(), "/", name});
  }

  // These two tell the user why they fail.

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

// The entries of PAPIARY_REPORT. A blank separates them too, but not inside a file's name.
inline std::vector<std::string> report_entries() {
  std::vector<std::string> entries;
  for (const std::string& entry : entries_of("PAPIARY_REPORT")) {
    for (std::string_view rest = entry; !rest.empty();) {
      std::size_t end = 0;
      const auto is = [&](std::string_view word) {
        return same_ignoring_case(rest.substr(0, end), word);
      };
      do {
        end = std::min(rest.find_first_of(" \t", end + 1), rest.size());
      } while (end < rest.size() && !is("stdout") && !is("stderr") && !is("off") &&
               !writer_for(rest.substr(0, end)));
      entries.emplace_back(rest.substr(0, end));
      rest = trimmed(rest.substr(end));
    }
  }
  return entries;
}

class Destinations {
 public:
  // Reads PAPIARY_REPORT, and says at once what is wrong with it.
  static Destinations from_environment() {
    Destinations found;
    const std::vector<std::string> entries = report_entries();
    found.off_ = entries.size() == 1 && same_ignoring_case(entries.front(), "off");
    for (const std::string& entry : entries) {
      if (!found.off_) found.add(entry);
    }
    found.stderr_ = found.stderr_ || (!found.stdout_ && found.files_.empty());
    return found;
  }

  [[nodiscard]] bool off() const noexcept { return off_; }

  // What a file has failed to take goes to stderr, so that the run's results are not lost.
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
  void add(const std::string& entry) {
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
