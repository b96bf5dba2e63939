#pragma once

// Writes a report to a file, in the format of the file's ending.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>
#include <exception>
#include <ostream>
#include <streambuf>
#include <string>
#include <string_view>

#include "papiary/profile/csv.hpp"
#include "papiary/profile/detail/output/readable.hpp"
#include "papiary/profile/detail/running/messages.hpp"
#include "papiary/profile/folded.hpp"
#include "papiary/profile/html.hpp"
#include "papiary/profile/json.hpp"
#include "papiary/profile/table.hpp"

namespace papiary::detail {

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

// The program may have left the standard streams in any state, so reports go through C's.
class FileBuffer : public std::streambuf {
 public:
  explicit FileBuffer(std::FILE* file) noexcept : file_{file} {}

  int error = 0;  // The errno of a write that failed.

 private:
  std::streamsize xsputn(const char* text, std::streamsize size) override {
    const auto wanted = static_cast<std::size_t>(size);
    if (std::fwrite(text, 1, wanted, file_) == wanted) return size;
    error = errno;
    return 0;
  }

  int sync() override {
    if (std::fflush(file_) == 0) return 0;
    error = errno;
    return -1;
  }

  std::FILE* file_;
};

// Returns why the report could not be written; empty if it was.
inline std::string write_to(std::FILE* file, Writer write, const Report& report) {
  FileBuffer buffer{file};
  try {
    std::ostream stream{&buffer};
    write(stream, report);
    return {};
  } catch (const std::exception& error) {
    return buffer.error != 0 ? std::strerror(buffer.error) : error.what();
  }
}

// Where a chain of links leads, whether or not a file is there yet.
inline std::string behind_links(std::string path) {
  constexpr int most_links = 40;
  char target[PATH_MAX];
  for (int i = 0; i < most_links; ++i) {
    const ssize_t size = readlink(path.c_str(), target, sizeof target);
    if (size <= 0) break;
    path.resize(target[0] == '/' ? 0 : path.rfind('/') + 1);
    path.append(target, static_cast<std::size_t>(size));
  }
  return path;
}

// A file is replaced only by a complete report, which is written beside the file and then renamed.
// `check` and `write` tell the user why they fail.
class ReportFile {
 public:
  explicit ReportFile(const std::string& name, mode_t mode_if_new = 0666)
      : write_{writer_for(name)}, path_{behind_links(name)}, mode_if_new_{mode_if_new} {
    if (stat(path_.c_str(), &old_) != 0) missing_ = errno;
  }

  [[nodiscard]] bool check() const {
    std::FILE* const file = open_beside();
    return file != nullptr && std::fclose(file) == 0 && std::remove(beside_.c_str()) == 0;
  }

  [[nodiscard]] mode_t mode() const noexcept {
    return missing_ == 0 ? old_.st_mode & 0666U : mode_if_new_;
  }

  [[nodiscard]] bool write(const Report& report) const {
    const NoWriteSignals quiet;
    std::FILE* const file = open_beside();
    if (file == nullptr) return false;
    const std::string failure = write_to(file, write_, report);
    const bool closed = std::fclose(file) == 0;
    if (!failure.empty()) return fail(failure);
    return (closed && std::rename(beside_.c_str(), path_.c_str()) == 0) ||
           fail(std::strerror(errno));
  }

  // Whether the file has been replaced or changed since `earlier` was made.
  [[nodiscard]] bool differs_from(const ReportFile& earlier) const noexcept {
    const struct stat& then = earlier.old_;
    return missing_ == 0 && (old_.st_ino != then.st_ino || old_.st_mtime != then.st_mtime ||
                             old_.st_mtim.tv_nsec != then.st_mtim.tv_nsec);
  }

  // After `write`, where the old file was not the one of `earlier`.
  void warn_of_other_writer(const ReportFile& earlier) const {
    if (!differs_from(earlier)) return;
    tell_user({printable(path_),
               " was written by another program during this run, and is now replaced. With %j "
               "or %p in PAPIARY_REPORT each run has a file of its own"});
  }

 private:
  // The new file has the old one's mode and group before it has any content.
  [[nodiscard]] std::FILE* open_beside() const {
    const auto refuse = [&](std::string_view reason) -> std::FILE* {
      fail(reason);
      return nullptr;
    };
    const bool exists = missing_ == 0;
    if (!exists && missing_ != ENOENT) return refuse(std::strerror(missing_));
    if (exists && !S_ISREG(old_.st_mode)) return refuse("it is no ordinary file");
    if (exists && access(path_.c_str(), W_OK) != 0) return refuse(std::strerror(errno));
    std::remove(beside_.c_str());
    const int file = open(beside_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          exists ? 0600 : mode_if_new_);
    if (file < 0) return refuse(std::strerror(errno));
    if (exists) {
      // A group that the user is not in cannot be kept, and its rights must not go to another.
      const bool same_group = fchown(file, static_cast<uid_t>(-1), old_.st_gid) == 0;
      fchmod(file, old_.st_mode & (same_group ? 0777U : 0707U));
    }
    if (std::FILE* const stream = fdopen(file, "w")) return stream;
    close(file);
    return refuse(std::strerror(ENOMEM));
  }

  bool fail(std::string_view reason) const {
    tell_user({"cannot write the report to ", printable(path_), ": ", reason});
    std::remove(beside_.c_str());
    return false;
  }

  Writer write_;
  std::string path_;
  mode_t mode_if_new_;
  std::string beside_ = concat({path_, ".part", decimal(getpid())});
  struct stat old_{};
  int missing_ = 0;  // Why there is no old file, as an errno.
};

}  // namespace papiary::detail
