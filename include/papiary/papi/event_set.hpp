#pragma once

/// @file
/// Counting: a set of events that start and stop together.

#include <papi.h>

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <source_location>
#include <span>
#include <system_error>
#include <utility>
#include <vector>

#include "papiary/detail/run_and_keep.hpp"
#include "papiary/papi/component.hpp"
#include "papiary/papi/counts.hpp"
#include "papiary/papi/detail/sets/view.hpp"
#include "papiary/papi/event.hpp"
#include "papiary/papi/set_options.hpp"

namespace papiary {

class Overflow;

/// Events of one component that are counted together.
///
/// Any number of sets and profilers may count on one thread, each from its own zero.
/// A stopped set may be handed to any thread, and counts the one that starts it. A running set
/// belongs to that thread. Every change is all-or-nothing, and the order of changes does not
/// matter. Failures throw `PapiError`. The destructor is harmless anywhere: while the set runs, on
/// another thread, in a forked child and after PAPI has been shut down.
class EventSet {
  using Where = std::source_location;

 public:
  /// An empty set, as is one that has been moved from. Its first event decides its component.
  EventSet() = default;

  /// Opens the events.
  EventSet(std::initializer_list<Name> names, Where where = Where::current()) {
    open(names, where);
  }

  /// Opens one event.
  explicit EventSet(Name name) : EventSet{{name}, name.where()} {}

  /// Opens the events of a range of names or of `Event`s.
  template <NameRange Names>
  explicit EventSet(Names&& names, Where where = Where::current()) {
    open(names, where);
  }

  /// An empty set for the events of one component.
  explicit EventSet(Component component, Where where = Where::current()) {
    const detail::Call call{"EventSet", where};
    view(where).bind(call, component.index(), "a set");
  }

  /// Opens one more event, in a stopped set.
  void add(Name name) {
    const detail::Call call{"EventSet::add", name.where()};
    view(name.where()).add(call, detail::event_of(detail::look_up(call, name.text())));
  }

  /// Takes an event out of a stopped set. The others keep their order.
  void remove(Name name) {
    const detail::Call call{"EventSet::remove", name.where()};
    detail::Recipe recipe = view(name.where()).draft(call);
    const std::size_t position = detail::position_of(call, recipe.events, name.text());
    for (const auto& trigger : recipe.triggers) {
      if (trigger->event != recipe.events[position]) continue;
      call.fail(PapiErrc::conflict, {name.text(), " has an Overflow or a Sampler. End that first"});
    }
    recipe.events.erase(recipe.events.begin() + static_cast<std::ptrdiff_t>(position));
    view_->change(call, std::move(recipe));
  }

  /// Reads an option.
  template <class T, OptionAccess Access>
    requires ReadableOption<OptionTag<OptionScope::event_set, T, Access>>
  [[nodiscard]] T get(OptionTag<OptionScope::event_set, T, Access> option,
                      Where where = Where::current()) const {
    return option.read({"EventSet::get", where}, view_ ? view_->recipe() : detail::Recipe{});
  }

  /// Writes an option of a stopped set.
  template <class T, OptionAccess Access, ValueFor<T> Given = T>
    requires WritableOption<OptionTag<OptionScope::event_set, T, Access>>
  void set(OptionTag<OptionScope::event_set, T, Access> option, const Given& value,
           Where where = Where::current()) {
    view(where).set<T>({"EventSet::set", where}, option, value);
  }

  /// Starts counting from zero, for the calling thread. Throws `PapiError`, naming the holder, if
  /// the thread's counters are in use and cannot be shared.
  void start(Where where = Where::current()) { view(where).start({"EventSet::start", where}); }

  /// Stops counting, and returns the counts.
  Counts stop(Where where = Where::current()) {
    return counts_of(view(where).stop("EventSet::stop", where));
  }

  /// Counts while `work()` runs. The set is stopped afterwards, also when `work` throws. The
  /// optimiser must compute what `work` returns, and what it stores through its captures, between
  /// the start and the stop.
  template <class Work>
  Counts measure(Work&& work, Where where = Where::current()) {
    view(where).start({"EventSet::measure", where});
    try {
      detail::run_and_keep(static_cast<Work&&>(work));
    } catch (...) {
      if (view_) view_->abandon();
      throw;
    }
    return counts_of(view(where).stop("EventSet::measure", where));
  }

  /// The counts of a running set, which counts on.
  [[nodiscard]] Counts read(Where where = Where::current()) const {
    if (!view_) fail_to_read(PAPI_ENOTRUN, where);
    return counts_of(view_->checked_read({"EventSet::read", where}));
  }

  /// The same, as raw bits into the first `size()` places of `values`. For the CPU's events that
  /// takes no allocation and no lock.
  [[gnu::always_inline]] void read(std::span<long long> values,
                                   Where where = Where::current()) const {
    if (const int status = try_read(values)) fail_to_read(status, where);
  }

  /// The same, with a failure in `error` and not thrown.
  [[gnu::always_inline]] void read(std::span<long long> values,
                                   std::error_code& error) const noexcept {
    if (const int status = try_read(values)) [[unlikely]] {
      error.assign(view_ ? view_->cause_of(status) : status, detail::papi_category());
    } else if (error) [[unlikely]] {
      error.clear();
    }
  }

  /// Sets the counts of a running set to zero. A stopped set starts from zero anyway.
  void reset(Where where = Where::current()) {
    if (view_ && view_->was_started()) view_->reset({"EventSet::reset", where});
  }

  /// Adds the counts of a running set to `totals`, and resets it. Empty `totals` take its events.
  /// The total of an instantaneous event is its last reading.
  void accumulate(Counts& totals, Where where = Where::current()) {
    const detail::Site site{"EventSet::accumulate", where};
    view(where).require_running(site);
    if (totals.size() == 0) totals = counts_of(std::vector<long long>(size()));
    if (totals.events_ != view_->events()) {
      site.fail(PapiErrc::invalid_argument, {"the totals are those of other events"});
    }
    accumulate(totals.values_, where);
  }

  /// The same, into raw values.
  void accumulate(std::span<long long> totals, Where where = Where::current()) {
    view(where).accumulate({"EventSet::accumulate", where}, totals);
  }

  /// Gives a running set these raw values, one for each event, to count on from. Few components
  /// can; for software-defined events it overwrites the program's own counters. Nobody else may be
  /// counting the component on this thread, or one of the events on another.
  void write(std::span<const long long> values, Where where = Where::current()) {
    view(where).write({"EventSet::write", where}, values);
  }

  /// How many events it has.
  [[nodiscard]] std::size_t size() const noexcept { return events().size(); }

  /// Its events, until the next change or start.
  [[nodiscard]] std::span<const Event> events() const& noexcept {
    return view_ ? std::span<const Event>{view_->events()} : std::span<const Event>{};
  }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::vector<Event> events() const&& { return {events().begin(), events().end()}; }

  /// Whether it has been started, and has not ended: by a stop, with its thread, or with PAPI.
  [[nodiscard]] bool running() const noexcept { return view_ && view_->running(); }

  /// PAPI's number for the set, or `PAPI_NULL` if it has no component yet. It is for calls that
  /// look at its events and options, and may differ after any change or start. A set that shares
  /// its thread's counters may count through another. Throws `PapiError` for a set that papiary
  /// counts directly, as on a CPU that PAPI does not know.
  [[nodiscard]] int native_handle() const { return view_ ? view_->native_handle() : PAPI_NULL; }

 private:
  friend class Overflow;

  template <class Names>
  void open(Names& names, Where where) {
    const detail::Site site{"EventSet", where};
    detail::Recipe recipe{where};
    // The range's own code runs outside the lock.
    for (auto&& name : names) detail::add_named(site, recipe, Name{name}.text());
    view(where).change(detail::Call{site}, std::move(recipe));
  }

  // An empty set gets its view when it first needs one.
  [[gnu::always_inline]] detail::View& view(Where where) {
    if (!view_) [[unlikely]]
      make_view(where);
    return *view_;
  }

  [[gnu::noinline]] void make_view(Where where) {
    view_ = std::make_unique<detail::View>("EventSet", where);
  }

  [[nodiscard]] Counts counts_of(const std::vector<long long>& values) const {
    return {view_->events(), values};
  }

  [[nodiscard, gnu::always_inline]] int try_read(std::span<long long> values) const {
    if (!view_) [[unlikely]]
      return PAPI_ENOTRUN;
    return view_->read(values);
  }

  [[noreturn, gnu::cold]] void fail_to_read(int status, Where where) const {
    const detail::Site site{"EventSet::read", where};
    if (view_) view_->fail(site, status, "PAPI_read");
    detail::fail_in_run(site, detail::Recipe{}, status, "", "");
  }

  std::unique_ptr<detail::View> view_;
};

}  // namespace papiary
