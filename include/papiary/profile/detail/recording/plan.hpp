#pragma once

// What a profiler measures. The plan is fixed once the profiler has been made.

#include <cstddef>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "papiary/detail/clock.hpp"
#include "papiary/papi/detail/runtime/descriptors.hpp"
#include "papiary/profile/detail/recording/log_memory.hpp"
#include "papiary/profile/detail/report/report_data.hpp"

namespace papiary::detail {

// A set of groups, a bit for each. The clock is the first.
using Groups = unsigned;
inline constexpr Groups clock_group = 1;

// A reading has a slot for each metric. Calls are not read, so their slot holds the CPU time for
// which multiplexed events have taken turns.
inline constexpr std::size_t turns_slot = calls_metric;

// As the profiler's own thread has it.
inline Problem own_problem(ProblemKind kind, std::string message) {
  return {std::move(message), 0, 1, kind};
}

struct Slot {
  Groups group = clock_group;
  DataType type = DataType::signed_integer;
  bool instant = false;

  // Whether the slot's totals are kept as the bits of a double.
  [[nodiscard]] bool real() const noexcept { return instant || type != DataType::signed_integer; }
};

// A group's counters on one thread. Recording knows them by this interface alone, so that a
// profiler of time alone links without PAPI.
class GroupCounters {
 public:
  enum class Reading {
    whole,
    missed_work,  // The values are there, but the PMU has missed a part of the work.
    failed,
  };

  virtual ~GroupCounters() = default;
  [[nodiscard]] virtual std::unique_ptr<GroupCounters> twin() const = 0;

  // Throws `PapiError` if the events are refused.
  virtual void start() = 0;

  // The quick way, for exact counts of the calling thread. Returns 0 unless the read has failed. It
  // never throws, but `noexcept` would keep it from ending in a jump to the read.
  virtual int read_plainly(long long* values) const = 0;

  virtual Reading read(std::span<long long> values) noexcept = 0;

  // The CPU time of whatever the counters follow, as of the last `read`.
  [[nodiscard]] virtual long long cpu_time() const noexcept {
    return nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
  }

  // Why the last `read` was not whole.
  [[nodiscard]] virtual std::string failure() = 0;

  // After a read that has failed: whether `abandon` and `start` could make them count again.
  [[nodiscard]] virtual bool can_restart() const noexcept = 0;
  virtual void abandon() noexcept = 0;
};

// The events of one component.
struct Group {
  std::shared_ptr<const GroupCounters> model;  // Never started: each thread runs a twin.
  std::string names;                           // Of the events, for messages.
  std::size_t size = 0;
  Groups bit = 0;
  std::size_t first_slot = 0;
  bool multiplexed = false;
  bool may_miss_work = false;  // As on the other kind of core, or in a thread that loses the PMU.
};

// What measuring costs for each visit.
struct VisitCosts {
  // What it adds to each slot, for `subtract_overhead`: inside the visit, and around it.
  std::vector<long long> inside;
  std::vector<long long> around;
  double nanoseconds = 0;  // What it adds to the run, whatever is subtracted.
};

struct Plan {
  std::vector<Metric> metrics = ReportContents{}.metrics;
  std::vector<Slot> slots{metrics.size()};
  std::vector<Group> groups;
  // The groups that every thread counts. Any other group would read the same on every thread, so
  // only the profiler's own thread counts it.
  Groups per_thread = clock_group;
  // The groups count the work of all threads, so only the profiler's own thread reads any.
  bool counts_all_threads = false;
  bool only_times_mpi_calls = false;  // Nobody has named the events, so messages are not slowed.
  std::vector<std::string> notes;
  std::vector<Problem> problems;
  std::set<Caveat> caveats;
  Texts facts;
  Texts labels;
  std::shared_ptr<const Canary> canary;  // Null if nothing is counted.
  BlockSource log_blocks = nullptr;

  bool subtracts = false;
  VisitCosts timed_visit;             // On a thread that reads the clock alone.
  VisitCosts counted_visit;           // On any other.
  double timed_call_nanoseconds = 0;  // What an MPI call that is only timed adds to the run.

  [[nodiscard]] const VisitCosts& costs_with(Groups read) const noexcept {
    return read == clock_group ? timed_visit : counted_visit;
  }

  [[nodiscard, gnu::noinline]] bool has_lost_descriptors() const noexcept {
    return canary && !canary->is_alive();
  }

  // In nanoseconds. Between the polls of a tight loop lies little but the wrappers' own work, so a
  // longer gap is taken for the program's.
  [[nodiscard]] double longest_polling_gap() const noexcept { return timed_call_nanoseconds; }

  // Overhead can be measured only for per-thread counts.
  [[nodiscard]] bool has_overhead(std::size_t slot) const noexcept {
    return slot != turns_slot && (slots[slot].group & per_thread) != 0 && !slots[slot].real();
  }
};

}  // namespace papiary::detail
