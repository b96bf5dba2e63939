#pragma once

// A program may close all descriptors from 3 up, those of the counters among them. Its next files
// get the lowest free numbers, and PAPI would read from those files and close them.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bitset>
#include <cstddef>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

inline int open_nameless_file() noexcept { return memfd_create("papiary", MFD_CLOEXEC); }

// Holds the free low descriptors, so that whatever is opened meanwhile gets a high one. Once such a
// descriptor is closed, a read from it fails.
class HighDescriptors {
 public:
  HighDescriptors() noexcept {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    const auto first_high = static_cast<int>(std::min<rlim_t>(held_.size(), files.rlim_cur / 2));
    int next = open_nameless_file();
    for (; next >= 0 && next < first_high; next = fcntl(next, F_DUPFD_CLOEXEC, next))
      held_.set(static_cast<std::size_t>(next));
    if (next >= 0) close(next);
  }

  ~HighDescriptors() {
    for (std::size_t i = 0; i < held_.size(); ++i) {
      if (held_[i]) close(static_cast<int>(i));
    }
  }

  HighDescriptors(const HighDescriptors&) = delete;
  HighDescriptors& operator=(const HighDescriptors&) = delete;

 private:
  std::bitset<256> held_;
};

// A descriptor beside those of the counters, which tells whether the program has closed them.
class Canary {
 public:
  Canary() noexcept { fstat(descriptor_, &own_); }
  ~Canary() {
    if (descriptor_ >= 0 && is_alive()) close(descriptor_);
  }
  Canary(const Canary&) = delete;
  Canary& operator=(const Canary&) = delete;

  [[nodiscard]] bool is_alive() const noexcept {
    struct stat now{};
    return descriptor_ < 0 || (fstat(descriptor_, &now) == 0 && now.st_dev == own_.st_dev &&
                               now.st_ino == own_.st_ino);
  }

 private:
  int descriptor_ = open_nameless_file();
  struct stat own_{};
};

}  // namespace papiary::detail
