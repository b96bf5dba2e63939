#pragma once

// A profiler of the whole program must not cost its user the run, so its errors are only messages.

#include <csignal>
#include <cstdio>
#include <exception>
#include <initializer_list>
#include <string_view>

#include "papiary/detail/text.hpp"

namespace papiary::detail {

// While it lives, a write to a closed pipe or past the limit on file sizes fails on this thread,
// where it would have killed the process.
class NoWriteSignals {
 public:
  NoWriteSignals() noexcept {
    sigemptyset(&raised_);
    sigaddset(&raised_, SIGPIPE);
    sigaddset(&raised_, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised_, &usual_);
  }

  ~NoWriteSignals() {
    // A signal that the program blocks itself may be pending for the program.
    for (const int number : {SIGPIPE, SIGXFSZ}) {
      if (sigismember(&usual_, number) == 1) sigdelset(&raised_, number);
    }
    for (const timespec at_once{}; sigtimedwait(&raised_, nullptr, &at_once) > 0;) {
    }
    pthread_sigmask(SIG_SETMASK, &usual_, nullptr);
  }

  NoWriteSignals(const NoWriteSignals&) = delete;
  NoWriteSignals& operator=(const NoWriteSignals&) = delete;

 private:
  sigset_t raised_{};
  sigset_t usual_{};
};

inline void tell_user(std::initializer_list<std::string_view> pieces) {
  const NoWriteSignals quiet;
  std::fputs(concat({"papiary: ", concat(pieces), "\n"}).c_str(), stderr);
}

// Calls `step`. Whatever `step` throws becomes a message.
template <class Step>
bool warn_on_exception(std::string_view what, Step step) noexcept {
  try {
    step();
    return true;
  } catch (const std::exception& error) {
    const NoWriteSignals quiet;
    std::fprintf(stderr, "papiary: %.*s: %s\n", static_cast<int>(what.size()), what.data(),
                 error.what());
    return false;
  }
}

}  // namespace papiary::detail
