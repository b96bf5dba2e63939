#pragma once

// One thread's totals for one region.

#include <sched.h>

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/detail/clock.hpp"
#include "papiary/detail/mpi_marker.hpp"
#include "papiary/papi/detail/sets/raw_value.hpp"
#include "papiary/profile/detail/recording/checkpoints.hpp"
#include "papiary/profile/detail/recording/log_memory.hpp"
#include "papiary/profile/detail/recording/name_key.hpp"
#include "papiary/profile/detail/recording/plan.hpp"

namespace papiary::detail {

// What has gone wrong with a node's visits; bits.
enum Fault : unsigned {
  no_fault = 0,
  out_of_order = 1,
  other_thread = 2,
  failed_read = 4,
  too_deep = 8,
  uncounted = 16,
  across_reset = 32,
  never_ended = 64,
  counted_unended = 128,
  team_changed = 256,
  // Signs that the open visit of `begin_region` has lost its end. They go when the visit does.
  maybe_misnamed = 512,  // An end of another name came while the visit was the innermost.
  begun_again = 1024,    // The same name was begun inside, and no such recursion has ever ended.
  end_in_doubt = maybe_misnamed | begun_again,
  outsiders_ran = 2048,  // Threads outside the team ran during a visit, maybe for other work.
  stray_end = 4096,      // `end_region` came with the node's name, and no such region was begun.
  team_spun = 8192,      // The team's idle threads may have spun, and not slept.
};

// A copy of a node's totals, or the values of one visit.
struct Tally {
  double visits = 0;
  double team_visits = 0;  // Those of `visits` that were part of another thread's.
  Groups groups = 0;       // What was counted in all of them.
  std::vector<double> values;
  double longest = 0;             // The nanoseconds of the longest visit.
  std::optional<double> bytes{};  // What the visits have sent, if they are MPI calls that send.
  Series by_visit{};
};

// What one visit adds to a total, in the form in which the total is kept.
inline long long added(long long total, const Slot& slot, long long entry,
                       long long exit) noexcept {
  if (!slot.real()) return total + exit - entry;
  const double value = slot.instant ? (to_double(entry, slot.type) + to_double(exit, slot.type)) / 2
                                    : to_double(raw_sum(exit, -1, entry, slot.type), slot.type);
  return std::bit_cast<long long>(std::bit_cast<double>(total) + value);
}

inline double value_of(long long total, const Slot& slot) noexcept {
  return slot.real() ? std::bit_cast<double>(total) : static_cast<double>(total);
}

// The sums of a node's visits. One thread writes them, and any other may copy them meanwhile.
class Totals {
 public:
  Totals(LogMemory& memory, std::size_t slots, Groups groups)
      : groups_{groups},
        slots_{slots},
        values_{memory.zeros<std::atomic<long long>>(slots)},
        checkpoints_{&memory.make<Checkpoints>()} {}

  [[nodiscard]] Groups groups() const noexcept { return groups_.load(relaxed); }
  [[nodiscard]] std::uint64_t visits() const noexcept { return version_.load(acquire) >> 1U; }
  [[nodiscard]] bool empty() const noexcept { return visits() == 0; }

  // `updated(slot, total)` gives each total from `first` on, with one more visit in it.
  template <class Update>
  [[gnu::always_inline]] void add_visit(std::size_t first, long long nanoseconds, Update updated,
                                        bool for_team = false) noexcept {
    const std::uint64_t version = version_.load(relaxed);
    std::atomic<long long>* const values = values_;
    const std::size_t slots = slots_;
    version_.store(version + 1, relaxed);
    for (std::size_t i = first; i < slots; ++i)
      values[i].store(updated(i, values[i].load(relaxed)), release);
    if (nanoseconds > longest_.load(relaxed)) longest_.store(nanoseconds, release);
    if (for_team) team_visits_.store(team_visits_.load(relaxed) + 1, release);
    if (version == last_before_checkpoint_) [[unlikely]]
      add_checkpoint(version);
    version_.store(version + 2, release);
  }

  // Lengthens the last visit.
  void extend(long long nanoseconds) noexcept {
    std::atomic<long long>& time = values_[time_metric];
    if (!empty()) time.store(time.load(relaxed) + nanoseconds, release);
  }

  void add_bytes(long long bytes) noexcept {
    const long long before = bytes_.load(relaxed);
    bytes_.store(before == no_bytes ? bytes : before + bytes, release);
  }

  void clear(Groups groups) noexcept {
    version_.store(1, relaxed);
    for (std::size_t i = 0; i < slots_; ++i) values_[i].store(0, release);
    team_visits_.store(0, release);
    longest_.store(0, release);
    checkpoints_->clear();
    last_before_checkpoint_ = 0;
    bytes_.store(no_bytes, release);
    groups_.store(groups, release);
    version_.store(0, release);
  }

  // Returns false if the copy has a part of an update, which the writer did not finish by the
  // `deadline`. A signal's handler may have stopped the writer for good.
  bool copy_to(Tally& tally, const Plan& plan, long long deadline) const {
    tally.values.resize(slots_);
    for (;;) {
      const std::uint64_t version = version_.load(acquire);
      tally.visits = static_cast<double>(version >> 1U);
      tally.team_visits = static_cast<double>(team_visits_.load(acquire));
      tally.longest = static_cast<double>(longest_.load(acquire));
      const long long bytes = bytes_.load(acquire);
      tally.bytes = bytes != no_bytes ? std::optional{static_cast<double>(bytes)} : std::nullopt;
      tally.groups = groups_.load(acquire);
      for (std::size_t i = 0; i < slots_; ++i) {
        tally.values[i] = value_of(values_[i].load(acquire), plan.slots[i]);
      }
      checkpoints_->copy_to(tally.by_visit, version >> 1U, tally.values[time_metric]);
      const bool unchanged = version_.load(acquire) == version;
      if (unchanged && version % 2 == 0) return true;
      if (unchanged && nanoseconds_of(CLOCK_MONOTONIC) >= deadline) return false;
      sched_yield();
    }
  }

  // Takes the values of totals that another process writes, less the groups that are `spoilt`.
  // `reach(pointer, count)` gives what that process has at a pointer. As with `copy_to`, a part of
  // an update stays in the copy only after the `deadline`, and the copy's own readers see that.
  template <class Reach>
  void take(const Totals& other, Groups spoilt, long long deadline, Reach reach) {
    const std::atomic<long long>* const values = reach(other.values_, slots_);
    for (;; sched_yield()) {
      const std::uint64_t version = other.version_;
      groups_.store(other.groups_ & ~spoilt, relaxed);
      team_visits_.store(other.team_visits_, relaxed);
      longest_.store(other.longest_, relaxed);
      bytes_.store(other.bytes_, relaxed);
      for (std::size_t i = 0; i < slots_; ++i) values_[i].store(values[i], relaxed);
      version_ = other.version_ == version ? version : version | 1U;
      if (version_ % 2 == 0 || nanoseconds_of(CLOCK_MONOTONIC) >= deadline) break;
    }
    // Afterwards, so that the copy above fits between two short visits. Later ones do no harm.
    checkpoints_->take(*reach(other.checkpoints_, 1));
  }

 private:
  static constexpr auto relaxed = std::memory_order_relaxed;
  static constexpr auto acquire = std::memory_order_acquire;
  static constexpr auto release = std::memory_order_release;

  [[gnu::noinline]] void add_checkpoint(std::uint64_t version) noexcept {
    last_before_checkpoint_ = 2 * (checkpoints_->add(version / 2 + 1, values_[time_metric]) - 1);
  }

  // Twice the visits, and odd while the totals change, so that a reader can tell a torn copy.
  std::atomic<std::uint64_t> version_{0};
  std::atomic<Groups> groups_;
  std::atomic<long long> team_visits_{0};
  std::atomic<long long> longest_{0};
  std::size_t slots_;
  std::atomic<long long>* values_;
  std::uint64_t last_before_checkpoint_ = 0;  // The version to which a visit adds the next one.
  std::atomic<long long> bytes_{no_bytes};
  Checkpoints* checkpoints_;
};

struct Node {
  Node(LogMemory& memory, std::string_view text, RegionKind of_kind, std::size_t slots,
       Groups groups)
      : key{key_of(text)},
        kind{of_kind},
        totals{memory, slots, groups},
        name{memory.copy_of(text)} {}

  // `parent` gives the region's path, and may be another thread's node. `enclosing` is what this
  // thread had open, whose counts contain this node's. The two, the name and the kind identify a
  // node.
  const Node* parent = nullptr;
  const Node* enclosing = nullptr;
  NameKey key;
  RegionKind kind;
  Node* successor = this;  // The node that was entered next at this depth, the last time.

  Totals totals;
  std::atomic<std::uint64_t> entered{0};
  // The clock at the last entry; 0 until it has been read. With it, a partial report counts an open
  // visit without stopping the visit's thread.
  std::atomic<long long> entered_at{0};
  std::atomic<std::uint64_t> left_out{0};  // Visits that have ended, and are not in the totals.
  std::atomic<unsigned> faults{0};

  std::string_view name;
  std::size_t depth = 0;
  std::size_t position = 0;  // In its tree's list, which `next` runs through in order of creation.
  std::atomic<Node*> next{nullptr};

  // Whether the node has been entered only in visits of `enclosing` that `end_region` has not
  // ended. If such an end is missing, the program did not mean the node to be inside.
  std::atomic<bool> unconfirmed{true};
  std::atomic<const Node*> team_leader{nullptr};  // For a team's member, the first thread's node.
  // Nanoseconds: the thread's CPU time in team visits, and its time in starting and ending those.
  std::atomic<long long> team_cpu{0};
  std::atomic<long long> team_upkeep{0};
  std::atomic<MpiRole> role{MpiRole::waits};  // If the region is an MPI call.

  // `counted` is the number of visits in an earlier copy of the totals.
  [[nodiscard]] long long open_visits(std::uint64_t counted) const noexcept {
    const std::uint64_t all = entered;
    return static_cast<long long>(all - counted - left_out);
  }

  // Only the node's own thread calls these.

  [[gnu::always_inline]] void count_entry() noexcept {
    publish_entry(0);
    entered.store(entered.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }

  [[gnu::always_inline]] void publish_entry(long long clock) noexcept {
    entered_at.store(clock, std::memory_order_relaxed);
  }

  void leave_out(Fault why) noexcept {
    faults |= why;
    ++left_out;
  }

  void forget_visits(Groups groups) noexcept {
    left_out += totals.visits();
    totals.clear(groups);
    team_cpu = team_upkeep = 0;
  }

  void add_child(Node& child) noexcept {
    child.next_unconfirmed_ = std::exchange(first_unconfirmed_, &child);
  }

  // `end_region` has ended a visit, so what was entered in that visit does belong inside.
  void confirm_children() noexcept {
    faults &= ~end_in_doubt;
    for (Node** link = &first_unconfirmed_; *link != nullptr;) {
      Node& child = **link;
      if (child.entered == child.entered_without_end_) {
        link = &child.next_unconfirmed_;
      } else {
        child.unconfirmed = false;
        *link = child.next_unconfirmed_;
      }
    }
  }

  // A visit's end will never come, so what was entered in that visit confirms nothing.
  void lose_end() noexcept {
    faults &= ~end_in_doubt;
    for (Node* child = first_unconfirmed_; child != nullptr; child = child->next_unconfirmed_) {
      child->entered_without_end_ = child->entered;
    }
  }

 private:
  Node* first_unconfirmed_ = nullptr;  // The list of this node's unconfirmed children.
  Node* next_unconfirmed_ = nullptr;
  std::uint64_t entered_without_end_ = 0;
};

}  // namespace papiary::detail
