#pragma once

// How other threads ask something of a log's thread, which enters and leaves regions without a
// lock. They set a bit, and the log's thread acts on the bit at its next region.

#include <sched.h>

#include <atomic>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

class Requests {
 public:
  enum Bit : unsigned {
    slow_path = 1,  // The meter needs the general way in and out. Only the log's thread sets this.
    close = 2,      // The profiler has ended.
    tidy = 4,       // A visit has ended in the middle of the stack.
    forget = 8,     // The profiler has been reset.
    release_number = 16,  // A new thread has this thread's OpenMP number.
  };

  // Marks the log's thread as inside the recorder. The thread sets the flag and then reads the
  // bits; a closing thread sets a bit and then reads the flag. All four steps are sequentially
  // consistent, so at least one thread sees the other. A thread that reads no counter does not mind
  // being closed, and may take a cheaper `order`.
  class Busy {
   public:
    [[gnu::always_inline]] explicit Busy(
        Requests& requests, std::memory_order order = std::memory_order_seq_cst) noexcept
        : flag_{requests.busy_} {
      flag_.store(true, order);
      std::atomic_signal_fence(std::memory_order_seq_cst);
    }
    ~Busy() { flag_.store(false, std::memory_order_release); }
    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;

   private:
    std::atomic<bool>& flag_;
  };

  [[nodiscard]] bool any() const noexcept { return bits_ != 0; }
  [[nodiscard]] bool has(unsigned bits) const noexcept { return (bits_ & bits) != 0; }
  void add(Bit bit) noexcept { bits_ |= bit; }

  // Clears the bits, and returns those that were set.
  unsigned take(unsigned bits) noexcept { return bits_.fetch_and(~bits) & bits; }

  [[nodiscard]] bool is_busy() const noexcept { return busy_; }

  void wait_while_busy() const noexcept {
    while (busy_) sched_yield();
  }

 private:
  std::atomic<unsigned> bits_{slow_path};
  std::atomic<bool> busy_{false};
};

}  // namespace papiary::detail
