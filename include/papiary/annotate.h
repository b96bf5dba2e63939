#pragma once

/** @file
 * Marks regions in C99, and in C++ of any age. With no profiler in the process they do nothing.
 * There is no library to link.
 */

#if defined(__cplusplus) && __cplusplus >= 201703L

#include "papiary/annotate.hpp"

/** Enters a region, inside the one that this thread has open, until `papiary_end_region`. */
inline void papiary_begin_region(const char* name) noexcept { papiary::begin_region(name); }

/** Ends the innermost region of that name that this thread has begun. */
inline void papiary_end_region(const char* name) noexcept { papiary::end_region(name); }

#else

#include <string.h>

#include "papiary/detail/module_note.hpp"
#include "papiary/version.hpp"

#ifdef __cplusplus
extern "C" {
#endif

/* The start of the table in detail/marker.hpp, which never changes. */
struct papiary_detail_marker {
  void (*enter)(void);
  void (*begin)(const struct papiary_detail_marker*, const char* name, size_t size);
  void (*end)(const struct papiary_detail_marker*, const char* name, size_t size);
};

extern const struct papiary_detail_marker* papiary_marker_1;
__attribute__((weak, used, visibility("default")))
const struct papiary_detail_marker* papiary_marker_1;

static inline const struct papiary_detail_marker* papiary_detail_process_marker(void) {
  PAPIARY_DETAIL_NOTE(PAPIARY_DETAIL_MARKER_NOTE, papiary_marker_1);
  return __atomic_load_n(&papiary_marker_1, __ATOMIC_ACQUIRE);
}

/** Enters a region, inside the one that this thread has open, until `papiary_end_region`. */
static inline void papiary_begin_region(const char* name) {
  const struct papiary_detail_marker* const marker = papiary_detail_process_marker();
  if (marker) marker->begin(marker, name ? name : "", name ? strlen(name) : 0);
}

/** Ends the innermost region of that name that this thread has begun. */
static inline void papiary_end_region(const char* name) {
  const struct papiary_detail_marker* const marker = papiary_detail_process_marker();
  if (marker) marker->end(marker, name ? name : "", name ? strlen(name) : 0);
}

#ifdef __cplusplus
}
#endif

#endif
