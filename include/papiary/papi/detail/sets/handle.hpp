#pragma once

// One of PAPI's sets, built from a recipe. PAPI accepts many changes to a live set and then counts
// wrongly, so every change builds a new one, and the old one stays if that fails.
//
// A direct handle's set in PAPI stays empty, and only ties the handle to PAPI's life, so that it
// ends as any other does.

#include <papi.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "papiary/papi/detail/runtime/own_sets.hpp"
#include "papiary/papi/detail/sets/direct_opener.hpp"
#include "papiary/papi/detail/sets/forced_stop.hpp"
#include "papiary/papi/detail/sets/multiplexed_counters.hpp"
#include "papiary/papi/detail/sets/papi_counters.hpp"
#include "papiary/papi/detail/sets/pinned_counters.hpp"

namespace papiary::detail {

// Only the thread that built a handle starts and reads it. A failed add, start or stop leaves it
// `spent`, or `stuck` if PAPI's set still runs. A `spent` one is built again before its next use. A
// second stop, or forced_stop.hpp, ends the run of a `stuck` one. It is `closed` once its thread
// has ended, PAPI has been shut down, or PAPI has given its number to another set.
class Handle final : public OwnSet {
 public:
  enum class State {
    closed,   // PAPI has no set for the handle.
    stopped,  // Ready to start.
    running,
    stuck,  // PAPI_stop has failed, and PAPI's set still runs.
    spent,  // PAPI's set is stopped, and would not count right again.
  };

  // A handle that counts nothing, and needs no PAPI. Once this has run, an exception from the other
  // constructor calls the destructor.
  explicit Handle(const Lock& held) : serial_{next_serial(held)} {}

  Handle(const Call& call, const Recipe& recipe) : Handle{call} {
    recipe_ = recipe;
    recipe_.events.clear();
    recipe_.forget_cancelled_triggers();
    require_compatible(call, recipe_);
    if (recipe.component == any_component) return;
    holds_thread_ = recipe.holds_thread();
    is_direct_ = recipe.counts_directly();
    create(call);
    counters_ = make_counters(call);
    // After an overflow, some kernels do not resume an event that is not its group's leader.
    if (!recipe_.triggers.empty()) add(call, recipe_.triggers[0]->event);
    for (const Event& event : recipe.events) {
      if (!recipe_.has(event)) add(call, event);
    }
    if (!recipe_.triggers.empty()) counters_->arm_triggers(call);
  }

  ~Handle() override { close(Lock{}); }

  // The recipe's events are in PAPI's order.
  [[nodiscard]] const Recipe& recipe() const noexcept { return recipe_; }
  [[nodiscard]] const SetNumber& number() const noexcept { return number_; }
  [[nodiscard]] int id() const noexcept { return number_.for_papi(); }
  [[nodiscard]] State state() const noexcept { return state_; }
  [[nodiscard]] const Counters& counters() const noexcept { return *counters_; }
  [[nodiscard]] bool is_direct() const noexcept { return is_direct_; }
  [[nodiscard]] bool holds_thread() const noexcept { return holds_thread_; }

  // PAPI's number, for an application that may use it at any time.
  [[nodiscard]] int lend(const Lock& /*held*/) noexcept {
    lent_ = true;
    return id();
  }

  // PAPI frees the sets of a thread by the thread's id, which an earlier thread may have had too.
  [[nodiscard]] bool needs_this_thread() const noexcept override {
    return recipe_.attach == thread_id() || (was_made_here() ? lent_ : made_by_ == thread_id());
  }

  // The last reading.
  [[nodiscard]] long long* values() noexcept { return values_.data(); }

  [[nodiscard]] bool is_stopped_here() const noexcept {
    return was_made_here() && state_ == State::stopped && number_.is_valid();
  }

  // The application may have unregistered the thread, which frees its sets.
  [[nodiscard]] bool can_start(const Call& /*call*/) const noexcept {
    int ignored = 0;
    return is_stopped_here() && !recipe_.needs_fresh_handle() &&
           PAPI_state(id(), &ignored) == PAPI_OK;
  }

  // Appending is the one change that PAPI gets right, and a rebuild for each would be quadratic.
  void add(const Call& call, const Event& event) {
    // PAPI's array for its own multiplexing has 32 places, and no check.
    const bool software = recipe_.multiplex == Multiplex::software;
    const int most = software ? 32 : component_at(recipe_.component).num_mpx_cntrs;
    if (std::ssize(values_) == most) fail_full(call, event);
    state_ = State::spent;  // A failed add opens the other events again, which can fail as well.
    errno = 0;
    if (const int status = counters_->add(call, event)) fail_to_add(call, event, status);
    recipe_.events.push_back(event);
    values_.push_back(0);
    state_ = State::stopped;
  }

  // Whether PAPI still has the events open for this thread, so that a start needs no lock.
  [[nodiscard]] bool is_open_here() const noexcept {
    return this_thread().open_handle == serial_ && is_stopped_here();
  }

  // Readies a handle that starts from zero for `launch`. Returns PAPI's status.
  int open_here(const Call& call) {
    if (const int status = counters_->prepare(call)) return give_up_start(call, status);
    if (!recipe_.needs_fresh_handle()) this_thread().open_handle = serial_;
    return PAPI_OK;
  }

  // For a caller that launches the handle or calls PAPI_stop itself, to keep all else out of the
  // count. `note_start` comes before `launch`.
  int launch() noexcept { return counters_->launch(); }
  void note_start() noexcept {
    forget_last_run();
    state_ = State::running;
  }
  int note_stop(int status) noexcept {
    if (state_ == State::closed) return status;
    int flags = 0;
    const bool runs =
        status != PAPI_OK && PAPI_state(id(), &flags) == PAPI_OK && (flags & PAPI_RUNNING) != 0;
    const bool unharmed = status == PAPI_OK || status == PAPI_EISRUN;
    state_ = runs ? State::stuck : unharmed ? State::stopped : State::spent;
    return status;
  }

  // These three return PAPI's status. After each, `values()` has a reading of that moment.

  int start(const Call& call) {
    this_thread().open_handle = 0;
    forget_last_run();
    if (const int status = counters_->start(call, values())) return give_up_start(call, status);
    state_ = State::running;
    return PAPI_OK;
  }

  int read() noexcept { return counters_->read(values()); }
  int stop() noexcept { return note_stop(counters_->stop(values())); }

  void restart_estimates() noexcept { counters_->restart_estimates(); }

  // `values` has one for each of `events`, which are the handle's in any order. A read follows.
  void write(const Call& call, const std::vector<Event>& events,
             std::span<const long long> values) {
    std::vector<long long> ordered(values.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      ordered[recipe_.position(events[i])] = values[i];
    const int status = counters_->write(ordered);
    if (status == PAPI_ENOSUPP || status == PAPI_ECMP) {
      call.fail(PapiErrc::not_supported, {"the component ", component_at(recipe_.component).name,
                                          " cannot write its counters"});
    }
    call.check(status, "PAPI_write");
    call.check(read(), "PAPI_read");
  }

  // Ends whatever run PAPI still has. The handle stays `stuck` if even force fails.
  void halt(const Lock& held) noexcept {
    if (state_ == State::running || state_ == State::stuck) stop();
    const bool can_force = state_ == State::stuck && recipe_.component == cpu_component;
    if (can_force && force_stop(held, id(), values())) state_ = State::spent;
  }

  // A forked child shares its parent's descriptors: stopping them would freeze the parent's counts.
  void close(const Lock& held) noexcept override {
    if (state_ != State::closed && process_ == getpid() && !papi_has_ended()) {
      halt(held);
      PAPI_cleanup_eventset(id());
      int doomed = id();
      PAPI_destroy_eventset(&doomed);
      this_thread().open_handle = 0;
    }
    disown();
  }

 private:
  void create(const Call& call) {
    int id = PAPI_NULL;
    call.check(PAPI_create_eventset(&id), "PAPI_create_eventset");
    if (id == 0) {  // The application has freed set 0; see reserve_handles.
      id = PAPI_NULL;
      call.check(PAPI_create_eventset(&id), "PAPI_create_eventset");
    }
    if (id >= max_handles - 1) {
      PAPI_destroy_eventset(&id);
      call.fail(PapiErrc::no_memory, {"a process can have ", max_handles - 3, " sets at a time"});
    }
    // PAPI gives numbers anew in a forked child, and when the application unregisters a thread.
    OwnSet*& entry = own_sets()[static_cast<std::size_t>(id)];
    if (entry != nullptr) static_cast<Handle*>(entry)->disown();
    entry = this;
    entry_ = &entry;
    number_ = {id, *process().mark};
    state_ = State::stopped;
  }

  [[nodiscard]] std::unique_ptr<Counters> make_counters(const Call& call) const {
    using Made = std::unique_ptr<Counters>;
    if (!is_direct_) return Made{new PapiCounters{call, recipe_, number_}};
    if (recipe_.multiplex == Multiplex::off)
      return Made{new DirectOpener<PinnedCounters>{call, recipe_, number_}};
    return Made{new DirectOpener<MultiplexedCounters>{call, recipe_, number_}};
  }

  void forget_last_run() noexcept {
    counters_->forget_missed();
    for (long long& value : values_) value = 0;
  }

  int give_up_start(const Lock& held, int status) noexcept {
    note_stop(status);
    halt(held);
    return status;
  }

  // Forgets PAPI's set, which papiary must not touch any more.
  void disown() noexcept {
    counters_->close();
    if (entry_ != nullptr) *entry_ = nullptr;
    entry_ = nullptr;
    number_ = {};
    state_ = State::closed;
  }

  [[noreturn]] void fail_full(const Site& site, const Event& event) const {
    const bool may_multiplex = recipe_.multiplex == Multiplex::off && is_perf(recipe_.component);
    site.fail(PapiErrc::too_many_events,
              {"too many events: no counter is left for ", event.name(), " beside the ",
               values_.size(), " before it. ",
               may_multiplex ? "Set opt::multiplex to Multiplex::kernel, or count" : "Count",
               " them in several runs"});
  }

  [[noreturn]] void fail_to_add(const Call& call, const Event& event, int status) const {
    const std::string& name = event.name();
    if (is_perf(recipe_.component)) require_perf_event_open(call, name);
    if (errno == EMFILE || errno == ENFILE) fail_no_descriptors(call, name);
    if (status == PAPI_EPERM) {
      const bool in_kernel = record_of(event).in_kernel;
      fail_not_permitted(call, in_kernel ? name + ", which happens only in the kernel" : name);
    }
    if (!values_.empty()) {
      // The error for a full set differs by CPU. If the event opens alone, the set was full.
      Recipe alone = recipe_;
      alone.events.assign(1, event);
      alone.triggers.clear();
      const Handle trial{call, alone};
      fail_full(call, event);
    }
    if (status == PAPI_ECNFLCT || status == PAPI_ECOUNT) fail_full(call, event);
    const bool unknown = status == PAPI_ENOEVNT || status == PAPI_ENOSUPP;
    if (recipe_.component == cpu_component && unknown && lacks_pmu()) fail_no_pmu(call, name);
    if (unknown && name.starts_with("PAPI_")) {
      call.fail(PapiErrc::not_supported,
                {"the preset ", name, " cannot be counted on this CPU. ",
                 "papiary::presets() and probe() tell which can", forced_pmu_remark()});
    }
    call.fail(unknown ? PapiErrc::not_supported : static_cast<PapiErrc>(status),
              {name, " is listed but does not open here: ", papi_error_text(status),
               ". It may need a qualifier, such as a unit mask or :cpu=0, or other hardware",
               is_perf(recipe_.component) ? forced_pmu_remark() : ""});
  }

  State state_ = State::closed;
  SetNumber number_;
  bool is_direct_ = false;
  bool lent_ = false;
  bool holds_thread_ = false;
  Recipe recipe_;
  std::vector<long long> values_;
  std::unique_ptr<Counters> counters_{new Counters};
  OwnSet** entry_ = nullptr;  // In `own_sets`.
  const std::uint64_t serial_;
  const pid_t made_by_ = thread_id();
  const pid_t process_ = getpid();
};

}  // namespace papiary::detail
