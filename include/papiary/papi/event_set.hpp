#pragma once

/// @file
/// Counting: a set of events that start and stop together.

#include <papi.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <source_location>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "papiary/detail/function_ref.hpp"
#include "papiary/detail/run_and_keep.hpp"
#include "papiary/papi/component.hpp"
#include "papiary/papi/counts.hpp"
#include "papiary/papi/detail/names/copied_names.hpp"
#include "papiary/papi/detail/sets/quick_path.hpp"
#include "papiary/papi/detail/sets/raw_value.hpp"
#include "papiary/papi/event.hpp"
#include "papiary/papi/probe.hpp"
#include "papiary/papi/set_options.hpp"

namespace papiary {

class Overflow;

namespace detail {
class UserSet;
}

/// Events of one component that are counted together.
///
/// Any number of sets and profilers may count on one thread, each from its own zero.
/// A stopped set may be handed to any thread, and counts the one that starts it. A running set
/// belongs to that thread. Every change is all-or-nothing, and the order of changes does not
/// matter. Failures throw `PapiError`. The destructor is harmless anywhere: while the set runs, on
/// another thread, in a forked child and after PAPI has been shut down.
///
/// Like a standard container, a set takes calls from one thread at a time, and may live in static
/// storage. A run ends with its thread, and with a restart of PAPI; the set can then be started
/// again. It can also be started after a `stop` that has thrown `PapiErrc::counters_lost`. A forked
/// child cannot use its parent's run, and leaves those counters alone.
///
/// Sets that share a thread's counters count each other's calls, like any other code. The events
/// that a set adds to those counters stay open until it is destroyed or their counters are needed.
/// Adding events of the process or the node pauses the counters for some microseconds. The other
/// sets miss what happens in the pause, except for `SdeCounter`s and sums that a start does not
/// zero, such as those of `io`, `net` and `infiniband`. Once the last set has stopped, C code can
/// start a set of its own again.
///
/// The descriptors of the CPU's and the uncore's counters are closed at `exec`, except where PAPI
/// opens them anew unasked: at each turn of `Multiplex::software`, and at a start after the
/// application has used a PAPI set of its own on the thread. The files that other components keep
/// open are not closed.
class EventSet {
  using Where = std::source_location;

 public:
  /// An empty set, as is one that has been moved from. Its first event decides its component.
  EventSet() = default;

  /// Opens the events.
  EventSet(std::initializer_list<Name> names, Where where = Where::current());

  /// Opens one event.
  explicit EventSet(Name name) : EventSet{{name}, name.where()} {}

  /// Opens the events of a range of names or of `Event`s.
  template <NameRange Names>
  explicit EventSet(Names&& names, Where where = Where::current()) : EventSet{} {
    open(detail::copied_names(names), where);
  }

  /// Opens the events by PAPI's codes, such as `PAPI_TOT_INS`.
  template <std::same_as<int> Code>  // So that `EventSet({})` is not ambiguous.
  EventSet(std::initializer_list<Code> codes, Where where = Where::current())
      : EventSet{std::span<const int>{codes}, where} {}

  /// The same, from an array or a vector.
  template <class = void>
  explicit EventSet(std::span<const int> codes, Where where = Where::current()) : EventSet{} {
    open(codes, where);
  }

  /// Opens those of the events that can be counted here, each beside those before it; maybe none.
  /// It throws no `PapiError`. The set starts, reads and stops even if it is empty.
  template <NameRange Names>
  [[nodiscard]] static EventSet of_available(Names&& names, Where where = Where::current()) {
    EventSet set;
    set.open_available(detail::copied_names(names), where);
    return set;
  }

  /// The same, for names in braces.
  [[nodiscard]] static EventSet of_available(std::initializer_list<Name> names,
                                             Where where = Where::current()) {
    return of_available<std::initializer_list<Name>&>(names, where);
  }

  /// An empty set for the events of one component.
  explicit EventSet(Component component, Where where = Where::current());

  /// Takes over the other's events and run.
  EventSet(EventSet&& other) noexcept : counters_{std::exchange(other.counters_, nullptr)} {}

  /// The same, and ends this one.
  EventSet& operator=(EventSet&& other) noexcept;

  ~EventSet();

  /// Opens one more event, in a stopped set.
  void add(Name name);

  /// The same, by PAPI's code for the event.
  void add(int code, Where where = Where::current()) { add({Event{code, where}, where}); }

  /// Takes an event out of a stopped set. The others keep their order.
  void remove(Name name);

  /// Reads an option.
  template <class T, OptionAccess Access>
    requires ReadableOption<OptionTag<OptionScope::event_set, T, Access>>
  [[nodiscard]] T get(OptionTag<OptionScope::event_set, T, Access> option,
                      Where where = Where::current()) const {
    return option.read({"EventSet::get", where}, recipe());
  }

  /// Writes an option of a stopped set.
  template <class T, OptionAccess Access, ValueFor<T> Given = T>
    requires WritableOption<OptionTag<OptionScope::event_set, T, Access>>
  void set(OptionTag<OptionScope::event_set, T, Access> option, const Given& value,
           Where where = Where::current()) {
    const T& converted = value;
    set_option([&](const detail::Site& site,
                   detail::Recipe& changed) { option.write(site, changed, converted); },
               where);
  }

  /// Starts counting from zero, for the calling thread. Throws `PapiError`, naming the holder, if
  /// the events cannot be counted beside those that the thread counts already. It also throws for
  /// an empty set, unless that is from `of_available`.
  void start(Where where = Where::current()) {
    launch(prepare_start(where), "EventSet::start", where);
  }

  /// Stops counting, and returns the counts.
  Counts stop(Where where = Where::current()) { return stop_as("EventSet::stop", where); }

  /// The same, as raw bits into the first `size()` places of `values`, with no allocation. If they
  /// do not fit, it throws and the set counts on.
  template <class = void>  // So that `stop({})` is not ambiguous.
  void stop(std::span<long long> values, Where where = Where::current()) {
    const bool quick =
        counters_ != nullptr && counters_->can_stop_quickly() && counters_->fits(values);
    quick ? finish_stop(counters_->stop_quickly(), values, where) : stop_slowly(values, where);
  }

  /// The same, into `std::int64_t`s.
  template <int = 0>
  void stop(std::span<std::int64_t> values, Where where = Where::current()) {
    stop(detail::AsRaw{values}.raw, where);
  }

  /// Counts while `work()` runs. The set is stopped afterwards, also when `work` throws. The
  /// optimiser must compute what `work` returns, and what it stores through its captures, between
  /// the start and the stop. An empty set runs `work`, and gives empty counts.
  ///
  /// So `[&] { return hash(x); }` and `[&] { y = hash(x); }` are counted. Work may still be removed
  /// if it drops its own result, stores it in a global that nothing reads, or has only constant
  /// input.
  template <class Work>
  Counts measure(Work&& work, Where where = Where::current()) {
    launch(prepare_measure(where), "EventSet::measure", where);
    try {
      detail::run_and_keep(static_cast<Work&&>(work));
    } catch (...) {
      abandon();
      throw;
    }
    return stop_as("EventSet::measure", where);
  }

  /// The counts of a running set, which counts on.
  [[nodiscard]] Counts read(Where where = Where::current()) const;

  /// The same, as raw bits into the first `size()` places of `values`. For the CPU's events that
  /// takes no allocation and no lock.
  [[gnu::always_inline]] void read(std::span<long long> values,
                                   Where where = Where::current()) const {
    if (const int status = try_read(values)) fail_to_read(status, where);
  }

  /// The same, with a failure in `error` and not thrown. Do not cancel a thread that is inside it.
  [[gnu::always_inline]] void read(std::span<long long> values,
                                   std::error_code& error) const noexcept {
    if (const int status = try_read(values)) [[unlikely]] {
      error = cause_of(status);
    } else if (error) [[unlikely]] {
      error.clear();
    }
  }

  /// As `read(span)`, into `std::int64_t`s.
  template <class = void>
  [[gnu::always_inline]] void read(std::span<std::int64_t> values,
                                   Where where = Where::current()) const {
    read(detail::AsRaw{values}.raw, where);
  }

  /// The same, with a failure in `error` and not thrown.
  template <class = void>
  [[gnu::always_inline]] void read(std::span<std::int64_t> values,
                                   std::error_code& error) const noexcept {
    read(detail::AsRaw{values}.raw, error);
  }

  /// Sets the counts of a running set to zero. A stopped set starts from zero anyway.
  void reset(Where where = Where::current());

  /// Adds the counts of a running set to `totals`, and resets it. Empty `totals` take its events.
  /// The total of an instantaneous event is its last reading.
  void accumulate(Counts& totals, Where where = Where::current());

  /// The same, into raw values.
  void accumulate(std::span<long long> totals, Where where = Where::current());

  /// The same, into `std::int64_t`s.
  template <class = void>
  void accumulate(std::span<std::int64_t> totals, Where where = Where::current()) {
    accumulate(detail::AsRaw{totals}.raw, where);
  }

  /// Gives a running set these raw values, one for each event, to count on from. Few components
  /// can; for software-defined events it overwrites the program's own counters. Nobody else may be
  /// counting the component on this thread, or one of the events on another.
  void write(std::span<const long long> values, Where where = Where::current());

  /// The same, from `std::int64_t`s.
  template <class = void>
  void write(std::span<const std::int64_t> values, Where where = Where::current()) {
    write(std::vector<long long>(values.begin(), values.end()), where);
  }

  /// How many events it has.
  [[nodiscard]] std::size_t size() const noexcept { return events().size(); }

  /// Its events, until the next change or start.
  [[nodiscard]] std::span<const Event> events() const& noexcept;
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::vector<Event> events() const&& { return {events().begin(), events().end()}; }

  /// The events that `of_available` has left out, each with its reason.
  [[nodiscard]] std::vector<UnavailableEvent> unavailable() const;

  /// Whether it has been started, and has not ended: by a stop, with its thread, or with PAPI.
  [[nodiscard]] bool running() const noexcept;

  /// PAPI's number for the set, or `PAPI_NULL` if it has no component yet. It is for calls that
  /// look at its events and options, and may differ after any change or start. A set that shares
  /// its thread's counters may count through another. Throws `PapiError` for a set that papiary
  /// always counts directly, as with `opt::inherit` or on a CPU that PAPI does not know.
  [[nodiscard]] int native_handle() const;

 private:
  friend class Overflow;

  void open(const std::vector<std::string>& names, Where where);
  void open(std::span<const int> codes, Where where);
  void open_available(const std::vector<std::string>& names, Where where);
  void set_option(detail::FunctionRef<const detail::Site&, detail::Recipe&> change, Where where);
  void abandon() noexcept;
  [[nodiscard]] const detail::Recipe& recipe() const;

  // An empty set has none. The second form makes one, for a set that is made at `where`.
  [[nodiscard]] detail::UserSet* user_set() const noexcept;
  detail::UserSet& user_set(Where where);

  // Nothing follows PAPI_start and as little as possible precedes PAPI_stop: both are counted.
  [[gnu::always_inline]] void launch(int id, const char* call, Where where) {
    if (id == PAPI_NULL) return;
    if (const int status = PAPI_start(id)) [[unlikely]]
      start_another_way(status, call, where);
  }

  [[gnu::always_inline]] Counts stop_as(const char* call, Where where) {
    if (counters_ == nullptr || !counters_->can_stop_quickly()) return stop_slowly(call, where);
    return finish_stop(counters_->stop_quickly(), call, where);
  }

  [[nodiscard, gnu::always_inline]] int try_read(std::span<long long> values) const {
    if (counters_ == nullptr) [[unlikely]]
      return PAPI_ENOTRUN;
    return counters_->read_or(values, read_slowly);
  }

  // The number to give to PAPI_start, or PAPI_NULL if the set is counting already.
  int prepare_start(Where where);
  int prepare_measure(Where where);
  Counts stop_slowly(const char* call, Where where);
  Counts finish_stop(int status, const char* call, Where where);
  void stop_slowly(std::span<long long> values, Where where);
  void finish_stop(int status, std::span<long long> values, Where where);
  static int read_slowly(const detail::QuickPath& counters, std::span<long long> values,
                         pid_t thread);
  [[nodiscard]] std::error_code cause_of(int status) const noexcept;
  [[gnu::cold]] void start_another_way(int status, const char* call, Where where);
  [[noreturn, gnu::cold]] void fail_to_read(int status, Where where) const;

  detail::QuickPath* counters_ = nullptr;  // The base of the `UserSet` that this set owns.
};

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/papi/event_set.ipp"
#endif
