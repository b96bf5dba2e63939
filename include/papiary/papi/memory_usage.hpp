#pragma once

/// @file
/// How much memory the process uses.

#include <papi.h>

#include <source_location>

#include "papiary/papi/detail/runtime/call.hpp"

namespace papiary {

/// The memory of the process, all in bytes.
struct MemoryUsage {
  long long size = 0;           ///< Its address space.
  long long resident = 0;       ///< What is in RAM.
  long long peak_resident = 0;  ///< The most that has been.
  long long shared = 0;         ///< What is in RAM and backed by a file.
  long long text = 0;           ///< The program's code.
  long long library = 0;        ///< The code of shared libraries.
  long long heap = 0;           ///< Private data.
  long long stack = 0;          ///< The main thread's stack.
  long long locked = 0;         ///< What cannot be swapped out.
  long long page_size = 0;      ///< The size of one page.
};

/// The memory of the process now (PAPI_get_dmem_info). Throws `PapiError` if it cannot be read.
[[nodiscard]] inline MemoryUsage memory_usage(
    std::source_location where = std::source_location::current()) {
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
