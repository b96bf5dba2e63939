#pragma once

// For tests that change what libpfm4 tells PAPI of its PMUs. It needs no header of libpfm4's.

#include <dlfcn.h>

#include <cstddef>

namespace papiary::test {

/// The start of libpfm4's pfm_pmu_info_t, which only ever grows at its end.
struct PmuInfo {
  enum class Kind { core = 1, of_the_kernel = 3 };

  const char* name;
  const char* description;
  std::size_t size;
  int id;
  Kind kind;
  int events;
  int first_event;
  int longest_encoding;
  int counters;
  int fixed_counters;
};

/// libpfm4's own answer. 0 is success.
inline int real_pmu_info(int id, PmuInfo* info) {
  using Function = int(int, PmuInfo*);
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, "pfm_get_pmu_info"))(id, info);
}

}  // namespace papiary::test
