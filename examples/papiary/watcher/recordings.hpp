#pragma once

// The recordings of one process: one for each program that it has run.

#include <algorithm>
#include <functional>
#include <list>
#include <optional>
#include <utility>
#include <vector>

#include "link/borrowed_counters.hpp"
#include "watcher/logs_copy.hpp"

namespace command {

// What a process's recordings held at one moment.
struct Copies {
  struct Copy {
    LogsCopy logs;
    std::optional<Nanoseconds> until;  // When its program has ended.
  };

  std::vector<Copy> all;
  std::vector<papiary::Problem> problems;

  // Calls `use(node)` for each node but the logs' roots.
  template <class Use>
  void for_each_node(Use use) const {
    for (const Copy& copy : all) {
      for (const LogsCopy::Log& log : copy.logs.logs) {
        for (const Node* node = log.root; node != nullptr; node = node->next) {
          if (node != log.root) use(*node);
        }
      }
    }
  }

  // It is true also if some regions could not be read.
  [[nodiscard]] bool have_regions() const {
    bool found = !problems.empty();
    for_each_node([&](const Node& /*node*/) { found = true; });
    return found;
  }

  // For each slot, the overhead that the process's own thread has subtracted.
  [[nodiscard]] std::vector<long long> skipped(const Plan& plan) const {
    std::vector<long long> sums(plan.slots.size());
    for (const Copy& copy : all) {
      const auto own = std::ranges::find_if(copy.logs.logs, &LogsCopy::Log::is_own_thread);
      std::ranges::transform(sums, own->skipped, sums.begin(), std::plus{});
    }
    return sums;
  }
};

class Recordings {
 public:
  // How a copy is to be made.
  struct Terms {
    std::optional<Nanoseconds> ended;  // When the process has ended, if it has.
    bool has_own_events = true;
    bool is_rank = false;
  };

  [[nodiscard]] bool empty() const noexcept { return recordings_.empty(); }

  // Null unless the last program has recorded.
  [[nodiscard]] const Recording* last() const noexcept {
    return !empty() && recordings_.back().has_logs() ? &recordings_.back() : nullptr;
  }

  Recording& add() { return recordings_.emplace_back(); }

  void take(Ready ready) {
    if (empty()) return;
    recordings_.back().ready = std::move(ready);
    recordings_.back().is_ready = true;
  }

  void keep_last(std::size_t count) noexcept {
    while (recordings_.size() > count) recordings_.pop_front();
  }

  [[nodiscard]] Copies copy(const Plan& plan, const Terms& terms, const Settle& open) const {
    Copies copies;
    const auto lack = [&](papiary::ProblemKind kind, std::string_view what, std::string_view why) {
      copies.problems.push_back(own_problem(kind, concat({what, " missing, because ", why})));
    };
    const auto lack_regions = [&](std::string_view what, std::string_view why) {
      lack(papiary::ProblemKind::regions, what, why);
      if (terms.is_rank) lack(papiary::ProblemKind::mpi_time, "the time in MPI is", why);
    };
    for (auto recording = recordings_.begin(); recording != recordings_.end(); ++recording) {
      if (recording->is_ready && !recording->has_logs())
        lack_regions("any regions are", "the recorder got no memory. See `ulimit -f`, -n and -v");
      if (!recording->has_logs()) continue;
      const auto later = std::next(recording);
      const std::optional<Nanoseconds> until =
          later != recordings_.end() ? later->began : terms.ended;
      const int status = recording->header().failed_read;
      const Groups spoilt = status != PAPI_OK || !terms.has_own_events ? ~clock_group : 0;
      try {
        copies.all.push_back({copy_of(*recording, plan, spoilt, !until,
                                      later == recordings_.end() ? open : Settle{}),
                              until});
      } catch (const std::out_of_range& damage) {
        lack_regions("the regions are", damage.what());
        continue;
      }
      if (status != PAPI_OK)
        lack(papiary::ProblemKind::events, "the regions' events are", why_not_read(status));
      if (recording->has(SharedHeader::is_full))
        lack_regions("some regions are", "there are too many for the recorder's memory");
      if (recording->has(SharedHeader::has_lost_request))
        lack(papiary::ProblemKind::other, "a label or a reset may be",
             "the watcher was not reached");
    }
    return copies;
  }

 private:
  // While threads make new regions, a copy may have a node and lack its parent. So it is tried
  // again if the program still writes to the memory.
  static LogsCopy copy_of(const Recording& recording, const Plan& plan, Groups spoilt,
                          bool is_written, const Settle& open) {
    for (int tries_left = is_written ? 5 : 0;; --tries_left) {
      try {
        return LogsCopy{recording, plan, spoilt, is_written, open};
      } catch (const std::out_of_range&) {
        if (tries_left == 0) throw;
      }
    }
  }

  std::list<Recording> recordings_;
};

}  // namespace command
