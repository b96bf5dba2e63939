#pragma once

/// @file
/// The errors of the PAPI layer.

#include <papi.h>

#include <source_location>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>

#include "papiary/error.hpp"
#include "papiary/printing.hpp"

namespace papiary {

/// Why a call failed: PAPI's own codes, then the causes that PAPI has no code for. It is an error
/// condition, so `e.code() == PapiErrc::no_event` also holds across shared libraries.
enum class PapiErrc {
  invalid_argument = PAPI_EINVAL,           ///< An argument makes no sense.
  no_memory = PAPI_ENOMEM,                  ///< PAPI ran out of memory.
  system = PAPI_ESYS,                       ///< A system call failed.
  component = PAPI_ECMP,                    ///< The component cannot do this.
  counters_lost = PAPI_ECLOST,              ///< Access to the counters was lost.
  bug = PAPI_EBUG,                          ///< PAPI met an error of its own.
  no_event = PAPI_ENOEVNT,                  ///< There is no such event.
  conflict = PAPI_ECNFLCT,                  ///< It clashes with something that is already there.
  not_running = PAPI_ENOTRUN,               ///< The set is stopped.
  is_running = PAPI_EISRUN,                 ///< This set, or one in its way, is running.
  no_event_set = PAPI_ENOEVST,              ///< PAPI no longer knows the set.
  not_preset = PAPI_ENOTPRESET,             ///< The code is no preset.
  no_counters = PAPI_ENOCNTR,               ///< The machine has no hardware counters.
  miscellaneous = PAPI_EMISC,               ///< PAPI gave no reason.
  permission = PAPI_EPERM,                  ///< The kernel does not allow it.
  not_initialized = PAPI_ENOINIT,           ///< PAPI has been shut down.
  no_component = PAPI_ENOCMP,               ///< There is no such component.
  not_supported = PAPI_ENOSUPP,             ///< It cannot be done here.
  not_implemented = PAPI_ENOIMPL,           ///< PAPI does not implement it.
  buffer_size = PAPI_EBUF,                  ///< A buffer is too small.
  invalid_domain = PAPI_EINVAL_DOM,         ///< The component has no such domain.
  bad_qualifier = PAPI_EATTR,               ///< A qualifier is wrong or missing.
  too_many_events = PAPI_ECOUNT,            ///< The events do not fit the counters.
  bad_combination = PAPI_ECOMBO,            ///< These features exclude each other.
  component_disabled = PAPI_ECMP_DISABLED,  ///< The component is disabled.
  delayed_init = -26,                       ///< PAPI_EDELAY_INIT, from PAPI 7.0 on.
  multiple_passes = -27,                    ///< PAPI_EMULPASS, from PAPI 7.0 on.
  partially_disabled = -28,                 ///< PAPI_PARTIAL, from PAPI 7.2 on.
  unknown_cpu = -101,                       ///< libpfm4 does not know this CPU.
  no_descriptors = -102,                    ///< The process has no file descriptors left.
  version_mismatch = -103,                  ///< papi.h and libpapi are of different versions.
  mixed_components = -104,                  ///< One set was given events of two components.
  wrong_thread = -105,                      ///< The set runs on another thread or process.
  run_too_short = -106,                     ///< A multiplexed event never had its turn.
};

/// A failure of the PAPI layer. Compare its `code()` with a `PapiErrc`.
class [[gnu::visibility("default")]] PapiError : public Error {
 public:
  /// `message` names the call, its subject, the cause and, where one is known, the remedy.
  PapiError(PapiErrc cause, std::string_view message,
            std::source_location where = std::source_location::current());
};

namespace detail {

// Our own table, because PAPI_strerror returns NULL before PAPI starts and after it ends.
constexpr const char* papi_error_text(int value) noexcept {
  switch (static_cast<PapiErrc>(value)) {
    using enum PapiErrc;
      // clang-format off
    case invalid_argument:   return "invalid argument (PAPI_EINVAL)";
    case no_memory:          return "out of memory (PAPI_ENOMEM)";
    case system:             return "a system call failed (PAPI_ESYS)";
    case component:          return "the component cannot do this (PAPI_ECMP)";
    case counters_lost:      return "access to the counters was lost (PAPI_ECLOST)";
    case bug:                return "an error inside PAPI (PAPI_EBUG)";
    case no_event:           return "no such event (PAPI_ENOEVNT)";
    case conflict:           return "a conflict over a resource (PAPI_ECNFLCT)";
    case not_running:        return "the set is not running (PAPI_ENOTRUN)";
    case is_running:         return "a set is running (PAPI_EISRUN)";
    case no_event_set:       return "no such event set (PAPI_ENOEVST)";
    case not_preset:         return "not a preset event (PAPI_ENOTPRESET)";
    case no_counters:        return "no hardware counters (PAPI_ENOCNTR)";
    case miscellaneous:      return "an error with no stated reason (PAPI_EMISC)";
    case permission:         return "permission denied (PAPI_EPERM)";
    case not_initialized:    return "PAPI is not running (PAPI_ENOINIT)";
    case no_component:       return "no such component (PAPI_ENOCMP)";
    case not_supported:      return "not supported (PAPI_ENOSUPP)";
    case not_implemented:    return "not implemented (PAPI_ENOIMPL)";
    case buffer_size:        return "the buffer is too small (PAPI_EBUF)";
    case invalid_domain:     return "no such counting domain (PAPI_EINVAL_DOM)";
    case bad_qualifier:      return "a wrong or missing qualifier (PAPI_EATTR)";
    case too_many_events:    return "too many events (PAPI_ECOUNT)";
    case bad_combination:    return "features that exclude each other (PAPI_ECOMBO)";
    case component_disabled: return "the component is disabled (PAPI_ECMP_DISABLED)";
    case delayed_init:       return "the component has not started yet (PAPI_EDELAY_INIT)";
    case multiple_passes:    return "the event needs several passes (PAPI_EMULPASS)";
    case partially_disabled: return "the component is partly disabled (PAPI_PARTIAL)";
    case unknown_cpu:        return "libpfm4 does not know this CPU";
    case no_descriptors:     return "no file descriptors left";
    case version_mismatch:   return "papi.h and libpapi differ in version";
    case mixed_components:   return "events of two components in one set";
    case wrong_thread:       return "the set runs on another thread";
    case run_too_short:      return "the run was too short for multiplexing";
      // clang-format on
  }
  return value == PAPI_OK ? "no error" : "an unknown PAPI error";
}

template <>
inline std::string text_of(const PapiErrc& value) {
  return papi_error_text(static_cast<int>(value));
}

// Compared by name, because each plugin may hold a copy at an address of its own.
class [[gnu::visibility("default")]] PapiCategory final : public std::error_category {
 public:
  const char* name() const noexcept override { return "PAPI"; }
  std::string message(int value) const override { return papi_error_text(value); }
  using std::error_category::equivalent;
  bool equivalent(const std::error_code& code, int condition) const noexcept override {
    return code.value() == condition && std::string_view{code.category().name()} == name();
  }
};

PAPIARY_DETAIL_SHARED inline const std::error_category& papi_category() noexcept {
  // Never destroyed: errors are thrown and read while other statics are torn down.
  union Immortal {
    constexpr Immortal() : category{} {}
    ~Immortal() {}  // NOLINT(modernize-use-equals-default): a union's default would be deleted.
    PapiCategory category;
  };
  static constinit Immortal immortal;
  return immortal.category;
}

}  // namespace detail

/// Lets a `std::error_code` be compared with a `PapiErrc`.
inline std::error_condition make_error_condition(PapiErrc cause) noexcept {
  return {static_cast<int>(cause), detail::papi_category()};
}

inline PapiError::PapiError(PapiErrc cause, std::string_view message, std::source_location where)
    : Error{{static_cast<int>(cause), detail::papi_category()}, message, where} {}

}  // namespace papiary

/// @cond
template <>
struct std::is_error_condition_enum<papiary::PapiErrc> : std::true_type {};
/// @endcond
