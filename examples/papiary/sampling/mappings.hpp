#pragma once

// Which files a process has its code from.

#include <sys/types.h>

#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace command::sampling {

// Code, from a file or from none.
struct Mapping {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t offset = 0;
  std::uint64_t inode = 0;
  std::string path{};
};

// The code that a thread's process has now.
inline std::vector<Mapping> mappings_of(pid_t thread) {
  std::vector<Mapping> mappings;
  std::ifstream file{"/proc/" + std::to_string(thread) + "/maps"};
  for (std::string line; std::getline(file, line);) {
    Mapping one;
    char rights[5] = {};
    int name = 0;
    if (std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
                    &one.start, &one.end, rights, &one.offset, &one.inode, &name) != 5 ||
        rights[2] != 'x')
      continue;
    one.path = line.substr(static_cast<std::size_t>(name));
    mappings.push_back(std::move(one));
  }
  return mappings;
}

// GCC's, LLVM's or Intel's. `file` has no folder.
inline bool is_openmp_library(std::string_view file) noexcept {
  return file.starts_with("libgomp") || file.starts_with("libomp.") ||
         file.starts_with("libomp-") || file.starts_with("libiomp5");
}

}  // namespace command::sampling
