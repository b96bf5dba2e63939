#pragma once

// The one way in which the profiler and the command write a file.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>
#include <new>
#include <ostream>
#include <streambuf>
#include <string>
#include <string_view>
#include <utility>

#include "papiary/detail/function_ref.hpp"
#include "papiary/profile/detail/output/readable.hpp"
#include "papiary/profile/detail/running/messages.hpp"

namespace papiary::detail {

// Writes a file's contents, and throws `Error` if the stream fails.
using Contents = FunctionRef<std::ostream&>;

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

// Returns why the contents could not be written; empty if they were.
inline std::string write_to(std::FILE* file, Contents write) {
  FileBuffer buffer{file};
  try {
    std::ostream stream{&buffer};
    write(stream);
    return {};
  } catch (const Error& error) {
    return buffer.error != 0 ? std::strerror(buffer.error) : error.what();
  } catch (const std::bad_alloc&) {
    return std::strerror(ENOMEM);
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

// A file is replaced only by complete contents, which are written beside it and then renamed.
// `check` and `write` return a message that names the file and the cause, which is empty on
// success.
class OutputFile {
 public:
  // The name of the file beside the real one. A process that is killed leaves that file behind.
  enum class Draft {
    own,     // Each process has another, so that two may write at once.
    shared,  // All have the same, so that the next writer replaces what was left.
  };

  explicit OutputFile(const std::string& name, mode_t mode_if_new = 0666, Draft draft = Draft::own)
      : path_{behind_links(name)}, mode_if_new_{mode_if_new}, draft_{draft} {
    if (stat(name.c_str(), &old_) != 0) missing_ = errno;
  }

  [[nodiscard]] const std::string& path() const noexcept { return path_; }

  [[nodiscard]] mode_t mode() const noexcept {
    return exists() ? old_.st_mode & 0666U : mode_if_new_;
  }

  [[nodiscard]] std::string check() const {
    DraftFile draft{draft_path()};
    return in_words(open(draft));
  }

  [[nodiscard]] std::string write(Contents contents) const {
    const NoWriteSignals quiet;
    DraftFile draft{draft_path()};
    std::string failure = open(draft);
    if (failure.empty()) failure = write_to(draft.stream, contents);
    if (failure.empty() && (std::fclose(std::exchange(draft.stream, nullptr)) != 0 ||
                            std::rename(draft.path.c_str(), path_.c_str()) != 0))
      failure = std::strerror(errno);
    return in_words(failure);
  }

  [[nodiscard]] bool exists() const noexcept { return missing_ == 0; }

  // Whether the file is there, and has not been replaced or changed since `earlier` was made.
  [[nodiscard]] bool is_still(const OutputFile& earlier) const noexcept {
    const struct stat& then = earlier.old_;
    return exists() && old_.st_ino == then.st_ino && old_.st_mtime == then.st_mtime &&
           old_.st_mtim.tv_nsec == then.st_mtim.tv_nsec;
  }

 private:
  // Unless it has been renamed, it goes, also if memory runs out.
  struct DraftFile {
    explicit DraftFile(std::string name) noexcept : path{std::move(name)} {}
    ~DraftFile() {
      if (stream != nullptr) std::fclose(stream);
      std::remove(path.c_str());
    }
    DraftFile(const DraftFile&) = delete;
    DraftFile& operator=(const DraftFile&) = delete;

    std::string path;
    std::FILE* stream = nullptr;
  };

  [[nodiscard]] std::string draft_path() const {
    return concat({path_, ".part", draft_ == Draft::own ? decimal(getpid()) : ""});
  }

  // Returns why it cannot. The draft has the old file's mode and group before it has any content.
  [[nodiscard]] const char* open(DraftFile& draft) const {
    if (!exists() && missing_ != ENOENT) return std::strerror(missing_);
    if (exists() && !S_ISREG(old_.st_mode)) return "it is no ordinary file";
    if (exists() && access(path_.c_str(), W_OK) != 0) return std::strerror(errno);
    std::remove(draft.path.c_str());
    const int file = ::open(draft.path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                            exists() ? 0600 : mode_if_new_);
    if (file < 0) return std::strerror(errno);
    if (exists()) {
      // A group that the user is not in cannot be kept, and its rights must not go to another.
      const bool same_group = fchown(file, static_cast<uid_t>(-1), old_.st_gid) == 0;
      fchmod(file, old_.st_mode & (same_group ? 0777U : 0707U));
    }
    draft.stream = fdopen(file, "w");
    if (draft.stream != nullptr) return "";
    close(file);
    return std::strerror(ENOMEM);
  }

  [[nodiscard]] std::string in_words(std::string_view failure) const {
    if (failure.empty()) return {};
    return concat({"cannot write the report to ", printable(path_), ": ", failure});
  }

  std::string path_;
  mode_t mode_if_new_;
  Draft draft_;
  struct stat old_{};
  int missing_ = 0;  // Why there is no old file, as an errno.
};

}  // namespace papiary::detail
