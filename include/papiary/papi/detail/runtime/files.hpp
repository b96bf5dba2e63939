#pragma once

// Reading the kernel's small files in /proc and /sys.

#include <fcntl.h>
#include <unistd.h>

#include <cstddef>
#include <string>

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

}  // namespace papiary::detail
