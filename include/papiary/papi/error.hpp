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

/// Lets a `std::error_code` be compared with a `PapiErrc`.
std::error_condition make_error_condition(PapiErrc cause) noexcept;

namespace detail {

const char* papi_error_text(int value) noexcept;
const std::error_category& papi_category() noexcept;

template <>
inline std::string text_of(const PapiErrc& value) {
  return papi_error_text(static_cast<int>(value));
}

}  // namespace detail
}  // namespace papiary

/// @cond
template <>
struct std::is_error_condition_enum<papiary::PapiErrc> : std::true_type {};
/// @endcond

#ifndef PAPIARY_COMPILED
#include "papiary/papi/error.ipp"
#endif
