#pragma once

#include "papiary/profile/profile_program.hpp"

#include <utility>

#include "papiary/profile/detail/running/whole_run.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE void profile_program(const ProfilerOptions& options,
                                           std::source_location where) noexcept {
  detail::survive("the program is not profiled", [&] {
    const detail::Lock lock;
    if (detail::whole_run(lock) != nullptr) return;
    auto destinations = detail::Destinations::from_environment();
    if (!destinations.off())
      detail::start_whole_run(lock, std::move(destinations), options, true, where);
  });
}

}  // namespace papiary
