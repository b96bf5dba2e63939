#pragma once

#include "papiary/profile/profile_program.hpp"

#include <string>
#include <utility>

#include "papiary/profile/detail/running/whole_run.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE void profile_program(const ProfilerOptions& options,
                                           std::source_location where) noexcept {
  detail::survive("the program is not profiled", [&] {
    const detail::Lock lock;
    if (detail::whole_run(lock) != nullptr) return;
    const detail::JobRank place = detail::rank_in_environment();
    auto destinations = detail::Destinations::from_environment({place.rank, place.size == 1});
    if (destinations.off()) return;
    const std::string stem = destinations.stem();
    const auto saves = detail::SaveOptions::from_environment(!stem.empty());
    detail::start_whole_run(lock, std::move(destinations), saves, options, true, where)
        .start_saving(stem, {place, detail::launch_id_in_environment()});
  });
}

}  // namespace papiary
