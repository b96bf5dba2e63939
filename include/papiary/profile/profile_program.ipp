#pragma once

#include "papiary/profile/profile_program.hpp"

#include <utility>

#include "papiary/profile/detail/running/whole_run.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE void profile_program(const ProfilerOptions& options,
                                           std::source_location where) noexcept {
  detail::warn_on_exception("the program is not profiled", [&] {
    const detail::Lock lock;
    if (detail::is_watched() || detail::whole_run(lock) != nullptr ||
        detail::Destinations::are_off())
      return;
    auto destinations = detail::Destinations::from_environment(detail::lone_author());
    detail::start_whole_run(lock, {options, where}).report_alone(std::move(destinations));
  });
}

}  // namespace papiary
