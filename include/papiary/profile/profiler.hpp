#pragma once

/// @file
/// Named regions, measured on every thread.

#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <source_location>
#include <string>
#include <vector>

#include "papiary/papi/event_list.hpp"
#include "papiary/profile/detail/recording/calibration.hpp"
#include "papiary/profile/detail/recording/event_choice.hpp"
#include "papiary/profile/detail/summary/summary.hpp"
#include "papiary/profile/profiler_options.hpp"
#include "papiary/profile/region.hpp"
#include "papiary/profile/report.hpp"

namespace papiary {

/// Measures calls, wall time and events in nested regions, on any thread.
///
/// A thread opens its counters at its first region, and holds them until it or the profiler ends.
/// PAPI runs one set for each thread and component, so another profiler or `EventSet` that wants
/// them meanwhile gets an error that names this one. Events of the process or the node are counted
/// once, in the regions of the thread that made the profiler.
class Profiler {
  using Where = std::source_location;

 public:
  /// Measures calls and time alone, and does not start PAPI.
  Profiler(Where where = Where::current()) : Profiler(ProfilerOptions{}, where) {}

  /// The same, with options.
  explicit Profiler(const ProfilerOptions& options, Where where = Where::current())
      : state_{make({}, options, where, false)} {}

  /// Counts these events, of any components; a name may end in `=instant` or `=delta`. Throws
  /// `PapiError` if one cannot be counted, unless `options` say to carry on.
  Profiler(std::initializer_list<Name> events, const ProfilerOptions& options = {},
           Where where = Where::current())
      : state_{make(copied(events), options, where, false)} {}

  /// The same, for one event.
  explicit Profiler(Name event, const ProfilerOptions& options = {})
      : Profiler({event}, options, event.where()) {}

  /// The same, for a range of names or of `Event`s.
  template <detail::NameRange Names>
  explicit Profiler(Names&& events, const ProfilerOptions& options = {},
                    Where where = Where::current())
      : state_{make(copied(events), options, where, false)} {}

  /// Counts the events in PAPI_EVENTS, multiplexed if PAPI_MULTIPLEX is set, and throws as the
  /// constructor does. With no events there, it takes the best that open here, down to time alone,
  /// and `Report::notes` says which.
  static Profiler from_environment(ProfilerOptions options = {}, Where where = Where::current()) {
    const std::vector<std::string> events = parse_event_list({std::getenv("PAPI_EVENTS"), where});
    if (std::getenv("PAPI_MULTIPLEX") != nullptr && options.multiplex == Multiplex::off) {
      options.multiplex = Multiplex::kernel;
    }
    if (events.empty()) options.multiplex = Multiplex::off;  // The default events fit.
    return Profiler{make(events, options, where, events.empty())};
  }

  /// A profiler whose regions do nothing, as is one that has been moved from. It touches no counter
  /// and no clock.
  static Profiler disabled() noexcept { return Profiler{State{}}; }

  /// Enters a region, inside the one that this thread has open. It never throws: a thread that
  /// cannot count is listed in `Report::problems`. Regions nest 1024 deep.
  [[gnu::always_inline]] Region region(Name name) const noexcept {
    return state_ ? Region{*state_, nullptr, name.text()} : Region{};
  }

  /// The statistics over threads, of all visits that have ended. Other threads may run on.
  [[nodiscard]] Report report() const { return state_ ? detail::summarise(*state_) : Report{}; }

 private:
  using State = std::unique_ptr<detail::ProfilerState>;

  explicit Profiler(State state) noexcept : state_{std::move(state)} {}

  template <class Names>
  static std::vector<std::string> copied(Names& names) {
    std::vector<std::string> copies;
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): not every range has a size.
    for (auto&& name : names) copies.emplace_back(Name{name}.text());
    return copies;
  }

  static State make(const std::vector<std::string>& events, const ProfilerOptions& options,
                    Where where, bool defaults) {
    auto state = std::make_unique<detail::ProfilerState>(where);
    detail::EventChoice choice{*state, options};
    if (defaults) {
      choice.open_defaults();
    } else {
      state->logs.front()->problems = choice.open(events, options.skip_unavailable);
    }
    detail::calibrate(*state, options.subtract_overhead);
    return state;
  }

  State state_;
};

}  // namespace papiary
