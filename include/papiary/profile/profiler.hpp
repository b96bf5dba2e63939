#pragma once

/// @file
/// Named regions, measured on every thread.

#include <atomic>
#include <initializer_list>
#include <source_location>
#include <string>
#include <vector>

#include "papiary/annotate.hpp"
#include "papiary/papi/detail/names/copied_names.hpp"
#include "papiary/profile/annotation_guard.hpp"
#include "papiary/profile/detail/recording/profiler_marker.hpp"
#include "papiary/profile/profiler_options.hpp"
#include "papiary/profile/report.hpp"

namespace papiary {

class Profiler;

namespace detail {
struct CountingScope;
struct Plan;

// What the process's profiler needs beyond the public interface.
struct ProfilerAccess {
  static Profiler from_environment(ProfilerOptions options, const CountingScope& scope,
                                   std::source_location where);

  // The visit that lasts as long as the process's profiler.
  static Region enter_root(const Profiler& profiler) noexcept;

  // For a thread that enters no regions: every thread's open visits count, by the clock alone.
  static Report report_of_unfinished_run(const Profiler& profiler);
};
}  // namespace detail

/// Measures calls, wall time and events in nested regions, on any thread.
///
/// A thread starts its counters at its first region, and they run until the thread or the profiler
/// ends. Other profilers and `EventSet`s use the same counters. Events of the process or the node
/// are counted once, in the regions of the thread that made the profiler, and include what all
/// threads do meanwhile. An instantaneous event is the mean of the readings at entry and exit,
/// averaged over visits.
///
/// In a report, the threads of an OpenMP team have OpenMP's numbers. The thread that made the
/// profiler is 0, and the rest are numbered as they come; a new thread takes the place of one that
/// has ended. A report lists a problem if threads that never entered a region used over a tenth of
/// the process's CPU time, and has a warning if workers used that much between their regions.
class Profiler {
  using Where = std::source_location;

 public:
  /// Measures calls and time alone, and calls nothing of PAPI's.
  Profiler(Where where = Where::current()) : Profiler(ProfilerOptions{}, where) {}

  /// The same, with options.
  explicit Profiler(const ProfilerOptions& options, Where where = Where::current());

  /// Counts these events, of any components; a name may end in `=instant` or `=delta`. Throws
  /// `PapiError` if one cannot be counted, unless `options` say to carry on. The groups "cpu",
  /// "cache", "branch", "flops", "memory" and "energy" take what opens, and list the rest as
  /// problems. Events that are named singly are opened before the groups.
  Profiler(std::initializer_list<Name> events, const ProfilerOptions& options = {},
           Where where = Where::current());

  /// The same, for one event.
  explicit Profiler(Name event, const ProfilerOptions& options = {})
      : Profiler({event}, options, event.where()) {}

  /// The same, for a range of names or of `Event`s.
  template <NameRange Names>
  explicit Profiler(Names&& events, const ProfilerOptions& options = {},
                    Where where = Where::current())
      : Profiler{counting(detail::copied_names(events), options, where)} {}

  /// Takes over the other's regions, open ones included.
  Profiler(Profiler&& other) noexcept;

  /// The same, and ends this profiler, whose open regions do nothing from then on.
  Profiler& operator=(Profiler&& other) noexcept;

  /// Stops the counters on every thread. The threads may be in regions, or go on entering regions,
  /// as when the program exits while they work.
  ~Profiler();

  /// Counts the events in PAPI_EVENTS, and throws as the constructor does. `NONE` means time alone.
  /// With no events there, it takes the best that open here, down to time alone, and
  /// `Report::notes` says which. Any value of PAPI_MULTIPLEX but 0, off, no or false changes
  /// `Multiplex::off` to `Multiplex::kernel`. PAPIARY_LABELS, as in "commit=4f2a,size=512", labels
  /// its reports. PAPIARY_SUBTRACT_OVERHEAD=1 switches `subtract_overhead` on.
  static Profiler from_environment(ProfilerOptions options = {}, Where where = Where::current());

  /// A profiler whose regions do nothing, like a profiler that has been moved from. It touches no
  /// counter and no clock.
  static Profiler disabled() noexcept;

  /// Enters a region, inside the one that this thread has open. It never throws: a thread that
  /// cannot count is listed in `Report::problems`, and tries again later. Regions nest 1024 deep.
  /// Deeper ones count only toward those around them. If a region has visits with events and visits
  /// without, the latter are left out, so that all its values cover the same visits.
  [[gnu::always_inline]] Region region(Name name) const noexcept {
    const bool enabled = marker_.state.load(std::memory_order_relaxed) != nullptr;
    return detail::RegionAccess::enter(enabled ? &marker_ : nullptr, name.text());
  }

  /// The statistics over threads, of all visits that have ended. Other threads may run on.
  ///
  /// It has a warning if measuring took over 5% of the run, and over 1 ms, on any one thread. That
  /// is estimated as the number of visits times the cost of an empty one, plus the time to start
  /// and end team regions. It leaves out the reads of events of the process or the node.
  [[nodiscard]] Report report() const;

  /// The same, with the visits that the calling thread has open counted up to now. Up to an
  /// open team region they get calls and time alone, since the team's counters cannot be read.
  [[nodiscard]] Report report_so_far() const;

  /// Forgets the visits so far, as those of a warm-up. Visits that the calling thread has open
  /// count from now on; those of other threads are left out.
  void reset() const noexcept;

  /// While the result lives, the regions of annotate.hpp go to this profiler, from the whole
  /// process.
  AnnotationGuard collect_annotations() const;

 private:
  friend struct detail::ProfilerAccess;

  explicit Profiler(detail::ProfilerState* state) noexcept;

  static Profiler counting(const std::vector<std::string>& events, const ProfilerOptions& options,
                           Where where);
  static Profiler start(detail::Plan plan, const ProfilerOptions& options);

  detail::ProfilerMarker marker_;
};

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/profile/profiler.ipp"
#include "papiary/profile/profiler_events.ipp"
#endif
