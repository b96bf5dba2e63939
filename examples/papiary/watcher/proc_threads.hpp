#pragma once

// What /proc tells any user of the threads of that user's own processes.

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

// In the /proc of another PID namespace, the threads that are listed would be other programs'.
inline bool is_own_proc() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self", ignored) == std::to_string(getpid());
}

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

// Calls `is_wanted(id)` for the threads of the process and of all that it has started, until that
// is true.
template <class IsWanted>
bool any_thread_under(pid_t process, const IsWanted& is_wanted) {
  const std::vector<int> threads = threads_of_process(process);
  const auto is_wanted_here = [&](pid_t thread) { return is_wanted(ThreadId{process, thread}); };
  if (std::ranges::any_of(threads, is_wanted_here)) return true;
  return std::ranges::any_of(threads, [&](pid_t thread) {
    std::istringstream children{start_of_file(ThreadId{process, thread}.folder() + "/children")};
    for (pid_t child = 0; children >> child;) {
      if (any_thread_under(child, is_wanted)) return true;
    }
    return false;
  });
}

// Through any descriptor, so pipes and sockets too.
struct Transfers {
  double read = 0;
  double written = 0;
  double calls = 0;
  double stored = 0;  // The bytes that are sure to have gone to files.

  // `text` is that of a file `io`.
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

// In seconds; 0 if the thread is gone.
inline double kernel_time_of(ThreadId id) {
  constexpr int fields_before = 12;
  const std::string stat = start_of_file(id.folder() + "/stat");
  std::string_view rest = std::string_view{stat}.substr(std::min(stat.rfind(") "), stat.size()));
  for (int i = 0; i <= fields_before; ++i) take_until(rest, " ");
  return static_cast<double>(std::atoll(std::string{rest}.c_str())) /
         static_cast<double>(sysconf(_SC_CLK_TCK));
}

// What a thread does at one moment. Of several threads, the first in this order speaks for all.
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
  // The link alone, since looking at the file could make the watcher wait for it too.
  std::error_code ignored;
  const std::string path = std::filesystem::read_symlink(
      concat({id.folder(), "/fd/", decimal(static_cast<int>(std::strtoul(rest, nullptr, 16)))}),
      ignored);
  const bool is_device = path.starts_with("/dev/") && !path.starts_with("/dev/shm/");
  return path.starts_with('/') && !is_device ? Glimpse{Activity::on_file, path, glimpse.place}
                                             : glimpse;
}

}  // namespace command
