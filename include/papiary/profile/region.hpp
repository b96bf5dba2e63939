#pragma once

/// @file
/// One visit to a named part of the program.

#include <utility>

#include "papiary/papi/name.hpp"
#include "papiary/profile/detail/recording/memberships.hpp"

namespace papiary {

/// One visit to a region, from `Profiler::region` until it is ended or destroyed. It may outlive
/// its profiler. A visit that ends before one inside it, or on another thread, is left out and
/// listed in `Report::problems`.
class [[nodiscard]] Region {
 public:
  /// Takes over the visit. There is no assignment: the new visit would begin inside the old one.
  Region(Region&& other) noexcept : visit_{std::exchange(other.visit_, nullptr)} {}
  Region& operator=(Region&&) = delete;

// GCC cannot see that a std::optional<Region> which was reset destroys nothing.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
  ~Region() { end(); }

  /// Ends the visit now. After that the region does nothing, and nor do those made from it.
  void end() noexcept {
    if (visit_ != nullptr) detail::ThreadLog::leave(*std::exchange(visit_, nullptr));
  }
#pragma GCC diagnostic pop

  /// Enters a region inside this one, on any thread. Its events count toward this one too.
  Region region(Name name) const noexcept {
    if (visit_ == nullptr) return Region{nullptr};
    return Region{detail::enter_region(visit_->log->profiler().open, visit_->node, name.text())};
  }

 private:
  friend class Profiler;
  friend class TeamRegion;

  explicit Region(detail::Visit* visit) noexcept : visit_{visit} {}

  detail::Visit* visit_;
};

}  // namespace papiary
