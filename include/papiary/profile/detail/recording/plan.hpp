#pragma once

// What a profiler measures. The plan is fixed once the profiler has been made.

#include <cstddef>
#include <memory>
#include <source_location>
#include <string>
#include <vector>

#include "papiary/papi/detail/runtime/descriptors.hpp"
#include "papiary/papi/detail/sets/user_set.hpp"
#include "papiary/profile/detail/report/report_data.hpp"

namespace papiary::detail {

// A set of groups, a bit for each. The clock is the first.
using Groups = unsigned;
inline constexpr Groups clock_group = 1;

// A reading has a slot for each metric. Calls are not read, so their slot holds the CPU time for
// which multiplexed events have taken turns.
inline constexpr std::size_t turns_slot = calls_metric;

// In nanoseconds. A longer gap between two polls is taken for the program's own work.
inline constexpr long long longest_polling_gap = 1000;

struct Slot {
  Groups group = clock_group;
  DataType type = DataType::signed_integer;
  bool instant = false;

  // Whether the slot's totals are kept as the bits of a double.
  [[nodiscard]] bool real() const noexcept { return instant || type != DataType::signed_integer; }
};

// The events of one component.
struct Group {
  std::unique_ptr<UserSet> model;  // Never started: each thread runs a twin.
  Groups bit = 0;
  std::size_t first_slot = 0;
  bool multiplexed = false;
  bool may_miss_work = false;  // As on the other kind of core, or in a thread that loses the PMU.
};

struct Plan {
  std::source_location made_at;
  std::vector<Metric> metrics = ReportContents{}.metrics;
  std::vector<Slot> slots{metrics.size()};
  std::vector<Group> groups;
  // The groups that every thread counts. Any other group would read the same on every thread, so
  // only the profiler's own thread counts it.
  Groups per_thread = clock_group;
  bool counts_all_threads = false;    // Also those that enter no region.
  bool only_times_mpi_calls = false;  // Nobody has named the events, so messages are not slowed.
  std::vector<std::string> notes;
  std::vector<std::string> problems;
  Texts facts;
  Texts labels;
  std::unique_ptr<const Canary> canary;  // Null if nothing is counted.

  // What measuring adds to each slot, for `subtract_overhead`: inside a visit, and around it.
  bool subtracts = false;
  std::vector<long long> cost_inside;
  std::vector<long long> cost_around;
  double visit_nanoseconds = 0;       // What a visit adds to the run, whatever is subtracted.
  double timed_call_nanoseconds = 0;  // The same for an MPI call that is only timed.

  [[nodiscard, gnu::noinline]] bool has_lost_descriptors() const noexcept {
    return canary && !canary->is_alive();
  }

  // Overhead can be measured only for per-thread counts.
  [[nodiscard]] bool has_overhead(std::size_t slot) const noexcept {
    return slot != turns_slot && (slots[slot].group & per_thread) != 0 && !slots[slot].real();
  }
};

}  // namespace papiary::detail
