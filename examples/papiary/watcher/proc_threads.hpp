#pragma once

// What /proc tells any user of the threads of that user's own processes.

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <papiary/profile/detail/recording/facts.hpp>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "sampling/sampler.hpp"

namespace command {

using namespace papiary::detail;

struct ThreadId {
  pid_t process;
  pid_t thread;

  [[nodiscard]] bool is_first() const noexcept { return thread == process; }

  [[nodiscard]] std::string folder() const {
    return concat({"/proc/", decimal(process), "/task/", decimal(thread)});
  }
};

inline std::vector<int> threads_of_process(pid_t process) {
  return numbered_entries(concat({"/proc/", decimal(process), "/task"}).c_str());
}

// Calls `use(id)` for the threads of the process and of all that it has started.
template <class Use>
void for_each_thread_under(pid_t process, const Use& use) {
  for (const pid_t thread : threads_of_process(process)) {
    const ThreadId id{process, thread};
    use(id);
    std::istringstream children{start_of_file(id.folder() + "/children")};
    for (pid_t child = 0; children >> child;) for_each_thread_under(child, use);
  }
}

// The bytes and calls of `read`, `write` and the like, through any descriptor, so pipes and sockets
// too. Reads of mapped files are not among them.
struct Transfers {
  double read = 0;
  double written = 0;
  double calls = 0;
  double stored = 0;  // The bytes that are sure to have gone to files.

  // `text` is that of /proc/<id>/io.
  static std::optional<Transfers> in(std::string_view text) {
    const auto number = [&](std::string_view key) {
      return static_cast<double>(std::atoll(std::string{value_in(text, key)}.c_str()));
    };
    if (text.empty()) return std::nullopt;
    return Transfers{number("rchar"), number("wchar"), number("syscr") + number("syscw"),
                     number("write_bytes")};
  }

  Transfers operator-(const Transfers& earlier) const noexcept {
    return {read - earlier.read, written - earlier.written, calls - earlier.calls,
            stored - earlier.stored};
  }
};

// The numbers of /proc/<id>/stat, which are 0 if it cannot be read.
class StatFile {
 public:
  explicit StatFile(const std::string& folder) : text_{start_of_file(folder + "/stat")} {}

  [[nodiscard]] double page_faults() const { return field(10); }
  [[nodiscard]] double kernel_time() const { return seconds(field(15)); }

  // Of a process, with its threads that have ended and the children that it has waited for.
  [[nodiscard]] double cpu_time() const {
    return seconds(field(14) + field(15) + field(16) + field(17));
  }

 private:
  static double seconds(double ticks) { return ticks / static_cast<double>(sysconf(_SC_CLK_TCK)); }

  // As proc(5) numbers them. The second is a name, which may have blanks.
  [[nodiscard]] double field(int number) const {
    std::string_view rest =
        std::string_view{text_}.substr(std::min(text_.rfind(") "), text_.size()));
    for (int i = 2; i < number; ++i) take_until(rest, " ");
    return static_cast<double>(std::atoll(std::string{take_until(rest, " ")}.c_str()));
  }

  std::string text_;
};

// What the descriptor is open on; empty for a pipe, a socket, a device or a file of the kernel's.
// It goes by the link alone, since looking at the file could make the watcher wait for it too.
inline std::string file_behind(const std::string& link) {
  std::error_code ignored;
  const std::string path = std::filesystem::read_symlink(link, ignored);
  const auto is_in = [&](std::string_view folder) { return path.starts_with(folder); };
  const bool is_special = (is_in("/dev/") && !is_in("/dev/shm/")) || is_in("/proc/") ||
                          is_in("/sys/") || is_in("/memfd:");
  return is_in("/") && !is_special ? path : "";
}

// The part of the transfers that can have been to or from files, to judge by the files that are
// open now.
inline Transfers on_files(pid_t process, const Transfers& moved) {
  constexpr std::size_t most_looked_at = 256;
  const std::string folder = concat({"/proc/", decimal(process), "/fd/"});
  std::vector<int> descriptors = numbered_entries(folder.c_str());
  descriptors.resize(std::min(descriptors.size(), most_looked_at));
  mode_t access = moved.stored > 0 ? S_IWUSR : 0;
  for (const int descriptor : descriptors) {
    const std::string link = folder + decimal(descriptor);
    if (struct stat status{}; !file_behind(link).empty() && lstat(link.c_str(), &status) == 0)
      access |= status.st_mode;
  }
  const double read = (access & S_IRUSR) != 0 ? moved.read : 0;
  const double written = (access & S_IWUSR) != 0 ? moved.written : 0;
  return {read, written, moved.calls * (read + written) / std::max(moved.read + moved.written, 1.0),
          moved.stored};
}

// What a thread does at one moment. If several threads sleep, the cause that comes first here
// counts for their process.
enum class Activity {
  running,  // Or waiting for a CPU.
  on_file,
  on_timer,
  blocked,  // On anything else, such as another thread, a pipe or a socket.
};

struct Glimpse {
  Activity activity = Activity::running;
  std::string file{};
  SleepingThread place{};
};

inline bool is_one_of(long call, std::initializer_list<long> calls) noexcept {
  return std::ranges::count(calls, call) > 0;
}

// Whether the system call's first argument is a descriptor, which may be that of a file.
inline bool works_on_descriptor(long call) noexcept {
  return is_one_of(
      call, {SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv,
             SYS_pwritev, SYS_fsync, SYS_fdatasync, SYS_syncfs, SYS_fallocate, SYS_ftruncate,
             SYS_flock, SYS_fcntl, SYS_fstat, SYS_getdents64, SYS_sendfile, SYS_copy_file_range});
}

inline bool works_on_files(long call) noexcept {
#ifdef SYS_open  // Newer architectures have only the calls that end in "at".
  if (is_one_of(call,
                {SYS_open, SYS_creat, SYS_stat, SYS_lstat, SYS_rename, SYS_unlink, SYS_mkdir}))
    return true;
#endif
  return is_one_of(call, {SYS_openat, SYS_close, SYS_newfstatat, SYS_statx, SYS_renameat2,
                          SYS_unlinkat, SYS_mkdirat, SYS_sync, SYS_msync, SYS_io_getevents});
}

// Empty if the thread is gone, or may not be traced. This neither stops nor wakes the thread.
inline std::optional<Glimpse> glimpse_of(ThreadId id) {
  const std::string line = start_of_file(id.folder() + "/syscall");
  if (line.empty()) return std::nullopt;
  if (line.starts_with("running")) return Glimpse{};
  char* rest = nullptr;
  const long call = std::strtol(line.c_str(), &rest, 10);
  // The line ends with the stack pointer and the address of the code.
  const std::size_t last = line.rfind(' ');
  const auto number_after = [&](std::size_t blank) {
    return std::strtoull(line.c_str() + blank + 1, nullptr, 16);
  };
  Glimpse glimpse{Activity::blocked,
                  "",
                  {id.process, number_after(line.rfind(' ', last - 1)), number_after(last)}};
  if (is_one_of(call, {SYS_nanosleep, SYS_clock_nanosleep})) glimpse.activity = Activity::on_timer;
  if (works_on_files(call)) glimpse.activity = Activity::on_file;
  if (!works_on_descriptor(call)) return glimpse;
  glimpse.file = file_behind(
      concat({id.folder(), "/fd/", decimal(static_cast<int>(std::strtoul(rest, nullptr, 16)))}));
  if (!glimpse.file.empty()) glimpse.activity = Activity::on_file;
  return glimpse;
}

}  // namespace command
