#pragma once

// What a handle counts through: PAPI, or the kernel directly.

#include <papi.h>

#include <span>

#include "papiary/papi/detail/sets/recipe.hpp"

namespace papiary::detail {

// The functions return PAPI's statuses, and `values` has a place for each event. This class itself
// counts nothing, which is right for a set without events.
class Counters {
 public:
  Counters() = default;
  Counters(const Counters&) = delete;
  Counters& operator=(const Counters&) = delete;
  virtual ~Counters() = default;

  // After a failure the object is good only for being destroyed.
  virtual int add(const Call& /*call*/, const Event& /*event*/) { return PAPI_ENOEVNT; }

  // Comes after the last event of a recipe with triggers.
  virtual void arm_triggers(const Call& /*call*/) {}

  // The part of a start that needs the lock. `launch` is the rest.
  virtual int prepare(const Call& /*call*/) { return PAPI_OK; }
  virtual int launch() noexcept { return PAPI_OK; }

  // A whole start. If the counts do not begin at zero, `values` gets their first reading.
  virtual int start(const Call& call, long long* /*values*/) {
    const int status = prepare(call);
    return status != PAPI_OK ? status : launch();
  }

  virtual int read(long long* /*values*/) noexcept { return PAPI_OK; }
  virtual int stop(long long* /*values*/) noexcept { return PAPI_OK; }
  virtual int write(std::span<const long long> /*values*/) { return PAPI_ENOSUPP; }

  // With `Multiplex::kernel`, later readings are of what is counted after the last one.
  virtual void restart_estimates() noexcept {}

  // Lets go of all that PAPI does not own. Reads fail afterwards.
  virtual void close() noexcept {}

  // Whether a bare PAPI_start, PAPI_read or PAPI_stop is right.
  [[nodiscard]] bool exact() const noexcept { return exact_; }

  // Whether `prepare` and `launch` may stand for `start`, and a read needs no lock.
  [[nodiscard]] bool starts_from_zero() const noexcept { return starts_from_zero_; }

  // The nanoseconds of this run, up to the last reading, for which the PMU has missed the work.
  [[nodiscard]] long long missed() const noexcept { return missed_; }
  void forget_missed() noexcept { missed_ = 0; }

  // Whether, at the last reading, a multiplexed event was still waiting for its first turn.
  [[nodiscard]] bool lacks_turn() const noexcept { return lacks_turn_; }

 protected:
  bool exact_ = false;
  bool starts_from_zero_ = true;
  bool lacks_turn_ = false;
  long long missed_ = 0;
};

}  // namespace papiary::detail
