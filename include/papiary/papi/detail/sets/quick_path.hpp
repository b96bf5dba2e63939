#pragma once

// The part of a running set that its reads and its stop use inline, in the caller's file.

#include <papi.h>

#include <atomic>
#include <span>

#include "papiary/papi/detail/runtime/set_number.hpp"
#include "papiary/papi/detail/runtime/thread_id.hpp"

namespace papiary::detail {

// Each atomic word holds the one thread that may take a short cut, so one comparison checks that
// the set runs, that it runs on this thread, and that the short cut is right for it.
class QuickPath {
 public:
  // Returns PAPI's status: that of a bare PAPI_read if its values are the set's, or else of
  // `slowly(*this, values, known_thread_id)`.
  template <class Fallback>
  [[gnu::always_inline]] int read_or(std::span<long long> values, Fallback slowly) const {
    // With all loads first, GCC makes one branch of the tests.
    const int id = id_.get();
    const std::size_t needed = size_;
    const pid_t thread = known_thread_id;
    const bool plain = plain_reader_.load(std::memory_order_relaxed) == thread;
    const bool has_room = needed <= values.size();
    if (plain && has_room) [[likely]]
      return PAPI_read(id, values.data());
    return slowly(*this, values, thread);
  }

  [[nodiscard]] bool fits(std::span<long long> values) const noexcept {
    return size_ <= values.size();
  }

  [[nodiscard]] bool can_stop_quickly() const noexcept {
    return quick_stopper_.load(std::memory_order_relaxed) == known_thread_id;
  }

  [[gnu::always_inline]] int stop_quickly() const { return PAPI_stop(id_.get(), now_); }

 protected:
  std::atomic<pid_t> plain_reader_{no_thread};
  unsigned size_ = 0;
  SetNumber id_;
  std::atomic<pid_t> quick_stopper_{no_thread};  // The only user of an exact handle.
  long long* now_ = nullptr;                     // The handle's last reading.
};

}  // namespace papiary::detail
