#pragma once

// One of PAPI's sets, built from a recipe. PAPI accepts many changes to a live set and then counts
// wrongly, so every change builds a new one, and the old one stays if that fails.
//
// A direct handle counts through `DirectCounters`. Its set in PAPI stays empty, and only ties the
// handle to PAPI's life, so that it ends as any other does.

#include <papi.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "papiary/papi/detail/runtime/signals.hpp"
#include "papiary/papi/detail/sets/configure.hpp"
#include "papiary/papi/detail/sets/corrector.hpp"
#include "papiary/papi/detail/sets/forced_stop.hpp"

namespace papiary::detail {

// The open handles, by PAPI's number for them. The table changes only under the lock.
inline std::array<Handle*, max_handles>& open_handles() noexcept {
  return process_wide<std::array<Handle*, max_handles>>("handles", this_papi);
}

// Only the thread that built a handle starts and reads it. docs/architecture.md has its states.
class Handle {
 public:
  enum class State {
    closed,   // PAPI has no set for the handle.
    stopped,  // Ready to start.
    running,
    stuck,  // PAPI_stop has failed, and PAPI's set still runs.
    spent,  // PAPI's set is stopped, and would not count right again.
  };

  Handle(const Call& call, const Recipe& recipe) : Handle{call} {
    recipe_ = recipe;
    recipe_.events.clear();
    recipe_.forget_cancelled_triggers();
    require_compatible(call, recipe_);
    if (recipe.component == any_component) return;
    holds_thread_ = recipe.holds_thread();
    create(call);
    if (recipe_.counts_directly()) {
      direct_ = configure_directly(call, recipe_);
    } else {
      exact_ = traits_of(recipe.component).reading == Reading::exact;
      configure(call, recipe_, id());
    }
    // After an overflow, some kernels do not resume an event that is not its group's leader.
    if (!recipe_.triggers.empty()) add(call, recipe_.triggers[0]->event);
    for (const Event& event : recipe.events) {
      if (!recipe_.has(event)) add(call, event);
    }
    for (const auto& trigger : recipe_.triggers) trigger->arm(call, *this);
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  ~Handle() { close(Lock{}); }

  // The recipe's events are in PAPI's order.
  [[nodiscard]] const Recipe& recipe() const noexcept { return recipe_; }
  [[nodiscard]] const SetNumber& number() const noexcept { return number_; }
  [[nodiscard]] int id() const noexcept { return number_.is_valid() ? number_.get() : PAPI_NULL; }
  [[nodiscard]] State state() const noexcept { return state_; }

  // Whether a bare PAPI_read or PAPI_stop gives the right values.
  [[nodiscard]] bool exact() const noexcept { return exact_; }

  [[nodiscard]] bool is_direct() const noexcept { return direct_ != nullptr; }
  [[nodiscard]] bool holds_thread() const noexcept { return holds_thread_; }

  // Whether `launch` is all that a start takes, and a read needs no lock.
  [[nodiscard]] bool starts_from_zero() const noexcept { return exact_ || direct_; }

  // What the last reading leaves out, as `DirectCounters` tells it. PAPI does not tell.
  [[nodiscard]] long long missed() const noexcept { return direct_ ? direct_->missed() : 0; }
  [[nodiscard]] bool lacks_turn() const noexcept { return direct_ && direct_->lacks_turn(); }

  // The last reading.
  [[nodiscard]] long long* values() noexcept { return values_.data(); }

  [[nodiscard]] bool is_stopped_here() const noexcept {
    return thread_ == this_thread().serial && state_ == State::stopped && number_.is_valid();
  }

  // The application may have unregistered the thread, which frees its sets.
  [[nodiscard]] bool can_start(const Call& /*call*/) const noexcept {
    int ignored = 0;
    return is_stopped_here() && !recipe_.needs_fresh_handle() &&
           PAPI_state(id(), &ignored) == PAPI_OK;
  }

  // Appending is the one change that PAPI gets right, and a rebuild for each would be quadratic.
  void add(const Call& call, const Event& event) {
    // PAPI's array for these has 32 places, and no check.
    if (recipe_.multiplex == Multiplex::software && values_.size() == 32) fail_full(call, event);
    if (const int status = direct_ ? add_directly(call, event) : add_to_papi(call, event)) {
      fail_to_add(call, event, status);
    }
    recipe_.events.push_back(event);
    values_.push_back(0);
    state_ = State::stopped;
  }

  // Whether PAPI still has the events open for this thread, so that a start needs no lock.
  [[nodiscard]] bool is_open_here() const noexcept {
    return this_thread().open_handle == serial_ && is_stopped_here();
  }

  // PAPI_start opens a set again if the thread has touched another since. Opening reads tables that
  // a name look-up on another thread may be moving, so a trial start and stop opens the events
  // here, under the lock.
  int open_here(const Call& call) {
    // A trial run could call the user's handler.
    if (recipe_.uses_timer() || !recipe_.triggers.empty()) return PAPI_OK;
    if (const int status = direct_ ? PAPI_OK : try_a_run(call)) return status;
    if (!recipe_.needs_fresh_handle()) this_thread().open_handle = serial_;
    return PAPI_OK;
  }

  // For a caller that launches the handle or calls PAPI_stop itself, to keep all else out of the
  // count. `note_start` comes before `launch`.
  int launch() noexcept { return direct_ ? direct_->start() : PAPI_start(id()); }
  void note_start() noexcept {
    if (direct_) direct_->forget_missed();
    for (long long& value : values_) value = 0;
    state_ = State::running;
  }
  int note_stop(int status) noexcept {
    if (state_ == State::closed) return status;
    int flags = 0;
    const bool runs =
        status != PAPI_OK && PAPI_state(id(), &flags) == PAPI_OK && (flags & PAPI_RUNNING) != 0;
    state_ = status == PAPI_OK ? State::stopped : runs ? State::stuck : State::spent;
    return status;
  }

  // These three return PAPI's status. After each, `values()` has a reading of that moment.

  int start(const Call& call) {
    if (!starts_from_zero()) corrector_ = std::make_unique<Corrector>(call, number_, recipe_);
    this_thread().open_handle = 0;
    note_start();
    int status = launch();
    if (status != PAPI_OK) note_stop(status);
    if (status == PAPI_OK && corrector_ && reads_its_zero()) status = read();
    if (status != PAPI_OK) halt(call);
    return status;
  }

  int read() noexcept {
    if (direct_) return unless_papi_has_ended(direct_->read(values()));
    const NoCancellation whole;
    return corrector_ ? corrector_->read(values()) : PAPI_read(id(), values());
  }

  int stop() noexcept {
    if (direct_) return note_stop(unless_papi_has_ended(direct_->stop(values())));
    const NoCancellation whole;
    const int status = corrector_ ? corrector_->stop(values()) : PAPI_stop(id(), values());
    corrector_.reset();
    return note_stop(status);
  }

  // For a multiplexed handle: later readings are of what is counted after the last one.
  int restart_estimates() noexcept {
    if (!direct_) return PAPI_reset(id());
    direct_->restart_estimates();
    return PAPI_OK;
  }

  // `values` has one for each of `events`, which are the handle's in any order. A read follows.
  void write(const Call& call, const std::vector<Event>& events,
             std::span<const long long> values) {
    // PAPI_write reads a value for each counter of the component, whatever the set holds.
    const PAPI_component_info_t& info = component_at(recipe_.component);
    std::vector<long long> padded(values.size() + static_cast<std::size_t>(info.num_cntrs));
    for (std::size_t i = 0; i < values.size(); ++i) padded[recipe_.position(events[i])] = values[i];
    const int status = direct_ ? PAPI_ENOSUPP : PAPI_write(id(), padded.data());
    if (status == PAPI_ENOSUPP || status == PAPI_ECMP) {
      call.fail(PapiErrc::not_supported,
                {"the component ", info.name, " cannot write its counters"});
    }
    call.check(status, "PAPI_write");
    call.check(read(), "PAPI_read");
  }

  // Ends whatever run PAPI still has. The handle stays `stuck` if even force fails.
  void halt(const Lock& held) noexcept {
    if (state_ == State::running || state_ == State::stuck) stop();
    corrector_.reset();
    if (state_ == State::stuck && exact_ && force_stop(held, id(), values())) state_ = State::spent;
  }

  // A forked child shares its parent's descriptors: stopping them would freeze the parent's counts.
  void close(const Lock& held) noexcept {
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
  // Once this has run, an exception from the other constructor calls the destructor.
  explicit Handle(const Lock& held) noexcept : serial_{next_serial(held)} {}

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
    Handle*& entry = open_handles()[static_cast<std::size_t>(id)];
    if (entry != nullptr) entry->disown();
    entry = this;
    entry_ = &entry;
    number_ = {id, *process().mark};
    state_ = State::stopped;
  }

  [[nodiscard]] bool reads_its_zero() const noexcept {
    return traits_of(recipe_.component).reading != Reading::zeroed &&
           (recipe_.has(Kind::sum) || recipe_.has(Kind::unstated));
  }

  // A set that was asked to bypass PAPI counts on when the program shuts PAPI down.
  [[nodiscard]] int unless_papi_has_ended(int status) const noexcept {
    return number_.is_valid() || recipe_.bypasses_papi ? status : PAPI_ENOEVST;
  }

  int add_to_papi(const Call& call, const Event& event) {
    require_readable(call, record_of(event));
    const int code = code_to_count(call, record_of(event));
    state_ = State::spent;  // A failed add opens the other events again, which can fail as well.
    errno = 0;
    return PAPI_add_event(id(), code);
  }

  int add_directly(const Call& call, const Event& event) {
    const std::optional<NamedKernelEvent> known = find_kernel_event(event.name());
    if (!known && papi_lacks_cpu()) fail_unknown_cpu(call, event.name());
    if (std::ssize(values_) == component_at(cpu_component).num_mpx_cntrs) fail_full(call, event);
    state_ = State::spent;
    errno = 0;
    return known ? direct_->add(*known, event.name()) : PAPI_ENOEVNT;
  }

  int try_a_run(const Call& call) {
    if (const int status = start(call)) return status;
    if (stop() == PAPI_OK) return PAPI_OK;
    halt(call);
    return PAPI_ECLOST;
  }

  // Forgets PAPI's set, which papiary must not touch any more.
  void disown() noexcept {
    direct_.reset();
    corrector_.reset();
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
    if (status == PAPI_EPERM) fail_not_permitted(call, name);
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
  bool exact_ = false;
  bool holds_thread_ = false;
  Recipe recipe_;
  std::vector<long long> values_;
  std::unique_ptr<DirectCounters> direct_;
  std::unique_ptr<Corrector> corrector_;  // While it runs, unless it starts from zero.
  Handle** entry_ = nullptr;              // In `open_handles`.
  const std::uint64_t serial_;
  const std::uint64_t thread_ = this_thread().serial;
  const pid_t process_ = getpid();
};

}  // namespace papiary::detail
