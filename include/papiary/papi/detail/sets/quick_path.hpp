#pragma once

// The part of a running set that its reads and its stop use inline, in the caller's file.

#include <papi.h>

#include <atomic>
#include <span>

#include "papiary/papi/detail/runtime/process.hpp"

namespace papiary::detail {

// Each atomic word holds the one thread that may take a short cut, so one comparison checks that
// the set runs, that it runs on this thread, and that the short cut is right for it.
class QuickPath {
 public:
  // Returns PAPI's status: that of a bare PAPI_read if its values are the set's, or else of
  // `slowly(*this, values)`.
  template <class Fallback>
  [[gnu::always_inline]] int read_or(std::span<long long> values, Fallback slowly) const {
    // In this order GCC makes one load of the first two, and one branch of the tests.
    const int id = id_;
    const std::size_t needed = size_;
    const bool plain = plain_reader_.load(std::memory_order_relaxed) == this_thread.id;
    const bool fits = needed <= values.size();
    if (plain && fits) [[likely]]
      return PAPI_read(id, values.data());
    return slowly(*this, values);
  }

  [[nodiscard]] bool can_stop_quickly() const noexcept {
    return quick_stopper_.load(std::memory_order_relaxed) == this_thread.id;
  }

  [[gnu::always_inline]] int stop_quickly() const { return PAPI_stop(id_, now_); }

 protected:
  std::atomic<pid_t> plain_reader_{no_thread};
  int id_ = PAPI_NULL;
  unsigned size_ = 0;
  std::atomic<pid_t> quick_stopper_{no_thread};  // The only user of an exact handle.
  long long* now_ = nullptr;                     // The handle's last reading.
};

}  // namespace papiary::detail
