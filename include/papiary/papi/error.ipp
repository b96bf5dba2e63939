#pragma once

#include "papiary/papi/error.hpp"

#include "papiary/detail/process_wide.hpp"

namespace papiary {
namespace detail {

// Our own table, because PAPI_strerror returns NULL before PAPI starts and after it ends.
PAPIARY_DETAIL_INLINE const char* papi_error_text(int value) noexcept {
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

// Compared by name, because another release in the same process has its own.
class [[gnu::visibility("default")]] PapiCategory final : public std::error_category {
 public:
  const char* name() const noexcept override { return "PAPI"; }
  std::string message(int value) const override { return papi_error_text(value); }
  using std::error_category::equivalent;
  bool equivalent(const std::error_code& code, int condition) const noexcept override {
    return code.value() == condition && std::string_view{code.category().name()} == name();
  }
};

PAPIARY_DETAIL_INLINE const std::error_category& papi_category() noexcept {
  return process_wide<PapiCategory>("PAPI category");
}

}  // namespace detail

PAPIARY_DETAIL_INLINE std::error_condition make_error_condition(PapiErrc cause) noexcept {
  return {static_cast<int>(cause), detail::papi_category()};
}

PAPIARY_DETAIL_INLINE PapiError::PapiError(PapiErrc cause, std::string_view message,
                                           std::source_location where)
    : Error{{static_cast<int>(cause), detail::papi_category()}, message, where} {}

}  // namespace papiary
