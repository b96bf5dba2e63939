#pragma once

// One thread's part of a profiler: its running sets, and its regions.

#include <atomic>
#include <cstddef>
#include <ctime>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/papi/event_set.hpp"
#include "papiary/profile/detail/recording/node.hpp"

namespace papiary::detail {

class ProfilerState;

inline constexpr std::size_t max_region_depth = 1024;

[[gnu::always_inline]] inline long long now_in_nanoseconds() noexcept {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000LL + now.tv_nsec;
}

// One of the values that a thread reads.
struct Slot {
  std::size_t metric;
  DataType type;
  bool instant;

  // Totals of these are kept as the bits of a double.
  [[nodiscard]] bool real() const noexcept { return instant || type != DataType::signed_integer; }
};

class ThreadLog {
 public:
  explicit ThreadLog(ProfilerState& owner) : profiler{owner} { forget_regions(); }
  ThreadLog(const ThreadLog&) = delete;
  ThreadLog& operator=(const ThreadLog&) = delete;

  // Takes a running set, before the first region.
  void adopt(EventSet set, std::span<const Slot> added) {
    slots.insert(slots.end(), added.begin(), added.end());
    exit_values_.resize(width_ = slots.size());
    sets_.push_back(std::move(set));
    bool plain = sets_.size() == 1;
    for (const Slot& slot : slots) plain = plain && !slot.real();
    gate_ = plain ? SetAccess::handle(sets_.front()).get() : &no_gate_;
  }

  // The totals stay, and so do the handles that nodes point to.
  void close_counters(const Lock& held) noexcept {
    for (EventSet& set : sets_) SetAccess::handle(set)->close(held);
    ended = true;
  }

  void forget_regions() {
    nodes_.clear();
    table_ = {};
    current_ = root = &nodes_.emplace_back();
    root->visit = Visit::open;
  }

  // All of entering a region but the read, which comes last so that none of this is counted.
  [[gnu::always_inline]] Node* open(const Node* parent, std::string_view name) noexcept {
    Node* const below = innermost();
    if (parent == nullptr) parent = below;
    Node* node = table_.find(parent, below, name);
    if (node == nullptr) node = create(*parent, *below, name);
    if (node == nullptr) return nullptr;
    node->visit.store(Visit::open, std::memory_order_relaxed);
    current_ = node;
    node->entered_at = now_in_nanoseconds();
    return node;
  }

  // The read at entry, where the gate is of no use.
  [[gnu::noinline]] bool read(long long* values) const noexcept {
    for (const EventSet& set : sets_) {
      std::error_code error;
      set.read({values, set.size()}, error);
      if (error) return false;
      values += set.size();
    }
    return true;
  }

  [[nodiscard]] long long* exit_values() noexcept { return exit_values_.data(); }

  // What follows a read through the gate: one set of integers.
  [[gnu::noinline]] static void close_plain(Node& node, int status) noexcept {
    const long long now = now_in_nanoseconds();
    ThreadLog& log = *node.log;
    if (!log.may_count(node, status == PAPI_OK)) return;
    const long long* const exit = log.exit_values_.data();
    const long long* const entry = node.entry.get();
    log.count(node, now,
              [&](std::size_t i, long long total) { return total + exit[i] - entry[i]; });
  }

  // Leaving a region in every other case.
  [[gnu::noinline]] static void close_general(Node& node) noexcept {
    ThreadLog& log = *node.log;
    if (log.thread != thread_id()) return spoil(node, other_thread);
    const bool read = log.read(log.exit_values());
    const long long now = now_in_nanoseconds();
    if (!log.may_count(node, read)) return;
    log.count(node, now, [&](std::size_t i, long long total) {
      const Slot& slot = log.slots[i];
      const long long entry = node.entry[i];
      const long long exit = log.exit_values_[i];
      if (!slot.real()) return total + exit - entry;
      const double value = slot.instant
                               ? (to_double(entry, slot.type) + to_double(exit, slot.type)) / 2
                               : to_double(raw_sum(exit, -1, entry, slot.type), slot.type);
      return std::bit_cast<long long>(std::bit_cast<double>(total) + value);
    });
  }

  ProfilerState& profiler;
  const pid_t thread = thread_id();
  const pid_t process = getpid();
  Node* root = nullptr;
  std::vector<Slot> slots;
  std::vector<std::string> problems;
  std::atomic<bool> out_of_memory{false};
  bool ended = false;  // Guarded by the lock.

 private:
  // Skips the regions that ended out of order or on another thread.
  [[gnu::always_inline]] Node* innermost() const noexcept {
    Node* node = current_;
    while (node->visit.load(std::memory_order_acquire) == Visit::none) [[unlikely]] {
      node = node->below;
    }
    return node;
  }

  [[gnu::cold, gnu::noinline]] static void spoil(Node& node, Fault fault) noexcept {
    node.faults.fetch_or(fault, std::memory_order_relaxed);
    node.visit.store(Visit::none, std::memory_order_release);
  }

  [[gnu::always_inline]] bool may_count(Node& node, bool read) const noexcept {
    const bool in_order = current_ == &node || innermost() == &node;
    if (in_order && read && node.visit.load(std::memory_order_relaxed) == Visit::open) [[likely]] {
      return true;
    }
    spoil(node, in_order ? failed_read : out_of_order);
    return false;
  }

  template <class Update>
  [[gnu::always_inline]] void count(Node& node, long long now, Update updated) noexcept {
    constexpr auto relaxed = std::memory_order_relaxed;
    constexpr auto release = std::memory_order_release;
    const std::uint64_t version = node.version.load(relaxed);
    std::atomic<long long>* const totals = node.totals.get();
    const std::size_t size = width_;
    node.version.store(version + 1, relaxed);
    node.nanoseconds.store(node.nanoseconds.load(relaxed) + now - node.entered_at, release);
    for (std::size_t i = 0; i < size; ++i) {
      totals[i].store(updated(i, totals[i].load(relaxed)), release);
    }
    node.version.store(version + 2, release);
    node.visit.store(Visit::none, relaxed);
    current_ = node.below;
  }

  [[gnu::cold, gnu::noinline]] Node* create(const Node& parent, Node& below,
                                            std::string_view name) noexcept {
    const std::size_t depth = std::max(parent.depth, below.depth) + 1;
    if (depth > max_region_depth) {
      below.faults.fetch_or(too_deep, std::memory_order_relaxed);
      return nullptr;
    }
    Node& last = nodes_.back();
    try {
      Node& node = nodes_.emplace_back();
      node.parent = &parent;
      node.below = &below;
      node.key = key_of(name);
      node.gate = gate_;
      node.log = this;
      node.entry = std::make_unique<long long[]>(slots.size());
      node.totals = std::make_unique<std::atomic<long long>[]>(slots.size());
      node.name = name;
      node.depth = depth;
      node.position = last.position + 1;
      table_.insert(node);
      last.next.store(&node, std::memory_order_release);
      return &node;
    } catch (const std::bad_alloc&) {
      if (&nodes_.back() != &last) nodes_.pop_back();
      out_of_memory = true;
      return nullptr;
    }
  }

  Node* current_ = nullptr;
  NodeTable table_;
  std::size_t width_ = 0;
  std::vector<long long> exit_values_;
  std::deque<Node> nodes_;
  std::vector<EventSet> sets_;
  Gate no_gate_;
  const Gate* gate_ = &no_gate_;
};

}  // namespace papiary::detail
