#pragma once

#include "papiary/papi/library.hpp"

#include <papi.h>

#include <string>

#include "papiary/papi/detail/sets/thread_sets.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE void library::disable_component(Name name) {
  const detail::Site site{"library::disable_component", name.where()};
  const detail::Lock lock;
  if (detail::papi_has_ended()) detail::fail_ended(site);
  detail::require_matching_version(site);
  const int index = detail::find_component(site, name.text());
  if (PAPI_disable_component(index) != PAPI_OK) {
    site.fail(PapiErrc::is_running, {"PAPI has started already. Disable ", name.text(),
                                     " before anything else uses PAPI"});
  }
}

PAPIARY_DETAIL_INLINE void library::shutdown(std::source_location where) {
  const detail::Site site{"library::shutdown", where};
  const detail::Lock lock;
  if (!detail::papi_has_ended() && PAPI_is_initialized() != PAPI_NOT_INITED) {
    // In a forked child this drops the parent's sets first, which PAPI would otherwise stop.
    const detail::Call call{site};
    const std::string holder = detail::ThreadSets::find(
        call, [](pid_t thread, const detail::Recipe&) { return thread != detail::thread_id(); });
    if (!holder.empty()) call.fail(PapiErrc::is_running, {holder, " is running on another thread"});
    detail::ThreadSets::of_this_thread(call).evict_all(call, detail::SetReader::State::lost);
    // PAPI would leave the descriptors of other threads open.
    for (detail::OwnSet* const set : detail::own_sets()) {
      if (set != nullptr) set->close(call);
    }
    PAPI_shutdown();
  }
  detail::process().ended = true;
}

}  // namespace papiary
