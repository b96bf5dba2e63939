#pragma once

/// @file
/// Counting: a set of events that start and stop together.

#include <papi.h>

#include <cstddef>
#include <initializer_list>
#include <source_location>
#include <span>
#include <system_error>

#include "papiary/papi/component.hpp"
#include "papiary/papi/counts.hpp"
#include "papiary/papi/detail/sets/run.hpp"
#include "papiary/papi/event.hpp"
#include "papiary/papi/set_options.hpp"

namespace papiary {
namespace detail {
struct SetAccess;
}

/// Events of one component that are counted together.
///
/// A stopped set may be handed to any thread, and counts the one that starts it. A running set
/// belongs to that thread. Every change is all-or-nothing, and the order of changes does not
/// matter. Failures throw `PapiError`. The destructor is harmless anywhere: while the set runs, on
/// another thread, in a forked child and after PAPI has been shut down.
class EventSet {
  template <class T, detail::Access Direction>
  using Option = detail::Option<detail::Recipe, T, Direction>;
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
  template <detail::NameRange Names>
  explicit EventSet(Names&& names, Where where = Where::current()) {
    open(names, where);
  }

  /// An empty set for the events of one component.
  explicit EventSet(Component component, Where where = Where::current()) {
    const detail::Call call{"EventSet", where};
    detail::Recipe recipe{where};
    detail::bind_component(call, recipe, component.index(), "a set");
    handle_ = detail::build(call, recipe);
  }

  /// Opens one more event, in a stopped set.
  void add(Name name) {
    const detail::Call call{"EventSet::add", name.where()};
    detail::append(call, stopped(call), detail::event_of(detail::look_up(call, name.text())));
  }

  /// Takes an event out of a stopped set. The others keep their order.
  void remove(Name name) {
    const detail::Call call{"EventSet::remove", name.where()};
    detail::Recipe recipe = stopped(call)->recipe;
    const std::size_t position = detail::position_of(call, recipe.events, name.text());
    for (const detail::Trigger* trigger : recipe.triggers) {
      if (trigger->cancelled || trigger->event != recipe.events[position]) continue;
      call.fail(PapiErrc::conflict, {name.text(), " has an Overflow or a Sampler. End that first"});
    }
    recipe.events.erase(recipe.events.begin() + static_cast<std::ptrdiff_t>(position));
    handle_ = detail::build(call, recipe);
  }

  /// Reads an option.
  template <class T, detail::Access Direction>
    requires detail::Readable<Direction>
  [[nodiscard]] T get(Option<T, Direction> option, Where where = Where::current()) const {
    return option.read({"EventSet::get", where}, handle_ ? handle_->recipe : detail::Recipe{});
  }

  /// Writes an option of a stopped set.
  template <class T, detail::Access Direction, detail::ValueFor<T> Given = T>
    requires detail::Writable<Direction>
  void set(Option<T, Direction> option, const Given& value, Where where = Where::current()) {
    const detail::Call call{"EventSet::set", where};
    detail::Recipe recipe = stopped(call)->recipe;
    option.write(call, recipe, value);
    detail::try_on_cpu_if_unbound(call, recipe);
    handle_ = detail::build(call, recipe);
  }

  /// Starts counting from zero, for the calling thread.
  void start(Where where = Where::current()) { start({"EventSet::start", where}); }

  /// Stops counting, and returns the counts.
  Counts stop(Where where = Where::current()) { return stop("EventSet::stop", where); }

  /// Counts while `work()` runs. The set is stopped afterwards, also when `work` throws.
  template <class Work>
  Counts measure(Work&& work, Where where = Where::current()) {
    start({"EventSet::measure", where});
    try {
      static_cast<void>(static_cast<Work&&>(work)());
    } catch (...) {
      detail::abandon_run(handle_.get());
      throw;
    }
    return stop("EventSet::measure", where);
  }

  /// The counts of a running set, which counts on.
  [[nodiscard]] Counts read(Where where = Where::current()) const {
    detail::require_running({"EventSet::read", where}, handle_.get());
    read(handle_->values, where);
    return {handle_->recipe.events, handle_->values};
  }

  /// The same, as raw bits into the first `size()` places of `values`: no allocation and no lock.
  void read(std::span<long long> values, Where where = Where::current()) const {
    if (read_plainly(values)) [[likely]]
      return;
    if (const int status = detail::checked_read(handle_.get(), values)) {
      detail::fail_in_run({"EventSet::read", where}, handle_.get(), status, "PAPI_read");
    }
  }

  /// The same, with a failure in `error` and not thrown.
  void read(std::span<long long> values, std::error_code& error) const noexcept {
    const int status = read_plainly(values) ? PAPI_OK : detail::checked_read(handle_.get(), values);
    if (status != PAPI_OK) [[unlikely]] {
      error.assign(status, detail::papi_category());
    } else if (error) [[unlikely]] {
      error.clear();
    }
  }

  /// Sets the counts of a running set to zero. A stopped set starts from zero anyway.
  void reset(Where where = Where::current()) {
    if (!running()) return;
    const detail::Site site{"EventSet::reset", where};
    detail::require_running(site, handle_.get());
    detail::reset_running(site, *handle_);
  }

  /// Adds the counts of a running set to `totals`, and resets it. Empty `totals` take its events.
  void accumulate(Counts& totals, Where where = Where::current()) {
    const detail::Site site{"EventSet::accumulate", where};
    detail::require_running(site, handle_.get());
    if (totals.size() == 0) totals = {handle_->recipe.events, std::vector<long long>(size())};
    if (totals.events_ != handle_->recipe.events) {
      site.fail(PapiErrc::invalid_argument, {"the totals are those of other events"});
    }
    accumulate(totals.values_, where);
  }

  /// The same, into raw values.
  void accumulate(std::span<long long> totals, Where where = Where::current()) {
    detail::accumulate({"EventSet::accumulate", where}, handle_.get(), totals);
  }

  /// Gives a running set these raw values, one for each event, to count on from. Few components
  /// can; for software-defined events it overwrites the program's own counters.
  void write(std::span<const long long> values, Where where = Where::current()) {
    detail::write({"EventSet::write", where}, handle_.get(), values);
  }

  /// How many events it has.
  [[nodiscard]] std::size_t size() const noexcept { return events().size(); }

  /// Its events, until the next change or start.
  [[nodiscard]] std::span<const Event> events() const& noexcept {
    return handle_ ? std::span<const Event>{handle_->recipe.events} : std::span<const Event>{};
  }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::vector<Event> events() const&& { return {events().begin(), events().end()}; }

  /// Whether it has been started and not stopped.
  [[nodiscard]] bool running() const noexcept { return handle_ && handle_->running(); }

  /// PAPI's number for the set, or `PAPI_NULL` if it has no component yet. It is for calls that
  /// only look, and may differ after any change or start.
  [[nodiscard]] int native_handle() const noexcept { return handle_ ? handle_->id : PAPI_NULL; }

 private:
  friend struct detail::SetAccess;

  template <class Names>
  [[gnu::cold]] void open(Names& names, Where where) {
    const detail::Site site{"EventSet", where};
    detail::Recipe recipe{where};
    // The range's own code runs outside the lock.
    for (auto&& name : names) detail::add_named(site, recipe, Name{name}.text());
    handle_ = detail::build(detail::Call{site}, recipe);
  }

  detail::OwnedHandle& stopped(const detail::Call& call) {
    detail::require_stopped(call, handle_.get());
    if (!handle_) handle_ = detail::build(call, detail::Recipe{call.where()});
    return handle_;
  }

  // Nothing follows PAPI_start and as little as possible precedes PAPI_stop: both are counted.
  void start(const detail::Site& site) {
    if (!handle_ || handle_->stamp != detail::this_thread.ready || handle_->running()) {
      detail::prepare_start(site, handle_);
    }
    detail::Handle& handle = *handle_;
    handle.runner.set(detail::this_thread.id);
    if (handle.leader == 0) handle.reader.set(detail::this_thread.id);
    if (const int status = PAPI_start(handle.id)) detail::fail_to_start(site, handle, status);
  }

  Counts stop(const char* call, Where where) {
    detail::Handle* const handle = handle_.get();
    if (handle == nullptr || handle->runner.get() != detail::this_thread.id) [[unlikely]] {
      detail::require_running({call, where}, handle);
    }
    const int status = PAPI_stop(handle->id, handle->values.data());
    detail::finish_run({call, where}, *handle, status);
    return {handle->recipe.events, handle->values};
  }

  // The common case. After anything else, a failure included, the read is made with every check.
  bool read_plainly(std::span<long long> values) const noexcept {
    const detail::Gate* const gate = handle_.get();
    if (gate == nullptr) return false;
    // In this order GCC makes one load of the first two, and one branch of the tests.
    const int id = gate->id;
    const std::size_t needed = gate->size;
    const bool own = gate->reader.get() == detail::this_thread.id;
    const bool fits = needed <= values.size();
    return own && fits && PAPI_read(id, values.data()) == PAPI_OK;
  }

  detail::OwnedHandle handle_;
};

namespace detail {

// For the layers that build on a set's recipe.
struct SetAccess {
  static OwnedHandle& stopped(const Call& call, EventSet& set) { return set.stopped(call); }
  static OwnedHandle& handle(EventSet& set) noexcept { return set.handle_; }
  static void start(const Site& site, EventSet& set) { set.start(site); }
};

}  // namespace detail
}  // namespace papiary
