#pragma once

// Reading the kernel's small files and folders in /proc and /sys.

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

namespace papiary::detail {

// Empty if the file cannot be read.
inline std::string start_of_file(const std::string& path) {
  char text[4096];
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  const ssize_t size = ::read(file, text, sizeof text);
  close(file);
  return {text, size > 0 ? static_cast<std::size_t>(size) : 0};
}

// The threads or descriptors in a folder of /proc. Empty if it cannot be read.
inline std::vector<int> numbered_entries(const char* folder) {
  std::vector<int> numbers;
  const auto close_folder = [](DIR* open) { closedir(open); };
  const std::unique_ptr<DIR, decltype(close_folder)> entries{opendir(folder)};
  while (const dirent* const entry = entries ? readdir(entries.get()) : nullptr) {
    if (entry->d_name[0] != '.') numbers.push_back(std::atoi(entry->d_name));
  }
  return numbers;
}

// `folder` is a process's `task`, which has a link for each thread and two of its own.
inline std::size_t count_threads(const char* folder) noexcept {
  struct stat status{};
  return stat(folder, &status) == 0 ? static_cast<std::size_t>(status.st_nlink) - 2 : 0;
}

// Whether, at one moment of this call, the process had no thread but those of an earlier listing. A
// listing may skip threads while others end, so a second one only shows who has lived throughout.
inline bool are_all_threads(const char* folder, const std::vector<int>& listed) {
  const std::size_t threads = count_threads(folder);
  std::size_t lasting = 0;
  auto earlier = listed.begin();  // Both listings are in the order of birth.
  for (const int thread : numbered_entries(folder)) {
    const auto same = std::find(earlier, listed.end(), thread);
    if (same == listed.end()) continue;
    earlier = same + 1;
    ++lasting;
  }
  return lasting > 0 && lasting >= threads;
}

}  // namespace papiary::detail
