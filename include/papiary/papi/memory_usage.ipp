#pragma once

#include "papiary/papi/memory_usage.hpp"

#include <papi.h>

#include "papiary/papi/detail/runtime/call.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE MemoryUsage memory_usage(std::source_location where) {
  const detail::Call call{"memory_usage", where};
  if (detail::lacks_descriptors(1)) detail::fail_no_descriptors(call, "reading /proc");
  // On Linux PAPI never fills in `peak` and `pte`, so they are left out.
  PAPI_dmem_info_t info{};
  call.check(PAPI_get_dmem_info(&info), "PAPI_get_dmem_info");
  constexpr long long kib = 1024;
  return {.size = info.size * kib,
          .resident = info.resident * kib,
          .peak_resident = info.high_water_mark * kib,
          .shared = info.shared * kib,
          .text = info.text * kib,
          .library = info.library * kib,
          .heap = info.heap * kib,
          .stack = info.stack * kib,
          .locked = info.locked * kib,
          .page_size = info.pagesize};
}

}  // namespace papiary
