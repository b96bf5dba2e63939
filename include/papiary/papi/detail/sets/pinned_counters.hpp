#pragma once

// Direct counting in which every event has a counter all the time.

#include <papi.h>

#include "papiary/papi/detail/sets/direct_counters.hpp"

namespace papiary::detail {

class PinnedCounters : public DirectCounters {
 public:
  static constexpr Schedule schedule = Schedule::pinned;

  PinnedCounters(const Settings& settings, const SetNumber& life)
      : DirectCounters{settings, life, schedule} {}

  int read(long long* values) noexcept override {
    return read_with(values, [this](long long* counts) {
      const KernelReading* zero = zero_.data();
      for (const KernelReading& now : events_.now()) *counts++ = now.count - zero++->count;
      if (may_be_elsewhere_) missed_ += elsewhere_.until(events_.now().front());
      if (witness_) note_lost_children();
      return PAPI_OK;
    });
  }

 protected:
  // The kernel accepts a group that could fit. Only a run shows that others leave room for it.
  int watch(const perf_event_attr& event) override {
    if (event.type == PERF_TYPE_SOFTWARE || event.type == PERF_TYPE_TRACEPOINT) return PAPI_OK;
    has_hardware_ = true;
    events_.enable();
    events_.disable();
    if (const int status = events_.take_reading()) {
      return status == PAPI_ECLOST ? PAPI_ECNFLCT : status;
    }
    return settings_.counts_children() ? open_witness(cycles_beside(event), Schedule::in_turns)
                                       : PAPI_OK;
  }

 private:
  void take_zero() noexcept override {
    may_be_elsewhere_ = has_hardware_ && !is_tied();
    elsewhere_.start_at(zero_.front());
    if (witness_) witness_lead_ = witnessed().enabled - zero_.front().enabled;
  }

  // A read tells of a lost group only if it is the parent's. A child's just ceases to be enabled,
  // whereas the witness, which needs no counter to be enabled, goes on.
  void note_lost_children() noexcept {
    const long long lead = witnessed().enabled - events_.now().front().enabled;
    if (lead <= witness_lead_) return;
    missed_ += lead - witness_lead_;
    witness_lead_ = lead;
  }

  bool may_be_elsewhere_ = false;
  long long witness_lead_ = 0;  // The most by which the witness's time has exceeded the group's.
};

}  // namespace papiary::detail
