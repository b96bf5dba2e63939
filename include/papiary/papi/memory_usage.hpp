#pragma once

/// @file
/// How much memory the process uses.

#include <source_location>

#include "papiary/papi/error.hpp"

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
[[nodiscard]] MemoryUsage memory_usage(
    std::source_location where = std::source_location::current());

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/papi/memory_usage.ipp"
#endif
