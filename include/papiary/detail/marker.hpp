#pragma once

// All that a file which marks regions knows of a profiler: two tables of functions, which the file
// that makes the profiler fills. This is C++17, and throws nothing.
//
// A library may have been built with another release than the program. So nothing here changes, and
// the tables only grow at their ends.

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

#include "papiary/detail/module_note.hpp"

namespace papiary::detail {

// OpenMP as the caller's file was compiled. Files with and without it may be parts of one program.
struct Team {
  std::size_t size;
  // Calls `step(subject, number)` on each thread of a team of that size, but the first.
  void (*run)(std::size_t size, void (*step)(void*, std::size_t), void* subject);
};

// A visit that is under way.
struct Mark {
  void (*leave)(Mark&) noexcept;
  Mark* (*enter_inside)(Mark&, const char* name, std::size_t size) noexcept;
  void (*share_with)(Mark&, Team) noexcept;
};

// A profiler. `enter` gives null for a region that is not recorded.
struct Marker {
  Mark* (*enter)(const Marker&, const char* name, std::size_t size) noexcept;
  void (*begin)(const Marker&, const char* name, std::size_t size) noexcept;
  void (*end)(const Marker&, const char* name, std::size_t size) noexcept;

  // Tells a library which entries follow. It is odd, and rises by 2 when the table grows.
  std::size_t revision;

  void (*reset)(const Marker&) noexcept;
  void (*set_label)(const Marker&, const char* name, std::size_t name_size, const char* value,
                    std::size_t value_size) noexcept;
};

inline constexpr std::size_t marker_revision = 1;

// The process's profiler, or null. Its name is plain, so that a program can export it to plugins.
extern "C" {
[[gnu::used, gnu::visibility("default")]] inline const Marker* papiary_marker_1 = nullptr;
}

// The note lets a profiler find a copy of the variable that a library hides.
// <atomic> would take longer to compile than all the rest.
inline const Marker* process_marker() noexcept {
  PAPIARY_DETAIL_NOTE(PAPIARY_DETAIL_MARKER_NOTE, papiary_marker_1);
  return __atomic_load_n(&papiary_marker_1, __ATOMIC_ACQUIRE);
}

// A region's name as an argument: what `Name` takes, and a `Name`.
struct RegionName {
  constexpr RegionName(const char* name) noexcept : text{name != nullptr ? name : ""} {}

  // NOLINTBEGIN(modernize-use-constraints): this is C++17.
  template <class Text, std::enable_if_t<std::is_class_v<Text> &&
                                             std::is_convertible_v<const Text&, std::string_view>,
                                         int> = 0>
  constexpr RegionName(const Text& name) noexcept : text{name} {}
  // NOLINTEND(modernize-use-constraints)

  template <class Name, class = decltype(std::declval<const Name&>().text())>
  constexpr RegionName(const Name& name) noexcept : text{name.text()} {}

  template <class Event, decltype(&std::declval<const Event&>().name()) = nullptr>
  RegionName(const Event& event) noexcept : text{event.name()} {}

  std::string_view text;
};

}  // namespace papiary::detail
