#pragma once

// A set as its user sees it: an EventSet, or a profiler's events of one component. Several of these
// may count through one of PAPI's sets.

#include <papi.h>

#include <cerrno>
#include <cstddef>
#include <memory>
#include <source_location>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/detail/function_ref.hpp"
#include "papiary/papi/detail/sets/run_failures.hpp"
#include "papiary/papi/detail/sets/standing_aside.hpp"
#include "papiary/papi/option.hpp"
#include "papiary/papi/probe.hpp"

namespace papiary::detail {

class UserSet : public SetReader {
 public:
  // Error messages name this set by `made_by` and `where`.
  UserSet(const char* made_by, std::source_location where) : SetReader{Recipe{where, made_by}} {}

  // The events are opened at the first start.
  explicit UserSet(Recipe recipe) : SetReader{std::move(recipe)} {}

  ~UserSet() {
    abandon();
    if (sets_ && sets_.get() == this_thread().sets) give_up_counters();
  }

  // Another set of the same events, for another thread.
  [[nodiscard]] std::unique_ptr<UserSet> twin() const {
    return std::make_unique<UserSet>(recipe());
  }

  [[nodiscard]] const std::vector<Event>& events() const noexcept { return recipe().events; }

  [[nodiscard]] int native_handle() {
    if (recipe().component == any_component) return PAPI_NULL;
    const Lock lock;
    if (papi_has_ended()) return PAPI_NULL;
    const Call call{"EventSet::native_handle", {}};
    const bool is_open = own_handle() && own_handle()->id() != PAPI_NULL;
    if (!is_open && was_started()) return PAPI_NULL;
    if (!is_open) rebuild(call);
    if (own_handle()->is_direct()) {
      if (papi_lacks_cpu()) fail_unknown_cpu(call, "PAPI's number for the set");
      call.fail(PapiErrc::not_supported,
                {"PAPI would refuse this set or count it wrongly, so papiary counts it directly, "
                 "and PAPI has no number for it"});
    }
    return own_handle()->lend(call);
  }

  // Whether the set was started, even if the run has been cut short since.
  [[nodiscard]] bool was_started() const noexcept { return state() != State::stopped; }

  [[nodiscard]] bool running() const noexcept {
    return state() == State::running && !sets_->is_inherited() &&
           (id_.is_valid() || events().empty());
  }

  // Changes. Each is all-or-nothing, and needs a set that is not running.

  // A copy of the recipe, to be changed and given to `change`.
  [[nodiscard]] Recipe draft(const Call& call) {
    if (running()) {
      require_running(call);
      call.fail(PapiErrc::is_running, {"the set is running. Stop it first"});
    }
    abandon();
    Recipe copy = recipe();
    copy.forget_cancelled_triggers();
    return copy;
  }

  void change(const Call& call, Recipe changed) {
    std::shared_ptr<Handle> built = build(call, changed);
    set_recipe(std::move(changed), std::move(built));
  }

  // `subject` is what cannot be had if the component is disabled.
  void bind(const Call& call, int component, std::string_view subject) {
    Recipe bound = draft(call);
    bind_component(call, bound, component, subject);
    change(call, std::move(bound));
  }

  void add(const Call& call, Event event) {
    Recipe longer = draft(call);
    add_event(call, longer, event);
    const std::shared_ptr<Handle> own = own_handle();
    const bool crowded = this_thread().sets && this_thread().sets->holder(longer.component);
    if (crowded || !own || !own->is_stopped_here() || !own->recipe().triggers.empty() ||
        own->is_direct() != longer.counts_directly()) {
      return change(call, std::move(longer));
    }
    own->add(call, event);
    set_recipe(std::move(longer), own);
  }

  template <class T, OptionAccess Access>
  [[nodiscard]] T get(const Site& site, OptionTag<OptionScope::event_set, T, Access> option) const {
    return option.read(site, recipe());
  }

  template <class T, OptionAccess Access>
  void set(const Call& call, OptionTag<OptionScope::event_set, T, Access> option, const T& value) {
    set(call, [&](const Site& site, Recipe& changed) { option.write(site, changed, value); });
  }

  void set(const Call& call, FunctionRef<const Site&, Recipe&> write_option) {
    Recipe changed = draft(call);
    write_option(call, changed);
    // An option is tried when it is set, so that the error points there and not at a later add.
    if (changed.component == any_component && !may_be_empty && is_enabled(call, cpu_component)) {
      Recipe trial = changed;
      bind_component(call, trial, cpu_component, "a set");
      build(call, trial);
    }
    change(call, std::move(changed));
  }

  // Whether the set is from `EventSet::of_available`, whose user expects that it may have no
  // events; and the events that were left out.
  bool may_be_empty = false;
  std::vector<UnavailableEvent> unavailable;

  // Runs.

  void start(const Site& site) {
    const int id = prepare_start(site);
    if (const int status = id != PAPI_NULL ? PAPI_start(id) : PAPI_OK)
      start_another_way(site, status);
  }

  // All of a start but PAPI_start, so that the caller's work can follow that call at once. Returns
  // the number to give it, or PAPI_NULL if counting has begun.
  int prepare_start(const Site& site) {
    if (!claim_counters(site)) return PAPI_NULL;
    if (handle().counters().exact()) return handle().id();
    if (const int status = handle().launch()) start_another_way(site, status);
    return PAPI_NULL;
  }

  // The rest of a start whose last call has failed with this status. Throws if there is no other
  // way.
  [[gnu::cold]] void start_another_way(const Site& site, int status) {
    const int error = errno;
    handle().note_stop(status);
    abandon();
    {
      const Call call{site};
      errno = error;
      lead(after_refusal(call, recipe(), status));
    }
    if (const int failure = handle().launch()) start_another_way(site, failure);
  }

  // The set is stopped afterwards even if this throws, unless the set runs on another thread.
  const std::vector<long long>& stop(const Site& site) {
    if (state() == State::lost) return finish(site, PAPI_ECLOST);
    require_running(site);
    return finish(site, is_alone_here() ? handle().stop() : handle().read());
  }

  // The rest of a stop, after `stop_quickly` has returned this status.
  const std::vector<long long>& finish_quick_stop(const Site& site, int status) {
    return finish(site, handle().note_stop(status));
  }

  // Ends a run whose counts nobody wants. Any thread may call this.
  void abandon() noexcept {
    if (state() == State::stopped) return;
    if (sets_->is_inherited()) return end(State::stopped);
    const bool here = status() == PAPI_OK;
    if (here && !recipe().takes_signals()) {
      const auto guarded = sets_->guard();
      if (running_->try_leave(*this)) return;
    }
    const Lock lock;
    const auto guarded = sets_->guard();
    if (state() == State::running) running_->leave(lock, *this, here);
    end(State::stopped);
    restore_owed_timer(lock);
  }

  const std::vector<long long>& checked_read(const Site& site) {
    if (const int status = read_whole(values_)) fail(site, status, "PAPI_read");
    return values_;
  }

  // As `read`, for a caller that does nothing but subtract readings, and that checks for itself
  // whether events had their turns. Each piece of a count that the kernel multiplexes is scaled on
  // its own, so that a difference does not depend on all that came before.
  int read_piecewise(std::span<long long> values) {
    const int status = read(values);
    if (status != PAPI_OK && status != static_cast<int>(PapiErrc::run_too_short)) return status;
    if (recipe().multiplex != Multiplex::kernel) return PAPI_OK;
    for (std::size_t i = 0; i < values_.size(); ++i) values[i] = values_[i] += values[i];
    handle().restart_estimates();
    return PAPI_OK;
  }

  void reset(const Site& site) {
    if (const int status = read_with_every_check(values_)) fail(site, status, "PAPI_read");
    start_over(site);
  }

  void accumulate(const Site& site, std::span<long long> totals) {
    require_running(site);
    if (totals.size() < values_.size()) fail(site, PAPI_EBUF);
    checked_read(site);
    start_over(site);
    for (std::size_t i = 0; i < values_.size(); ++i) {
      totals[i] = accumulated(record_of(events()[i]), totals[i], values_[i]);
    }
  }

  void write(const Site& site, std::span<const long long> values) {
    require_running(site);
    const Call call{site};
    if (values.size() != values_.size()) {
      call.fail(PapiErrc::invalid_argument,
                {values.size(), " values for ", values_.size(), " events"});
    }
    for (const Event& event : events())
      require_no_other_thread(call, event, "would change there too");
    if (!values.empty()) running_->write(call, values);
  }

  void require_running(const Site& site) const {
    if (const int refusal = status()) fail(site, refusal);
  }

  [[noreturn, gnu::cold]] void fail(const Site& site, int status, const char* function = "") const {
    if (status == work_was_missed) fail_work_was_missed(site, recipe());
    fail_in_run(site, recipe(), cause_of(status), function,
                state() == State::orphaned       ? "on a thread that has ended"
                : sets_ && sets_->is_inherited() ? "before this process was forked"
                                                 : "on another thread");
  }

 private:
  // Returns whether the caller still has to launch the handle.
  [[gnu::noinline]] bool claim_counters(const Site& site) {
    if (events().empty()) return count_nothing(site);
    if (state() == State::stopped && this_thread().sets != nullptr) {
      move_to(*this_thread().sets);
      const auto guarded = sets_->guard();
      running_ = sets_->sharer(recipe());
      if (running_ != nullptr && running_->try_join(*this)) return false;
      if (running_ == nullptr && own_handle() && own_handle()->is_open_here()) {
        return lead(own_handle());
      }
    }
    return claim_counters(Call{site});
  }

  bool claim_counters(const Call& call) {
    set_recipe(draft(call), own_handle());
    move_to(ThreadSets::of_this_thread(call));
    sets_->tidy(call);
    require_startable(call, recipe());
    running_ = sets_->sharer(recipe());
    if (running_ != nullptr && running_->join(call, *this)) return false;

    const RunningSet* const holder = sets_->holder(recipe().component);
    if (holder != nullptr && recipe().attach == Recipe::none) {
      if (!recipe().needs_papi()) return lead(standing_aside(call, recipe()));
      if (!holder->handle()->is_direct()) holder->refuse(call, recipe());
    }
    if (!own_handle() || !own_handle()->can_start(call)) rebuild(call);
    Handle& own = *own_handle();
    const int status = own.counters().starts_from_zero() ? own.open_here(call) : own.start(call);
    return lead(status == PAPI_OK ? own_handle() : after_refusal(call, recipe(), status));
  }

  // The old handle goes first: closing it later would make PAPI open the new one's events again.
  void rebuild(const Call& call) {
    set_recipe(recipe(), nullptr);
    change(call, recipe());
  }

  // A set without events runs even where PAPI does not.
  [[gnu::cold]] bool count_nothing(const Site& site) {
    if (running()) static_cast<void>(draft(Call{site}));
    abandon();
    const Lock lock;
    move_to(ThreadSets::of_this_thread(lock));
    return lead(std::make_shared<Handle>(lock));
  }

  void move_to(ThreadSets& sets) {
    if (sets_.get() != &sets) sets_ = sets.shared_from_this();
    values_.assign(events().size(), 0);
  }

  bool lead(const std::shared_ptr<Handle>& handle) {
    running_ = &sets_->idle_set();
    const bool waits = handle->counters().starts_from_zero();
    if (waits) handle->note_start();
    running_->open(*this, handle);
    return waits;
  }

  [[gnu::noinline]] const std::vector<long long>& finish(const Site& site, int status) {
    status = status == PAPI_OK ? shortfall() : cause_of(status);
    const int error = errno;
    if (status == PAPI_OK) convert(values_.data());
    abandon();
    errno = error;
    if (status != PAPI_OK) fail(site, status, "PAPI_stop");
    return values_;
  }

  // The last reading becomes the zero. PAPI_reset is of no use: most components ignore it, it keeps
  // the counts of inherited children, and it spoils reads from user space.
  void start_over(const Site& site) {
    const bool multiplexed = handle().recipe().multiplex != Multiplex::off;
    if (multiplexed || recipe().has(Kind::unstated) || recipe().has(Kind::whole_run)) {
      running_->regroup(Call{site}, nullptr);
      require_running(site);
    }
    take_zero();
  }

  // Closes this set's events in the running handle, where they stayed open for a quick next run.
  void give_up_counters() noexcept {
    try {
      const Lock lock;
      RunningSet* const sharer = events().empty() ? nullptr : sets_->sharer(recipe());
      if (sharer != nullptr) sharer->trim(Call{recipe().made_by, recipe().made_at});
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the others count on.
    }
  }

  std::shared_ptr<ThreadSets> sets_;  // Of the thread that the set runs on, or last ran on.
  RunningSet* running_ = nullptr;
  std::vector<long long> values_;
};

}  // namespace papiary::detail
