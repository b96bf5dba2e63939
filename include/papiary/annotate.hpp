#pragma once

/// @file
/// Marks regions anywhere, for the process's profiler. With none, they do nothing. This header is
/// C++17, needs no exceptions, and includes and links nothing of PAPI's or MPI's.

#include "papiary/detail/marker.hpp"
#include "papiary/version.hpp"

namespace papiary {
namespace detail {
struct RegionAccess;
}

/// One visit to a region, until it is ended or destroyed. It may outlive its profiler, and then
/// does nothing. So a program may exit while its threads are in regions, and a thread may be
/// cancelled in one. A visit that ends before one inside it, or on another thread, is left out and
/// listed in `Report::problems`.
class [[nodiscard]] Region {
 public:
  /// Takes over the visit. There is no assignment: the new visit would begin inside the old one.
  Region(Region&& other) noexcept : mark_{std::exchange(other.mark_, nullptr)} {}
  Region& operator=(Region&&) = delete;

// GCC cannot see that a std::optional<Region> which was reset destroys nothing.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
  ~Region() { end(); }

  /// Ends the visit now. After that the region does nothing, and nor do those made from it.
  void end() noexcept {
    if (detail::Mark* const mark = std::exchange(mark_, nullptr)) mark->leave(*mark);
  }
#pragma GCC diagnostic pop

  /// Enters a region inside this one, on any thread. Its events count toward this one too. If the
  /// thread cannot count, this region keeps the events that were counted, is marked as partial, and
  /// has no self value, ratio or comparison for them. A task that runs while its thread waits in
  /// another region counts toward its own path alone.
  Region region(detail::RegionName name) const noexcept {
    if (mark_ == nullptr) return Region{nullptr};
    return Region{mark_->enter_inside(*mark_, name.text.data(), name.text.size())};
  }

 private:
  friend struct detail::RegionAccess;

  explicit Region(detail::Mark* mark) noexcept : mark_{mark} {}

  detail::Mark* mark_;
};

/// Enters a region, inside the one that this thread has open. The name is any kind of string, and
/// by default that of the calling function.
inline Region region(detail::RegionName name = __builtin_FUNCTION()) noexcept;

/// Enters a region until `end_region` on the same thread, for callbacks that have no scope.
inline void begin_region(detail::RegionName name) noexcept {
  if (const detail::Marker* const marker = detail::process_marker()) {
    marker->begin(*marker, name.text.data(), name.text.size());
  }
}

/// Ends the innermost region of that name that this thread has begun. An end that is stray,
/// crossed, missing or misnamed spoils no other region, and is listed in `Report::problems`.
///
/// - A stray end leaves nothing out.
/// - A missing or misnamed end leaves the begun visit out. Regions entered after it are listed
///   beside it, so a loop that skips some ends still gives one row. Until the region around the
///   loop ends, each skipped end takes one of the 1024 levels of nesting. Past those, visits are
///   lost, and the report says so.
/// - A crossed end, where the outer region ends first, leaves the inner visit out.
///
/// Recursion nests. But if a report is taken before a recursion's first outer end, its open visits
/// count as missing their ends.
inline void end_region(detail::RegionName name) noexcept {
  if (const detail::Marker* const marker = detail::process_marker()) {
    marker->end(*marker, name.text.data(), name.text.size());
  }
}

/// Makes the process's profiler forget the visits and samples so far, such as those of a warm-up.
/// The run's time and the calling thread's open regions count from now on. Call it on the thread
/// that made the profiler, outside any parallel section. The open visits of other threads are left
/// out and listed as problems, unless they are of the caller's team regions. It does not
/// communicate, so in a job call it on every rank.
inline void reset_profile() noexcept {
  if (const detail::Marker* const marker = detail::process_marker()) marker->reset(*marker);
}

/// Labels the reports of the process's profiler, in place of any label of that name, also one from
/// PAPIARY_LABELS. The name and the value are any kind of string, and are copied. A reset keeps the
/// labels. Where ranks differ, the lowest rank's stays.
inline void set_label(detail::RegionName name, detail::RegionName value) noexcept {
  const detail::Marker* const marker = detail::process_marker();
  if (marker == nullptr) return;
  marker->set_label(*marker, name.text.data(), name.text.size(), value.text.data(),
                    value.text.size());
}

namespace detail {

struct RegionAccess {
  static Region enter(const Marker* marker, std::string_view name) noexcept {
    return Region{marker != nullptr ? marker->enter(*marker, name.data(), name.size()) : nullptr};
  }

  static Region of(Mark* visit) noexcept { return Region{visit}; }

  static void share(Region& region, Team team) noexcept {
    if (region.mark_ != nullptr) region.mark_->share_with(*region.mark_, team);
  }
};

}  // namespace detail

inline Region region(detail::RegionName name) noexcept {
  return detail::RegionAccess::enter(detail::process_marker(), name.text);
}

}  // namespace papiary
