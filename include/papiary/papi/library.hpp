#pragma once

/// @file
/// PAPI as a whole. It starts by itself on first use.

#include <papi.h>

#include <source_location>
#include <string>

#include "papiary/papi/detail/sets/thread_owners.hpp"
#include "papiary/papi/name.hpp"
#include "papiary/papi/option.hpp"

namespace papiary {
namespace detail {
struct Library {};
}  // namespace detail

/// What belongs to PAPI as a whole.
namespace library {

/// Reads an option. Throws `PapiError` if PAPI cannot be started.
template <class T, OptionAccess Access>
  requires ReadableOption<OptionTag<OptionScope::library, T, Access>>
[[nodiscard]] T get(OptionTag<OptionScope::library, T, Access> option,
                    std::source_location where = std::source_location::current()) {
  return option.read({"library::get", where}, {});
}

/// Writes an option. Throws `PapiError` for a value that PAPI would not survive.
template <class T, OptionAccess Access, ValueFor<T> Given = T>
  requires WritableOption<OptionTag<OptionScope::library, T, Access>>
void set(OptionTag<OptionScope::library, T, Access> option, const Given& value,
         std::source_location where = std::source_location::current()) {
  option.write({"library::set", where}, {}, value);
}

/// Keeps a component from starting, such as one that is slow to. Throws `PapiError` if there is no
/// such component, or if PAPI has started already.
inline void disable_component(Name name) {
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

/// Closes every set and shuts PAPI down, for good: any later use throws. No program has to call
/// it. Throws `PapiError`, and changes nothing, while a set is running on another thread.
inline void shutdown(std::source_location where = std::source_location::current()) {
  const detail::Site site{"library::shutdown", where};
  const detail::Lock lock;
  if (!detail::papi_has_ended() && PAPI_is_initialized() != PAPI_NOT_INITED) {
    // In a forked child this drops the parent's sets first, which PAPI would otherwise stop.
    const detail::Call call{site};
    const std::string holder = detail::ThreadOwners::find(
        call, [](pid_t thread, const detail::Recipe&) { return thread != detail::this_thread.id; });
    if (!holder.empty()) call.fail(PapiErrc::is_running, {holder, " is running on another thread"});
    detail::ThreadOwners::of_this_thread(call).evict_all(call, detail::Share::State::lost);
    // PAPI would leave the descriptors of other threads open.
    for (detail::Handle* const handle : detail::open_handles) {
      if (handle != nullptr) handle->close(call);
    }
    PAPI_shutdown();
  }
  detail::process.ended = true;
}

}  // namespace library
}  // namespace papiary
