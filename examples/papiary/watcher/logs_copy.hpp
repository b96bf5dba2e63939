#pragma once

// The program may have written anything to a recorder's memory. So the watcher makes a checked copy
// of the logs, and reports from that.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <unordered_map>
#include <vector>

#include "watcher/recording.hpp"

namespace command {

class LogsCopy {
 public:
  struct Log {
    Node* root;  // Null if a reset has left nothing.
    OmpNumber omp_number;
    bool out_of_memory;
    bool is_own_thread;  // The one that has started MPI, or else the first.
    std::vector<long long> skipped;
    OpenVisits open{};
  };

  // Throws if the memory makes no sense. `spoilt` are groups whose values are not to be trusted.
  // `is_written` says that the program may still be writing to the memory.
  LogsCopy(const Recording& from, const Plan& plan, Groups spoilt, bool is_written,
           const Settle& settled = {})
      : deadline_{is_written ? now() + second : 0}, bytes_left_{from.size()} {
    const LogRecord* const of_mpi = from.header().log_of_mpi;
    const LogRecord* const own = of_mpi != nullptr ? of_mpi : from.ready.first_log;
    for (const LogRecord* address = from.ready.first_log; address != nullptr;) {
      const LogRecord& record = *from.reach(address);
      const long long* const skipped = from.reach(record.skipped, plan.slots.size());
      Log& log = logs.emplace_back(Log{nullptr,
                                       record.omp_number,
                                       record.out_of_memory,
                                       address == own,
                                       {skipped, skipped + plan.slots.size()}});
      copy_nodes(from, record.root, plan, spoilt);
      for (const auto& [node, tally] : settled.visits)
        add_open_visit(log, node, tally, record.root);
      if (!record.is_forgotten) log.root = copies_.at(record.root).node;
      address = record.next;
    }
    Recording::require(std::ranges::any_of(logs, &Log::is_own_thread));
    for (const auto& [address, copy] : copies_) link(*from.reach(address), *copy.node);
    copies_ = {};
  }

  // The recorder has no visit for the whole run. So this puts the own thread's top nodes inside the
  // watcher's node for it.
  void put_inside(const Node& whole_run) {
    for (const Log& log : logs) {
      for (Node* node = log.root; log.is_own_thread && node != nullptr; node = node->next) {
        if (node->enclosing == log.root) node->enclosing = &whole_run;
      }
    }
  }

  std::vector<Log> logs;

 private:
  struct Copy {
    Node* node;
    const Node* root;  // Of its log, at the recorder's address.
  };

  void copy_nodes(const Recording& from, const Node* root, const Plan& plan, Groups spoilt) {
    Recording::require(root != nullptr);
    Node* last = nullptr;
    for (const Node* address = root; address != nullptr;) {
      const Node& original = *from.reach(address);
      Node& node = copy_of(from, original, plan, spoilt);
      Recording::require(copies_.emplace(address, Copy{&node, root}).second &&
                         (node.depth == 0) == (last == nullptr));
      if (last != nullptr) {
        node.position = last->position + 1;
        last->next = &node;
        const auto enclosing = copies_.find(original.enclosing);
        Recording::require(enclosing != copies_.end() && enclosing->second.root == root);
        node.enclosing = enclosing->second.node;
      }
      last = &node;
      address = original.next;
    }
  }

  Node& copy_of(const Recording& from, const Node& original, const Plan& plan, Groups spoilt) {
    using papiary::RegionKind;
    const std::string_view typed = original.name;
    const std::string_view name{from.reach(typed.data(), typed.size()), typed.size()};
    const RegionKind kind = original.kind;
    Recording::require(name.size() <= bytes_left_ && key_of(name) == original.key &&
                       (kind == RegionKind::work || kind == RegionKind::mpi_call ||
                        kind == RegionKind::mpi_start));
    bytes_left_ -= name.size();
    Node& node = memory_.make<Node>(memory_, name, kind, plan.slots.size(), Groups{});
    // The totals come first, so that a visit which ends meanwhile does not count twice.
    node.totals.take(
        original.totals, spoilt, deadline_,
        [&](const auto* address, std::size_t count) { return from.reach(address, count); });
    node.left_out = original.left_out.load();
    node.entered = original.entered.load();
    node.entered_at = original.entered_at.load();
    node.faults = original.faults.load();
    node.depth = original.depth;
    node.unconfirmed = original.unconfirmed.load();
    node.team_cpu = original.team_cpu.load();
    node.team_upkeep = original.team_upkeep.load();
    node.role = original.role.load();
    if (node.depth == 0) node.faults &= too_deep;
    require_possible(node, plan, now() - from.began);
    return node;
  }

  void require_possible(const Node& node, const Plan& plan, Nanoseconds age) {
    node.totals.copy_to(tally_, plan, 0);
    const auto fits = [&](double time) {
      return std::abs(time) <= static_cast<double>(age + second);
    };
    Recording::require(why_invalid(tally_.by_visit, papiary::SeriesOver::visits).empty() &&
                       node.totals.visits() <= node.entered && node.depth <= max_region_depth &&
                       fits(tally_.values[time_metric]) && fits(tally_.longest));
  }

  void add_open_visit(Log& log, const Node* address, const Tally& tally, const Node* root) const {
    const auto copy = copies_.find(address);
    if (copy != copies_.end() && copy->second.root == root)
      log.open.emplace_back(copy->second.node, tally);
  }

  // A parent may be another thread's node. The depths rule out a loop.
  void link(const Node& original, Node& node) const {
    if (node.depth == 0) return;
    const auto parent = copies_.find(original.parent);
    Recording::require(parent != copies_.end() && parent->second.node->depth < node.depth &&
                       node.enclosing->depth < node.depth);
    node.parent = parent->second.node;
    if (const auto leader = copies_.find(original.team_leader); leader != copies_.end())
      node.team_leader = leader->second.node;
  }

  Nanoseconds deadline_;
  std::size_t bytes_left_;
  LogMemory memory_;
  std::unordered_map<const Node*, Copy> copies_;  // By the recorder's address, while it copies.
  Tally tally_;
};

}  // namespace command
