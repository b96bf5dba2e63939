#pragma once

// How a rank prints a failure that no exception will deliver. Nothing here calls MPI, and nothing
// allocates, since the error may be that memory has run out.

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <exception>
#include <iostream>
#include <thread>

#include "papiary/mpi/detail/causes.hpp"

namespace papiary::detail {

/// One line on standard error. A negative rank is not printed.
inline void print_line(int rank, const char* text, const char* prefix = "") noexcept {
  if (rank < 0) {
    std::fprintf(stderr, "%s%s\n", prefix, text);
  } else {
    std::fprintf(stderr, "rank %d: %s%s\n", rank, prefix, text);
  }
  std::fflush(stderr);
}

/// Prints the error with its causes, and then `remark` unless `remark` is null.
inline void print_failure(int rank, const std::exception_ptr& error, const char* remark) noexcept {
  const char* prefix = "";
  for (std::exception_ptr link = error; link; link = nested_in(link)) {
    link = behind_listed_type(link);
    const auto what = [](const std::exception& known) { return known.what(); };
    print_line(rank, read_as<std::exception>(link, what).value_or(not_a_std_exception), prefix);
    prefix = "caused by: ";
  }
  if (remark != nullptr) print_line(rank, remark);
}

// Waits, for a second at most, until the launcher has read the pipe. MPICH's launcher drops unread
// output when the job is aborted.
inline void wait_until_read(int descriptor) noexcept {
  struct stat status{};
  if (fstat(descriptor, &status) != 0 || !S_ISFIFO(status.st_mode)) return;
  int unread = 0;
  for (int i = 0; i < 1000 && ioctl(descriptor, FIONREAD, &unread) == 0 && unread > 0; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
}

/// The same as `print_failure`, for a rank that is about to end the job.
inline void print_last_words(int rank, const std::exception_ptr& error,
                             const char* remark) noexcept {
  std::cout.flush();
  std::fflush(stdout);
  print_failure(rank, error, remark);
  wait_until_read(STDOUT_FILENO);
  wait_until_read(STDERR_FILENO);
}

}  // namespace papiary::detail
