#pragma once

/// @file
/// Sending the regions of annotate.hpp to a profiler of your own.

#include <list>
#include <memory>
#include <utility>

#include "papiary/detail/keep_loaded.hpp"
#include "papiary/profile/detail/recording/marking.hpp"

namespace papiary {
namespace detail {

// Never destroyed: a thread may have read the marker's address just before the last guard ended.
struct Collectors {
  ProfilerMarker marker{nullptr};
  std::list<std::shared_ptr<ProfilerState>> newest_first;

  void publish(const Lock& /*held*/) noexcept {
    marker.state = newest_first.empty() ? nullptr : newest_first.front().get();
    const Marker* const published = marker.state != nullptr ? &marker : nullptr;
    __atomic_store_n(&papiary_marker_1, published, __ATOMIC_RELEASE);
  }
};

PAPIARY_DETAIL_SHARED inline Collectors& collectors(const Lock& /*held*/) {
  static auto& all = *new Collectors;
  return all;
}

}  // namespace detail

/// Made by `Profiler::collect_annotations`. The newest guard's profiler gets the regions. Guards
/// may end in any order, and after their profilers.
class [[nodiscard]] AnnotationGuard {
 public:
  /// Takes over the collecting.
  AnnotationGuard(AnnotationGuard&& other) noexcept
      : all_{std::exchange(other.all_, nullptr)}, place_{other.place_} {}
  AnnotationGuard& operator=(AnnotationGuard&&) = delete;

  ~AnnotationGuard() {
    if (all_ == nullptr) return;
    const detail::Lock lock;
    const auto last_owner = std::move(*place_);
    all_->newest_first.erase(place_);
    all_->publish(lock);
  }

 private:
  friend class Profiler;

  explicit AnnotationGuard(std::shared_ptr<detail::ProfilerState> profiler) {
    // Not under the lock, which a library's constructor may want while it holds the loader's.
    detail::keep_loaded(reinterpret_cast<const void*>(detail::enter_marked));
    const detail::Lock lock;
    all_ = &detail::collectors(lock);
    place_ = all_->newest_first.insert(all_->newest_first.begin(), std::move(profiler));
    all_->publish(lock);
  }

  detail::Collectors* all_;
  std::list<std::shared_ptr<detail::ProfilerState>>::iterator place_;
};

}  // namespace papiary
