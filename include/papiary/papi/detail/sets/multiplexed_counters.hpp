#pragma once

// Direct counting in which the kernel gives the events turns. Each count is scaled up to the whole
// time.

#include <papi.h>
#include <unistd.h>

#include <cstddef>
#include <vector>

#include "papiary/papi/detail/sets/direct_counters.hpp"

namespace papiary::detail {

class MultiplexedCounters : public DirectCounters {
 public:
  static constexpr Schedule schedule = Schedule::in_turns;

  MultiplexedCounters(const Settings& settings, const SetNumber& life)
      : DirectCounters{settings, life, schedule} {}

  int read(long long* values) noexcept override {
    return read_with(values, [this](long long* counts) { return estimate(counts); });
  }

  void restart_estimates() noexcept override {
    for (std::size_t i = 0; i < zero_.size(); ++i) zero_[i].count = events_.now()[i].count;
  }

 protected:
  // An event cannot tell waiting for its turn from running on another CPU than its own, or on the
  // other kind of core. A witness that never waits can.
  int watch(const perf_event_attr& event) override {
    if (is_tied()) return open_witness(nothing(), Schedule::pinned);
    const bool on_one_kind = event.type != PERF_TYPE_SOFTWARE && is_hybrid_cpu();
    return on_one_kind ? open_witness(cycles_beside(event), Schedule::pinned) : PAPI_OK;
  }

 private:
  void make_room(std::size_t natives) override { last_turns_.resize(natives); }

  void take_zero() noexcept override {
    for (std::size_t i = 0; i < zero_.size(); ++i) zero_[i] = last_turns_[i] = reading_of(i);
    if (witness_) elsewhere_.start_at(witnessed());
  }

  // The kernel takes a tied event for enabled while its thread runs on other CPUs too.
  [[nodiscard]] KernelReading reading_of(std::size_t native) const noexcept {
    KernelReading reading = events_.now()[native];
    if (is_tied()) reading.enabled = witnessed().running;
    return reading;
  }

  int estimate(long long* counts) noexcept {
    if (witness_ && !is_tied()) missed_ += elsewhere_.until(witnessed());
    const long long longest_wait = 2 * longest_kernel_tick * std::ssize(zero_) * tasks_at_once_;
    lacks_turn_ = false;
    for (std::size_t i = 0; i < zero_.size(); ++i) {
      const KernelReading now = reading_of(i);
      const auto enabled = static_cast<double>(now.enabled - zero_[i].enabled);
      const auto running = static_cast<double>(now.running - zero_[i].running);
      const auto count = static_cast<double>(now.count - zero_[i].count);
      // A tied event's time is the witness's, whose run is the shorter.
      counts[i] = static_cast<long long>(
          enabled > running && running > 0 ? count * enabled / running : count);
      lacks_turn_ = lacks_turn_ || (running == 0 && enabled > 0);
      if (now.running != last_turns_[i].running) last_turns_[i] = now;
      if (now.enabled - last_turns_[i].enabled > longest_wait && missed_ == 0) return PAPI_ECLOST;
    }
    return PAPI_OK;
  }

  std::vector<KernelReading> last_turns_;  // The last readings at which `running` had advanced.
  const long long tasks_at_once_ = settings_.counts_children() ? sysconf(_SC_NPROCESSORS_CONF) : 1;
};

}  // namespace papiary::detail
