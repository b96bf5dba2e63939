#pragma once

// The copies of `papiary_marker_1` that libraries keep to themselves, as a version script makes
// them.

#include <string>

#include "papiary/detail/marker.hpp"
#include "papiary/detail/modules.hpp"
#include "papiary/detail/text.hpp"

namespace papiary::detail {

// Calls `use(module, marker)` for each module that marks regions through a variable of its own.
template <class Use>
void for_each_own_marker(Use use) {
  for_each_note(PAPIARY_DETAIL_MARKER_NOTE, [&](const Module& module, void* address) {
    // The address is not yet valid in a module that another thread is loading.
    if (module.holds(address)) use(module, *static_cast<const Marker**>(address));
  });
}

// Sends the regions of every module that is loaded to this profiler, or with null to none.
inline void publish_marker(const Marker* marker) noexcept {
  __atomic_store_n(&papiary_marker_1, marker, __ATOMIC_RELEASE);
  for_each_own_marker([&](const Module& /*module*/, const Marker*& own) {
    __atomic_store_n(&own, marker, __ATOMIC_RELEASE);
  });
}

// A problem for the report if modules have been loaded since `publish_marker`, and cannot see the
// profiler; otherwise empty.
inline std::string unreached_modules() {
  std::string files;
  for_each_own_marker([&](const Module& module, const Marker*& own) {
    if (__atomic_load_n(&own, __ATOMIC_ACQUIRE) != nullptr || files.ends_with(module.file)) return;
    add_to_list(files, ", ", module.file);
  });
  if (files.empty()) return files;
  return concat({"the regions of ", files,
                 " are missing: it was loaded after the profiler had started, and keeps the symbol "
                 "papiary_marker_1 to itself. Export that symbol from the program and the library, "
                 "and link without -Bsymbolic; or load the library first"});
}

}  // namespace papiary::detail
