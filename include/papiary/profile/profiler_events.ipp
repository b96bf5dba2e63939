#pragma once

// The ways to make a profiler that counts events. They alone need PAPI's library.

#include "papiary/profile/profiler.hpp"

#include <optional>
#include <source_location>
#include <string>
#include <utility>
#include <vector>

#include "papiary/profile/detail/events/environment_plan.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE Profiler::Profiler(std::initializer_list<Name> events,
                                         const ProfilerOptions& options, Where where)
    : Profiler{counting(detail::copied_names(events), options, where)} {}

PAPIARY_DETAIL_INLINE Profiler Profiler::counting(const std::vector<std::string>& events,
                                                  const ProfilerOptions& options, Where where) {
  std::optional<detail::HighDescriptors> high;
  if (!events.empty()) high.emplace();
  return start(detail::EventChoice{options, where}.of(events), options);
}

PAPIARY_DETAIL_INLINE Profiler Profiler::from_environment(ProfilerOptions options, Where where) {
  return detail::ProfilerAccess::from_environment(options, {}, where);
}

PAPIARY_DETAIL_INLINE Profiler detail::ProfilerAccess::from_environment(
    ProfilerOptions options, const CountingScope& scope, std::source_location where) {
  const HighDescriptors high;
  Plan plan = plan_from_environment(options, scope, where);
  return Profiler::start(std::move(plan), options);
}

}  // namespace papiary
