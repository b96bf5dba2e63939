#pragma once

#include "papiary/profile/profiler.hpp"

#include <cstdlib>
#include <memory>
#include <optional>
#include <utility>

#include "papiary/papi/event_list.hpp"
#include "papiary/papi/event_set.hpp"
#include "papiary/profile/detail/recording/calibration.hpp"
#include "papiary/profile/detail/recording/environment.hpp"
#include "papiary/profile/detail/summary/summary.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE Profiler::Profiler(detail::ProfilerState* state) noexcept
    : marker_{detail::marker_of(state)} {}

PAPIARY_DETAIL_INLINE Profiler::Profiler(std::initializer_list<Name> events,
                                         const ProfilerOptions& options, Where where)
    : Profiler{counting(detail::copied_names(events), options, where)} {}

PAPIARY_DETAIL_INLINE Profiler::Profiler(Profiler&& other) noexcept
    : Profiler{other.marker_.state.exchange(nullptr)} {}

PAPIARY_DETAIL_INLINE Profiler& Profiler::operator=(Profiler&& other) noexcept {
  Profiler taken{std::move(other)};
  taken.marker_.state = marker_.state.exchange(taken.marker_.state);
  return *this;
}

PAPIARY_DETAIL_INLINE Profiler::~Profiler() {
  detail::ProfilerState* const state = marker_.state.exchange(nullptr);
  if (state == nullptr) return;
  const std::shared_ptr<detail::ProfilerState> last_use = std::move(state->held_by_profiler);
  state->close();
  detail::leave_closed_profilers();
}

PAPIARY_DETAIL_INLINE Profiler Profiler::from_environment(ProfilerOptions options, Where where) {
  return detail::ProfilerAccess::from_environment(options, {}, where);
}

PAPIARY_DETAIL_INLINE Profiler detail::ProfilerAccess::from_environment(
    ProfilerOptions options, Counted counted, std::source_location where) {
  const HighDescriptors high;
  std::vector<std::string> events = events_in_environment(counted.events_variable, where);
  if (multiplex_in_environment(counted.multiplex_variable) && options.multiplex == Multiplex::off) {
    options.multiplex = Multiplex::kernel;
  }
  const Switch subtract = switch_in_environment("PAPIARY_SUBTRACT_OVERHEAD");
  options.subtract_overhead = options.subtract_overhead || subtract.on;
  const bool named = !events.empty();
  if (events.size() == 1 && same_ignoring_case(events.front(), "none")) events.clear();
  EventChoice choice{options, where, counted};
  Plan plan = named ? std::move(choice).of(events) : std::move(choice).of_best_events();
  if (!subtract.problem.empty()) plan.problems.push_back(subtract.problem);
  add_labels_in_environment(plan);
  return Profiler::start(std::move(plan), !named || options.skip_unavailable);
}

PAPIARY_DETAIL_INLINE Profiler Profiler::disabled() noexcept {
  return Profiler{static_cast<detail::ProfilerState*>(nullptr)};
}

PAPIARY_DETAIL_INLINE Report Profiler::report() const {
  const detail::ProfilerState* const state = marker_.state;
  return state != nullptr ? detail::summarise(*state) : Report{};
}

PAPIARY_DETAIL_INLINE Report Profiler::report_so_far() const {
  detail::ThreadLog* const log = detail::find_log(marker_.state);
  if (log == nullptr) return report();
  detail::Unended unended{log};
  if (!log->is_interrupted())
    log->with_recorder([&](detail::Recorder& recorder) { unended.read = recorder.so_far(); });
  return detail::summarise(log->profiler(), unended);
}

PAPIARY_DETAIL_INLINE void detail::ProfilerAccess::add_problem(const Profiler& profiler,
                                                               std::string problem) {
  if (ProfilerState* const state = profiler.marker_.state)
    state->add_problem(Lock{}, std::move(problem));
}

PAPIARY_DETAIL_INLINE Report
detail::ProfilerAccess::report_of_unfinished_run(const Profiler& profiler) {
  ProfilerState* const state = profiler.marker_.state;
  if (state == nullptr) return {};
  state->take_for_saver(Lock{});
  return summarise(*state, {.of_all_threads = true});
}

PAPIARY_DETAIL_INLINE void Profiler::reset() const noexcept {
  if (marker_.state != nullptr) detail::reset_marked(marker_);
}

PAPIARY_DETAIL_INLINE AnnotationGuard Profiler::collect_annotations() const {
  return AnnotationGuard{marker_.state};
}

PAPIARY_DETAIL_INLINE Profiler Profiler::counting(const std::vector<std::string>& events,
                                                  const ProfilerOptions& options, Where where) {
  std::optional<detail::HighDescriptors> high;
  if (!events.empty()) high.emplace();
  return start(detail::EventChoice{options, where}.of(events), options.skip_unavailable);
}

PAPIARY_DETAIL_INLINE Profiler Profiler::start(detail::Plan plan, bool carry_on) {
  using OnRefusal = detail::Meter::OnRefusal;
  if (!plan.groups.empty()) plan.canary = std::make_unique<detail::Canary>();
  const auto state =
      std::make_shared<detail::ProfilerState>(std::move(plan), detail::visit_functions);
  state->held_by_profiler = state;
  Profiler profiler{state.get()};
  detail::ThreadLog& log = detail::join(detail::Lock{}, *state, 0);
  const auto start_groups = [&](detail::Groups groups) {
    log.with_recorder([&](detail::Recorder& recorder) {
      recorder.meter.start(groups, carry_on ? OnRefusal::carries_on : OnRefusal::throws);
    });
  };
  start_groups(state->plan.per_thread);
  detail::calibrate(*state, log);
  start_groups(~detail::Groups{});
  return profiler;
}

}  // namespace papiary
