#pragma once

// Which of PAPI's sets are papiary's.

#include <array>
#include <cstdint>

#include "papiary/papi/detail/runtime/process.hpp"

namespace papiary::detail {

// A handle, as far as the end of a thread or of PAPI needs to know it.
class OwnSet {
 public:
  OwnSet() = default;
  OwnSet(const OwnSet&) = delete;
  OwnSet& operator=(const OwnSet&) = delete;
  virtual ~OwnSet() = default;

  virtual void close(const Lock& held) noexcept = 0;

  // Whether the set must outlast this thread, and would be freed if the thread unregistered.
  [[nodiscard]] virtual bool needs_this_thread() const noexcept = 0;

  // PAPI ties a set to the thread that has made it.
  [[nodiscard]] bool was_made_here() const noexcept { return thread_ == this_thread().serial; }

 private:
  const std::uint64_t thread_ = this_thread().serial;
};

// By PAPI's number for them. The table changes only under the lock.
inline std::array<OwnSet*, max_handles>& own_sets() noexcept {
  return process_wide<std::array<OwnSet*, max_handles>>("sets", this_papi);
}

}  // namespace papiary::detail
