#pragma once

// Reads the CPU's events that the watcher has opened. The watcher and the recorders all read
// through the same descriptors, so an event takes one counter, and a recorder needs no PAPI.

#include <atomic>
#include <memory>
#include <papiary/papi/detail/sets/multiplexed_counters.hpp>
#include <papiary/papi/detail/sets/pinned_counters.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "link/requests.hpp"

namespace command {

// `status` is that of a `BorrowedCounters` which has failed.
inline std::string why_not_read(int status) {
  if (status == PAPI_ESYS) return "the program has closed the counters' file descriptors";
  if (is_hybrid_cpu()) return concat({"each", one_kind_of_core});
  return "the kernel has given the counters to another tool for a part of the run";
}

class BorrowedCounters final : public GroupCounters {
 public:
  // The first failure stays in `status`, and nothing is read after it.
  BorrowedCounters(CpuEvents events, std::atomic<int>& status)
      : events_{std::move(events)}, status_{status}, sums_(events_.size) {}

  [[nodiscard]] std::unique_ptr<GroupCounters> twin() const override {
    return std::make_unique<BorrowedCounters>(events_, status_);
  }

  void start() override {
    static constexpr SetNumber none;
    Settings settings;
    settings.inherit = settings.bypasses_papi = true;
    if (events_.multiplexed) {
      counters_ = std::make_unique<MultiplexedCounters>(settings, none);
    } else {
      counters_ = std::make_unique<PinnedCounters>(settings, none);
    }
    if (status_ == PAPI_OK) status_ = counters_->borrow(events_.layout);
  }

  // Unused, since a group that `may_miss_work` is never read plainly.
  int read_plainly(long long* /*values*/) const override { return PAPI_ENOSUPP; }

  // A failure is returned as missed work, so that visits keep their calls and time.
  Reading read(std::span<long long> values) noexcept override {
    if (status_ != PAPI_OK) return Reading::missed_work;
    const int error = errno;
    const int status = counters_->read(values.data());
    errno = error;
    if (status != PAPI_OK || counters_->missed() != 0) {
      status_ = status != PAPI_OK ? status : PAPI_ECLOST;
      return Reading::missed_work;
    }
    if (!events_.multiplexed) return Reading::whole;
    // Each piece is scaled on its own, so that a difference does not depend on what came before.
    for (std::size_t i = 0; i < sums_.size(); ++i) values[i] = sums_[i] += values[i];
    counters_->restart_estimates();
    return Reading::whole;
  }

  [[nodiscard]] long long cpu_time() const noexcept override {
    return status_ == PAPI_OK ? counters_->time_enabled() : 0;
  }

  [[nodiscard]] std::string failure() override { return why_not_read(status_); }
  [[nodiscard]] bool can_restart() const noexcept override { return false; }
  void abandon() noexcept override {}

 private:
  CpuEvents events_;
  std::atomic<int>& status_;
  std::vector<long long> sums_;
  std::unique_ptr<DirectCounters> counters_;
};

}  // namespace command
