#pragma once

/// @file
/// Counting work that is too small, or has too many events, for one `EventSet::measure`.

#include <concepts>
#include <initializer_list>
#include <source_location>
#include <string>
#include <vector>

#include "papiary/papi/detail/names/copied_names.hpp"
#include "papiary/papi/detail/repeats/counted_call.hpp"
#include "papiary/papi/event_set.hpp"
#include "papiary/papi/repeated_counts.hpp"

namespace papiary {

/// How `measure_repeatedly` measures.
struct RepeatOptions {
  int repeats = 100;  ///< The calls that are counted in each pass: from 1 to 1,000,000.
};

namespace detail {
RepeatedCounts repeat(const std::vector<std::string>& names, CountedCall call, int repeats,
                      std::source_location where);
}

/// Counts each of many calls of `work()` on this thread, and takes off the cost of measuring.
///
/// The events may be of several components, and more than there are counters. They are then counted
/// in several passes, and none is an estimate. Each pass calls `work` once to warm up, and then
/// `repeats` times. The optimiser must keep the work, as for `EventSet::measure`.
///
/// It shares the thread's counters with sets and profilers that are running. It throws `PapiError`
/// if an event cannot be counted, even alone beside those, and passes on what `work` throws.
///
/// Between the calls it measures an empty function. That overhead is taken off every event that is
/// a sum, but never below 0. It varies for a time such as `perf::TASK-CLOCK`, so put a loop around
/// work that is shorter than it. The work should do the same each time, and runs with warm caches,
/// in the component's default domain. Running sets and profilers count all its calls.
template <NameRange Names, std::invocable Work>
[[nodiscard]] RepeatedCounts measure_repeatedly(
    Names&& names, Work&& work, const RepeatOptions& options = {},
    std::source_location where = std::source_location::current()) {
  const auto call = [&](detail::Readings& readings) { detail::count_call(readings, work); };
  return detail::repeat(detail::copied_names(names), {call}, options.repeats, where);
}

/// The same, for names in braces.
template <std::invocable Work>
[[nodiscard]] RepeatedCounts measure_repeatedly(
    std::initializer_list<Name> names, Work&& work, const RepeatOptions& options = {},
    std::source_location where = std::source_location::current()) {
  return measure_repeatedly<std::initializer_list<Name>&>(names, work, options, where);
}

/// The same, for one event.
template <std::invocable Work>
[[nodiscard]] RepeatedCounts measure_repeatedly(Name name, Work&& work,
                                                const RepeatOptions& options = {}) {
  return measure_repeatedly({name}, work, options, name.where());
}

/// The same for work that changes its input, as sorting does: it counts `work(set_up())`, without
/// `set_up`. If the work takes the input by reference, the input's destruction is not counted
/// either. `set_up` may also return nothing, and restore what the work captures.
template <NameRange Names, std::invocable SetUp, detail::TakesResultOf<SetUp> Work>
[[nodiscard]] RepeatedCounts measure_repeatedly(
    Names&& names, SetUp&& set_up, Work&& work, const RepeatOptions& options = {},
    std::source_location where = std::source_location::current()) {
  const auto call = [&](detail::Readings& readings) { detail::count_call(readings, set_up, work); };
  return detail::repeat(detail::copied_names(names), {call}, options.repeats, where);
}

/// With a set-up, for names in braces.
template <std::invocable SetUp, detail::TakesResultOf<SetUp> Work>
[[nodiscard]] RepeatedCounts measure_repeatedly(
    std::initializer_list<Name> names, SetUp&& set_up, Work&& work,
    const RepeatOptions& options = {},
    std::source_location where = std::source_location::current()) {
  return measure_repeatedly<std::initializer_list<Name>&>(names, set_up, work, options, where);
}

/// With a set-up, for one event.
template <std::invocable SetUp, detail::TakesResultOf<SetUp> Work>
[[nodiscard]] RepeatedCounts measure_repeatedly(Name name, SetUp&& set_up, Work&& work,
                                                const RepeatOptions& options = {}) {
  return measure_repeatedly({name}, set_up, work, options, name.where());
}

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/papi/measure_repeatedly.ipp"
#endif
