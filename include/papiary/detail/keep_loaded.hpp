#pragma once

#include <dlfcn.h>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

// Makes `dlclose` leave the plugin that holds `address` in memory, since PAPI or MPI points into
// it.
inline void keep_loaded(const void* address) noexcept {
  Dl_info object;
  if (dladdr(address, &object) != 0) {
    dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
}

}  // namespace papiary::detail
