#pragma once

// How many events the sampler may have, and why it was refused one.

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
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

class Allowance {
 public:
  // Raises the limit on descriptors. The program has been forked already, and keeps its own.
  Allowance() noexcept {
    constexpr rlim_t for_other_work = 64;
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    descriptors_ = limit.rlim_max - std::min(for_other_work, limit.rlim_max);
  }

  // Why no further event may be opened while so many are sampled; empty if one may.
  [[nodiscard]] std::string why_spent(const SampledEvent& event, std::size_t threads,
                                      std::size_t processes) const {
    constexpr int most_threads = 1024;
    if (threads >= most_threads)
      return concat({"at most ", decimal(most_threads), " are sampled at once"});
    return threads + 2 * processes >= descriptors_ ? why_refused(event, EMFILE) : "";
  }

  // The ring of one more thread. Threads beyond the CPUs take turns, fill their rings more slowly,
  // and so get small ones. Other events than time come in bursts, and get large ones.
  [[nodiscard]] std::size_t ring_size(const SampledEvent& event,
                                      std::size_t threads) const noexcept {
    const std::size_t kilobytes = threads >= 8 + cpus_ ? 32 : event.is_time() ? 128 : 256;
    return kilobytes * 1024;
  }

 private:
  std::size_t descriptors_;
  std::size_t cpus_ = static_cast<std::size_t>(sysconf(_SC_NPROCESSORS_ONLN));
};

}  // namespace command::sampling
