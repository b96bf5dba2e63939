#pragma once

// Counts the CPU's events without PAPI, where PAPI would refuse them or count them wrongly.

#include <papi.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "papiary/papi/detail/runtime/set_number.hpp"
#include "papiary/papi/detail/sets/counters.hpp"
#include "papiary/papi/detail/sets/kernel_counters.hpp"

namespace papiary::detail {

// What a native event's count adds to the value of an event.
struct Summand {
  std::size_t event;
  std::size_t native;
  double weight;
};

struct DirectLayout {
  long long cpu = Settings::none;
  bool has_hardware = false;
  std::vector<Summand> summands{};
  std::vector<int> natives{};  // Descriptors, as is the next.
  std::optional<int> witness{};
};

// Nothing is ever reset: a value is the difference of two readings. `PinnedCounters` and
// `MultiplexedCounters` say how readings become counts. Each may open a witness: one more event,
// whose times show work that the others have missed without a sign. Nothing here calls PAPI.
class DirectCounters : public Counters {
 public:
  // Where another process could read the same counts.
  [[nodiscard]] DirectLayout layout() const {
    DirectLayout layout{events_.cpu(), has_hardware_, summands_, events_.descriptors()};
    if (witness_) layout.witness = witness_->descriptors().front();
    return layout;
  }

  // Reads from now on what another object has opened and started, on a task and its children. The
  // descriptors stay that object's.
  int borrow(const DirectLayout& layout) {
    events_.tie_to(layout.cpu);
    events_.borrow(layout.natives);
    if (layout.witness) {
      witness_ = std::make_unique<KernelCounters>(settings_, Schedule::in_turns);
      witness_->borrow({*layout.witness});
    }
    has_hardware_ = layout.has_hardware;
    for (const Summand& summand : layout.summands) add_summand(summand);
    return read_zero();
  }

  // The nanoseconds for which the tasks had run at the last reading.
  [[nodiscard]] long long time_enabled() const noexcept { return events_.now().front().enabled; }

  // Enabling the counters comes last, so that little else is counted. The witness's run lies inside
  // that of the events.
  int launch() noexcept final {
    if (const int status = read_zero()) return status;
    const int status = events_.enable();
    return status == PAPI_OK && witness_ ? witness_->enable() : status;
  }

  int stop(long long* values) noexcept final {
    if (witness_) witness_->disable();
    const int status = events_.disable();
    return status != PAPI_OK ? status : read(values);
  }

  void close() noexcept final {
    events_.close();
    witness_.reset();
    outlives_papi_ = false;
  }

 protected:
  using Schedule = KernelCounters::Schedule;

  DirectCounters(const Settings& settings, const SetNumber& life, Schedule schedule)
      : settings_{settings}, events_{settings, schedule}, life_{life} {}

  // Summands come in the order of the events.
  void add_summand(const Summand& summand) {
    derives_ = derives_ || summand.event != summands_.size() || summand.native != summand.event ||
               summand.weight != 1;
    summands_.push_back(summand);
    counts_.resize(events_.now().size());
    zero_.resize(events_.now().size());
    make_room(events_.now().size());
  }

  // So that a start allocates nothing.
  virtual void make_room(std::size_t /*natives*/) {}

  // These two follow the opening of each native event, and the first reading of each run.
  virtual int watch(const perf_event_attr& event) = 0;
  virtual void take_zero() noexcept = 0;

  // The whole of a read. `count` turns the readings into a value for each native event.
  template <class Count>
  int read_with(long long* values, Count count) noexcept {
    if (!life_.is_valid() && !outlives_papi_) return PAPI_ENOEVST;
    if (const int status = witness_ ? witness_->take_reading() : PAPI_OK) return status;
    if (const int status = events_.take_reading()) return status;
    const int status = count(derives_ ? counts_.data() : values);
    if (derives_) derive(values);
    return status;
  }

  int open_witness(const perf_event_attr& event, Schedule schedule) {
    if (witness_) return PAPI_OK;
    witness_ = std::make_unique<KernelCounters>(settings_, schedule);
    witness_->tie_to(events_.cpu());
    return witness_->add(event);
  }

  [[nodiscard]] const KernelReading& witnessed() const noexcept { return witness_->now().front(); }

  // A set that is tied to a CPU is meant to miss the others.
  [[nodiscard]] bool is_tied() const noexcept { return events_.cpu() != Settings::none; }

  static perf_event_attr nothing() noexcept {
    return kernel_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
  }

  const Settings settings_;
  KernelCounters events_;
  std::unique_ptr<KernelCounters> witness_;
  std::vector<KernelReading> zero_;  // For each native event.
  MissedTime elsewhere_;
  bool has_hardware_ = false;

 private:
  int read_zero() noexcept {
    if (const int status = events_.take_reading()) return status;
    if (const int status = witness_ ? witness_->take_reading() : PAPI_OK) return status;
    zero_ = events_.now();
    take_zero();
    return PAPI_OK;
  }

  [[gnu::noinline]] void derive(long long* values) const noexcept {
    auto summand = summands_.begin();
    for (std::size_t event = 0; summand != summands_.end(); ++event) {
      double sum = 0;
      for (; summand != summands_.end() && summand->event == event; ++summand) {
        sum += summand->weight * static_cast<double>(counts_[summand->native]);
      }
      values[event] = static_cast<long long>(sum);
    }
  }

  const SetNumber& life_;
  bool outlives_papi_ = settings_.bypasses_papi;
  std::vector<long long> counts_;  // For each native event.
  std::vector<Summand> summands_;
  bool derives_ = false;  // Whether the events are other than their natives, one for one.
};

}  // namespace papiary::detail
