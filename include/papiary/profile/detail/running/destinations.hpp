#pragma once

// Where PAPIARY_REPORT sends a report.

#include <cstdio>
#include <ctime>
#include <iostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/detail/list.hpp"
#include "papiary/profile/detail/running/file_name.hpp"
#include "papiary/profile/detail/running/report_file.hpp"

namespace papiary::detail {

inline bool means_no_report(std::string_view word) noexcept {
  return means_off(word) || same_ignoring_case(word, "none");
}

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
  static bool are_off() {
    const std::vector<ListEntry> all = entries();
    return all.size() == 1 && means_no_report(all.front().text);
  }

  // Reads PAPIARY_REPORT, and prints at once what is wrong with the list.
  static Destinations from_environment(const Author& author) {
    Destinations found;
    found.author_ = author;
    const std::time_t start = std::time(nullptr);
    for (const ListEntry& entry : entries()) found.add(entry, start);
    went_well(switch_in_environment(details_variable).problem);
    found.stderr_ = found.stderr_ || (!found.stdout_ && found.files_.empty());
    return found;
  }

  [[nodiscard]] bool has_stdout() const noexcept { return stdout_; }

  [[nodiscard]] bool has_stream() const noexcept { return stdout_ || stderr_; }

  void set_author(Author author) {
    author_ = std::move(author);
    for (File& file : files_) {
      const OutputFile now{file.name.path(author_)};
      if (now.path() != file.last_seen.path()) file.last_seen = now;
    }
  }

  // The first file's path without its ending; empty if there is no file.
  [[nodiscard]] std::string stem() const { return stem_by(author_); }

  // The same, without the rank that the name gains if the report covers a part of the job.
  [[nodiscard]] std::string plain_stem() const {
    return stem_by({author_.world_rank, true, author_.program});
  }

  [[nodiscard]] mode_t mode() const noexcept {
    return files_.empty() ? 0666 : files_.front().last_seen.mode();
  }

  // No output depends on another. If one fails, the table goes to stderr, so that the run's results
  // are not lost. A partial report goes to the streams alone, and so replaces no whole one. Returns
  // whether every file was written.
  bool write(const Report& report) noexcept {
    const bool is_whole = !data_of(report).facts.contains(fact::partial);
    bool filed = true;
    for (File& file : files_) {
      if (!is_whole) break;
      bool written = false;
      warn_on_exception("a file of the report is missing",
                        [&] { written = write_file(file, report); });
      filed = filed && written;
    }
    const bool printed = stdout_ && print(stdout, "stdout", report);
    if (stderr_ || (!printed && (stdout_ || !filed))) print(stderr, "stderr", report);
    return filed && is_whole;
  }

  // Puts a later state of the same report in the files that are still as `write` has left them.
  void amend(const Report& report) {
    for (File& file : files_) {
      const OutputFile now{file.last_seen.path()};
      if (file.is_written && now.is_still(file.last_seen)) store(now, file, report);
    }
  }

 private:
  struct File {
    FileName name;
    OutputFile last_seen;
    bool is_written = false;
  };

  static std::vector<ListEntry> entries() {
    return split_list(environment_value("PAPIARY_REPORT"), continues_file_name);
  }

  [[nodiscard]] std::string stem_by(const Author& author) const {
    return files_.empty() ? "" : std::string{without_ending(files_.front().name.path(author))};
  }

  bool store(const OutputFile& output, File& file, const Report& report) const {
    const Writer writer = writer_for(file.name.path(author_));
    file.is_written = went_well(output.write([&](std::ostream& out) { writer(out, report); }));
    if (file.is_written) say_if_replaced(output, file.last_seen);
    file.last_seen = OutputFile{output.path()};
    return file.is_written;
  }

  bool write_file(File& file, const Report& report) const {
    const std::string path = file.name.path(author_);
    if (!store(OutputFile{path}, file, report)) return false;
    if (file.name.needs_rank(author_)) {
      tell_user({"this report covers a part of the job, so its name has the writer's rank: ",
                 printable(path), ". With %r in PAPIARY_REPORT you choose the place"});
    }
    return true;
  }

  static bool print(std::FILE* stream, std::string_view name, const Report& report) noexcept {
    bool printed = false;
    warn_on_exception("the table is missing", [&] {
      if (std::cout.rdbuf() != nullptr) std::cout.rdbuf()->pubsync();
      std::fflush(stream);  // The program's own output fails as it would have.
      const NoWriteSignals quiet;
      const std::string failure = write_to(stream, [&](std::ostream& out) {
        write_table(out, report, table_options_in_environment());
      });
      printed = failure.empty();
      if (!printed) tell_user({"cannot write the report to ", name, ": ", failure});
    });
    return printed;
  }

  void add(const ListEntry& entry, std::time_t start) {
    const std::string& text = entry.text;
    if (same_ignoring_case(text, "stdout")) {
      stdout_ = true;
    } else if (same_ignoring_case(text, "stderr")) {
      stderr_ = true;
    } else if (means_no_report(text)) {
      tell_user({"PAPIARY_REPORT has \"", text, "\" beside other entries, so it is ignored"});
    } else if (writer_for(text) == nullptr) {
      tell_user({"PAPIARY_REPORT has \"", printable(text),
                 "\", which is ignored. It takes off, stdout, stderr, and files that end in ",
                 report_endings});
    } else if (!entry.quoted && text.find_first_of(",;") != text.npos) {
      tell_user({"PAPIARY_REPORT has \"", printable(text),
                 "\", which could be one file or a list, so no file is written for it. For one "
                 "file, put it in quotes of its own in a list, as in \"stdout,'",
                 printable(text), "'\""});
    } else {
      add_file(FileName{text, start});
    }
  }

  void add_file(const FileName& name) {
    const std::string path = name.path(author_);
    for (const File& known : files_) {
      if (known.name.path(author_) == path) return;
    }
    if (const OutputFile file{path}; went_well(file.check())) files_.push_back({name, file});
  }

  Author author_;
  bool stdout_ = false;
  bool stderr_ = false;
  std::vector<File> files_;
};

}  // namespace papiary::detail
