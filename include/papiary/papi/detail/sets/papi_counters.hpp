#pragma once

// Counts through one of PAPI's sets.

#include <papi.h>

#include <cerrno>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "papiary/papi/detail/names/terms.hpp"
#include "papiary/papi/detail/runtime/perf_descriptors.hpp"
#include "papiary/papi/detail/sets/configure.hpp"
#include "papiary/papi/detail/sets/corrector.hpp"
#include "papiary/papi/detail/sets/counters.hpp"
#include "papiary/papi/detail/sets/kernel_counters.hpp"
#include "papiary/papi/detail/sets/turns.hpp"

namespace papiary::detail {

class PapiCounters final : public Counters {
 public:
  // The recipe and the number are the handle's, and follow its changes. PAPI's set is empty.
  PapiCounters(const Call& call, const Recipe& recipe, const SetNumber& number)
      : recipe_{recipe}, number_{number} {
    starts_from_zero_ = traits_of(recipe.component).reading == Reading::exact;
    exact_ = starts_from_zero_ && recipe.multiplex == Multiplex::off;
    configure(call, recipe, id());
  }

  int add(const Call& call, const Event& event) override {
    const EventRecord& record = record_of(event);
    require_readable(call, record);
    if (is_perf(recipe_.component)) note_natives(call, record);
    const int code = code_to_count(call, record);
    const auto add_code = [&] {
      errno = 0;
      return PAPI_add_event(id(), code);
    };
    int status = PAPI_OK;
    const bool makes_sets = recipe_.multiplex == Multiplex::software;
    opening([&] { status = makes_sets ? with_defaults_of(call, recipe_, add_code) : add_code(); });
    return status == PAPI_OK && recipe_.needs_papi() ? watch_cores(call, record) : status;
  }

  void arm_triggers(const Call& call) override {
    opening([&] {
      for (const auto& trigger : recipe_.triggers) trigger->arm(call, id());
    });
  }

  // PAPI_start opens a set again if the thread has touched another since. Opening reads tables that
  // a name look-up on another thread may be moving, so a trial start and stop opens the events
  // here, under the lock. A set that takes signals has just been built, and needs no trial.
  int prepare(const Call& call) override {
    first_round_.start(call, recipe_);
    if (recipe_.takes_signals()) return PAPI_OK;
    int status = PAPI_OK;
    opening([&] { status = PAPI_start(id()); });
    if (status != PAPI_OK) return status;
    return PAPI_stop(id(), nullptr) == PAPI_OK ? PAPI_OK : PAPI_ECLOST;
  }

  int launch() noexcept override {
    const int status = witness_ ? witness_->enable() : PAPI_OK;
    return status != PAPI_OK ? status : PAPI_start(id());
  }

  int start(const Call& call, long long* values) override {
    first_round_.start(call, recipe_);
    if (!starts_from_zero_) corrector_ = std::make_unique<Corrector>(call, number_, recipe_);
    int status = PAPI_OK;
    opening([&] { status = launch(); });
    if (status != PAPI_OK) corrector_.reset();
    return corrector_ && reads_its_zero() ? read(values) : status;
  }

  int read(long long* values) noexcept override {
    const NoCancellation whole;
    const int status = corrector_ ? corrector_->read(values) : PAPI_read(id(), values);
    return status != PAPI_OK ? status : check_reading();
  }

  int stop(long long* values) noexcept override {
    const NoCancellation whole;
    const int status = corrector_ ? corrector_->stop(values) : PAPI_stop(id(), values);
    corrector_.reset();
    if (witness_) witness_->disable();
    return status != PAPI_OK ? status : check_reading();
  }

  // PAPI_write reads a value for each counter of the component, whatever the set holds.
  int write(std::span<const long long> values) override {
    std::vector<long long> padded(values.begin(), values.end());
    padded.resize(padded.size() +
                  static_cast<std::size_t>(component_at(recipe_.component).num_cntrs));
    return PAPI_write(id(), padded.data());
  }

  void close() noexcept override {
    corrector_.reset();
    witness_.reset();
  }

 private:
  [[nodiscard]] int id() const noexcept { return number_.for_papi(); }

  [[nodiscard]] bool reads_its_zero() const noexcept {
    return traits_of(recipe_.component).reading != Reading::zeroed &&
           (recipe_.has(Kind::sum) || recipe_.has(Kind::unstated));
  }

  // For each call in which PAPI may open the counters.
  template <class Open>
  void opening(Open open) {
    descriptors_.close_at_exec(natives_.size(), open);
  }

  void note_natives(const Call& call, const EventRecord& record) {
    for (const Term& term : definition_of(call, record).terms) {
      std::erase(natives_, term.native);
      natives_.push_back(term.native);
    }
  }

  // PAPI does not tell when a thread runs on the other kind of a hybrid CPU's cores. A set that can
  // do without PAPI is counted directly there, and any other gets a direct witness.
  int watch_cores(const Call& call, const EventRecord& record) {
    if (witness_ || recipe_.component != cpu_component ||
        !counts_on_one_kind_of_core(record.name)) {
      return PAPI_OK;
    }
    exact_ = false;
    const perf_event_attr event = encoding_of(call, natives_.back()).value_or(perf_event_attr{});
    return witness_.emplace(Settings{}, KernelCounters::Schedule::pinned).add(cycles_beside(event));
  }

  int check_reading() noexcept {
    lacks_turn_ = first_round_.lasts();
    if (!witness_) return PAPI_OK;
    const int status = witness_->take_reading();
    missed_ += elsewhere_.until(witness_->now().front());
    return status;
  }

  const Recipe& recipe_;
  const SetNumber& number_;
  std::vector<std::string> natives_;  // Those of perf_event, which have a descriptor each.
  SetDescriptors descriptors_;
  std::unique_ptr<Corrector> corrector_;  // While it runs, unless it starts from zero.
  FirstRound first_round_;
  std::optional<KernelCounters> witness_;
  MissedTime elsewhere_;
};

}  // namespace papiary::detail
