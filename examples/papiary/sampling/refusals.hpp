#pragma once

// Why the kernel has refused to sample a thread, in words.

#include <cerrno>
#include <cstring>
#include <string>

#include "sampling/sampled_event.hpp"

namespace command::sampling {

// `error` is that of opening the event, or ENOBUFS for its ring.
inline std::string why_refused(const SampledEvent& event, int error) try {
  const Site site{"sampling", {}};
  if (error == EACCES || error == EPERM || error == ENOSYS) fail_not_permitted(site, "sampling");
  if (error == EMFILE || error == ENFILE) fail_no_descriptors(site, "sampling");
  if (error == ENOBUFS) return "the locked memory has run out. Raise `ulimit -l`";
  if (event.attributes.type != PERF_TYPE_SOFTWARE && lacks_pmu())
    fail_no_pmu(site, event.metric.name);
  return concat(
      {"the kernel cannot sample on ", event.metric.name, " here (", std::strerror(error), ")"});
} catch (const papiary::PapiError& failure) {
  return std::string{reason_of(failure)};
}

}  // namespace command::sampling
