#pragma once

// A consistent copy of a node's totals, taken while its thread runs on.

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <span>

#include "papiary/profile/detail/recording/thread_log.hpp"
#include "papiary/profile/report.hpp"

namespace papiary::detail {

// Writes calls, seconds and the thread's events to their metrics' places in `values`.
inline void take_snapshot(const Node& node, std::span<double> values) noexcept {
  constexpr auto acquire = std::memory_order_acquire;
  const ThreadLog& log = *node.log;
  for (;;) {
    const std::uint64_t version = node.version.load(acquire);
    values[calls_metric] = static_cast<double>(version >> 1U);
    values[time_metric] = static_cast<double>(node.nanoseconds.load(acquire)) / 1e9;
    for (std::size_t i = 0; i < log.slots.size(); ++i) {
      const long long total = node.totals[i].load(acquire);
      values[log.slots[i].metric] =
          log.slots[i].real() ? std::bit_cast<double>(total) : static_cast<double>(total);
    }
    if (version % 2 == 0 && node.version.load(acquire) == version) return;
    if (log.process != getpid()) return;  // In a forked child, nobody would finish the update.
    sched_yield();
  }
}

}  // namespace papiary::detail
