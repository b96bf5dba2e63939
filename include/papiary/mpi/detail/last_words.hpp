#pragma once

// What a rank prints before it ends the job. Nothing here calls MPI, and nothing allocates, since
// the error may be that memory has run out.

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <exception>
#include <iostream>

#include "papiary/mpi/detail/causes.hpp"

namespace papiary::detail {

// Waits, for a second at most, until the launcher has read the pipe. MPICH's launcher drops unread
// output when the job is aborted.
inline void wait_until_read(int descriptor) noexcept {
  struct stat status{};
  if (fstat(descriptor, &status) != 0 || !S_ISFIFO(status.st_mode)) return;
  int unread = 0;
  for (int i = 0; i < 1000 && ioctl(descriptor, FIONREAD, &unread) == 0 && unread > 0; ++i) {
    usleep(1000);
  }
}

/// Prints the error with its causes, and then `remark` unless `remark` is null. A negative rank is
/// not printed.
inline void print_last_words(int rank, const std::exception_ptr& error,
                             const char* remark) noexcept {
  const auto print = [&](const char* prefix, const char* text) {
    if (rank < 0) return std::fprintf(stderr, "%s%s\n", prefix, text);
    return std::fprintf(stderr, "rank %d: %s%s\n", rank, prefix, text);
  };
  std::cout.flush();
  std::fflush(stdout);
  for (std::exception_ptr link = error; link; link = nested_in(link)) {
    const char* const prefix = link == error ? "" : "caused by: ";
    const auto print_what = [&](const std::exception& known) {
      return print(prefix, known.what());
    };
    if (!read_as<std::exception>(link, print_what)) print(prefix, not_a_std_exception);
  }
  if (remark != nullptr) print("", remark);
  std::fflush(stderr);
  wait_until_read(STDOUT_FILENO);
  wait_until_read(STDERR_FILENO);
}

}  // namespace papiary::detail
