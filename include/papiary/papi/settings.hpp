#pragma once

/// @file
/// The values that say what a set counts, and how.

#include <papi.h>

#include <concepts>
#include <cstdint>
#include <cstdio>
#include <string>

#include "papiary/printing.hpp"

namespace papiary {

/// The privilege levels in which events are counted. Combine them with `|` and `&`.
enum class Domain {
  user = PAPI_DOM_USER,              ///< The program's own code.
  kernel = PAPI_DOM_KERNEL,          ///< The kernel, working for the program.
  other = PAPI_DOM_OTHER,            ///< Exceptions and other transient modes.
  supervisor = PAPI_DOM_SUPERVISOR,  ///< The hypervisor.
  all = PAPI_DOM_ALL,                ///< All that the component has; on the CPU, the kernel too.
};

/// The levels of both.
constexpr Domain operator|(Domain a, Domain b) noexcept {
  return static_cast<Domain>(static_cast<int>(a) | static_cast<int>(b));
}

/// Adds levels.
constexpr Domain& operator|=(Domain& domain, Domain levels) noexcept {
  return domain = domain | levels;
}

/// What `&` gives: a `Domain` in all but name, which is also true if it has any level.
struct CommonLevels {
  Domain levels;  ///< The same, as a `Domain`.

  /// @cond
  constexpr operator Domain() const noexcept { return levels; }
  template <std::integral Integer>
  constexpr explicit operator Integer() const noexcept {
    return static_cast<Integer>(static_cast<int>(levels));
  }
  constexpr CommonLevels& operator=(Domain other) noexcept { return *this = CommonLevels{other}; }
  constexpr CommonLevels& operator|=(Domain more) noexcept { return *this = levels | more; }
  /// @endcond
};

/// The levels that both have, as in `if (domain & Domain::kernel)`.
constexpr CommonLevels operator&(Domain a, Domain b) noexcept {
  return {static_cast<Domain>(static_cast<int>(a) & static_cast<int>(b))};
}

/// Keeps only these levels.
constexpr Domain& operator&=(Domain& domain, Domain levels) noexcept {
  return domain = domain & levels;
}

/// The same, for what `&` has given.
constexpr CommonLevels& operator&=(CommonLevels& common, Domain levels) noexcept {
  return common = common & levels;
}

/// Whether `domain` includes every level of `levels`.
constexpr bool domain_includes(Domain domain, Domain levels) noexcept {
  return (domain & levels) == levels;
}

/// The levels by name, as in "user+kernel".
inline std::string to_string(Domain domain) {
  std::string text;
  if (domain_includes(domain, Domain::user)) text += "+user";
  if (domain_includes(domain, Domain::kernel)) text += "+kernel";
  if (domain_includes(domain, Domain::other)) text += "+other";
  if (domain_includes(domain, Domain::supervisor)) text += "+supervisor";
  return text.empty() ? "none" : text.c_str() + 1;
}

/// Whose events are counted. Linux has `thread` and `system`.
enum class Granularity {
  thread = PAPI_GRN_THR,           ///< One thread.
  process = PAPI_GRN_PROC,         ///< One process.
  process_group = PAPI_GRN_PROCG,  ///< One process group.
  system = PAPI_GRN_SYS,           ///< Everything that runs on one CPU.
  all_cpus = PAPI_GRN_SYS_CPU,     ///< Everything on every CPU.
};

/// The enumerator's name.
inline std::string to_string(Granularity granularity) {
  switch (granularity) {
      // clang-format off
    case Granularity::thread:        return "thread";
    case Granularity::process:       return "process";
    case Granularity::process_group: return "process_group";
    case Granularity::system:        return "system";
    case Granularity::all_cpus:      return "all_cpus";
      // clang-format on
  }
  return "none";
}

/// How more events than counters take turns. Multiplexed counts are estimates.
enum class Multiplex {
  off,       ///< Every event has a counter all the time.
  kernel,    ///< The kernel rotates the events.
  software,  ///< PAPI rotates them on a timer signal.
};

/// The addresses from `begin` up to, and not including, `end`.
struct AddressRange {
  const void* begin = nullptr;  ///< The first address.
  const void* end = nullptr;    ///< One past the last address.

  /// Equal when both ends are.
  bool operator==(const AddressRange&) const = default;
};

namespace detail {

template <>
inline std::string text_of(const Domain& value) {
  return to_string(value);
}

template <>
inline std::string text_of(const CommonLevels& value) {
  return to_string(value.levels);
}

template <>
inline std::string text_of(const AddressRange& value) {
  char text[48];
  std::snprintf(text, sizeof text, "%#zx-%#zx", reinterpret_cast<std::uintptr_t>(value.begin),
                reinterpret_cast<std::uintptr_t>(value.end));
  return text;
}

template <>
inline std::string text_of(const Granularity& value) {
  return to_string(value);
}

template <>
inline std::string text_of(const Multiplex& value) {
  using enum Multiplex;
  return name_among(value, {{off, "off"}, {kernel, "kernel"}, {software, "software"}});
}

}  // namespace detail
}  // namespace papiary
