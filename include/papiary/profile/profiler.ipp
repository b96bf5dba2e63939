#pragma once

#include "papiary/profile/profiler.hpp"

#include <memory>
#include <utility>

#include "papiary/profile/detail/recording/calibration.hpp"
#include "papiary/profile/detail/summary/summary.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE Profiler::Profiler(detail::ProfilerState* state) noexcept
    : marker_{detail::marker_of(state)} {}

PAPIARY_DETAIL_INLINE Profiler::Profiler(const ProfilerOptions& options, Where /*where*/)
    : Profiler{start({}, options)} {}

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

PAPIARY_DETAIL_INLINE Profiler Profiler::disabled() noexcept {
  return Profiler{static_cast<detail::ProfilerState*>(nullptr)};
}

PAPIARY_DETAIL_INLINE Report Profiler::report() const {
  const detail::ProfilerState* const state = marker_.state;
  return state != nullptr ? detail::summarise(state->plan, detail::snapshot_of(*state)) : Report{};
}

PAPIARY_DETAIL_INLINE Report Profiler::report_so_far() const {
  detail::ThreadLog* const log = detail::find_log(marker_.state);
  if (log == nullptr) return report();
  detail::Unended unended{log};
  if (!log->is_interrupted())
    log->with_recorder([&](detail::Recorder& recorder) { unended.read = recorder.so_far(); });
  return detail::summarise(log->profiler().plan, detail::snapshot_of(log->profiler(), unended));
}

PAPIARY_DETAIL_INLINE Region detail::ProfilerAccess::enter_root(const Profiler& profiler) noexcept {
  ThreadLog* const log = log_in(profiler.marker_.state);
  if (log == nullptr) return RegionAccess::of(nullptr);
  return RegionAccess::of(log->enter(nullptr, root_name(RootLayout::beside), RegionKind::root));
}

PAPIARY_DETAIL_INLINE Report
detail::ProfilerAccess::report_of_unfinished_run(const Profiler& profiler) {
  ProfilerState* const state = profiler.marker_.state;
  if (state == nullptr) return {};
  state->take_for_saver(Lock{});
  return summarise(state->plan, snapshot_of(*state, {.of_all_threads = true}));
}

PAPIARY_DETAIL_INLINE void Profiler::reset() const noexcept {
  if (marker_.state != nullptr) detail::reset_marked(marker_);
}

PAPIARY_DETAIL_INLINE AnnotationGuard Profiler::collect_annotations() const {
  return AnnotationGuard{marker_.state};
}

PAPIARY_DETAIL_INLINE Profiler Profiler::start(detail::Plan plan, const ProfilerOptions& options) {
  using OnRefusal = detail::Meter::OnRefusal;
  plan.subtracts = options.subtract_overhead;
  plan.facts.merge(detail::facts_of_this_run());
  if (!plan.groups.empty()) plan.canary = std::make_unique<detail::Canary>();
  const auto state =
      std::make_shared<detail::ProfilerState>(std::move(plan), detail::visit_functions);
  state->held_by_profiler = state;
  Profiler profiler{state.get()};
  detail::start_own_thread(*state,
                           options.skip_unavailable ? OnRefusal::carries_on : OnRefusal::throws);
  return profiler;
}

}  // namespace papiary
