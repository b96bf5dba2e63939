#pragma once

// The functions behind the tables of detail/marker.hpp.

#include <cstddef>

#include "papiary/profile/detail/recording/begin_end.hpp"
#include "papiary/profile/detail/recording/teams.hpp"

namespace papiary::detail {

inline const StateSource& source_of(const Marker& marker) noexcept {
  return static_cast<const ProfilerMarker&>(marker).state;
}

inline Mark* enter_marked(const Marker& marker, const char* name, std::size_t size) noexcept {
  ThreadLog* const log = log_in(source_of(marker));
  return log != nullptr ? log->enter(nullptr, {name, size}) : nullptr;
}

inline Mark* enter_inside(Mark& mark, const char* name, std::size_t size) noexcept {
  const auto& visit = static_cast<Visit&>(mark);
  return enter_under(visit.log.profiler().open, visit.node, {name, size});
}

inline void begin_marked(const Marker& marker, const char* name, std::size_t size) noexcept {
  if (ThreadLog* const log = log_in(source_of(marker))) begin_by_name(*log, {name, size});
}

inline void end_marked(const Marker& marker, const char* name, std::size_t size) noexcept {
  if (ThreadLog* const log = log_in(source_of(marker))) end_by_name(*log, {name, size});
}

inline ProfilerMarker marker_of(ProfilerState* profiler) noexcept {
  return {{enter_marked, begin_marked, end_marked}, profiler};
}

inline constexpr Mark visit_functions{ThreadLog::leave, enter_inside, share_with};

}  // namespace papiary::detail
