#pragma once

// The functions behind the tables of detail/marker.hpp.

#include <cstddef>
#include <memory>
#include <new>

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

inline void reset_marked(const Marker& marker) noexcept {
  std::shared_ptr<ProfilerState> profiler;
  {
    const Lock lock;
    ProfilerState* const state = source_of(marker);
    if (state == nullptr) return;
    profiler = state->shared_from_this();
    profiler->reset(lock);
  }
  // Not under the lock, which the threads of an open team region need.
  if (ThreadLog* const log = find_log(profiler.get())) restart_open_visits(*log);
}

inline void label_marked(const Marker& marker, const char* name, std::size_t name_size,
                         const char* value, std::size_t value_size) noexcept {
  const Lock lock;
  ProfilerState* const profiler = source_of(marker);
  if (profiler == nullptr) return;
  try {
    profiler->set_label(lock, {name, name_size}, {value, value_size});
  } catch (const std::bad_alloc&) {
    profiler->out_of_memory = true;
  }
}

inline ProfilerMarker marker_of(ProfilerState* profiler) noexcept {
  return {{enter_marked, begin_marked, end_marked, marker_revision, reset_marked, label_marked},
          profiler};
}

inline constexpr Mark visit_functions{ThreadLog::leave, enter_inside, share_with};

}  // namespace papiary::detail
