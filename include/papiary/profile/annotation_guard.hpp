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

// One profiler's place among them.
class Collector {
 public:
  explicit Collector(std::shared_ptr<ProfilerState> profiler) {
    // Not under the lock, which a library's constructor may want while it holds the loader's.
    keep_loaded(reinterpret_cast<const void*>(enter_marked));
    const Lock lock;
    all_ = &collectors(lock);
    place_ = all_->newest_first.insert(all_->newest_first.begin(), std::move(profiler));
    all_->publish(lock);
  }
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;

  ~Collector() {
    const Lock lock;
    all_->newest_first.erase(place_);
    all_->publish(lock);
  }

 private:
  Collectors* all_;
  std::list<std::shared_ptr<ProfilerState>>::iterator place_;
};

}  // namespace detail

/// Made by `Profiler::collect_annotations`. The newest guard's profiler gets the regions. Guards
/// may be moved, and may end in any order and after their profilers.
class [[nodiscard]] AnnotationGuard {
  friend class Profiler;

  explicit AnnotationGuard(std::shared_ptr<detail::ProfilerState> profiler)
      : collector_{std::make_unique<detail::Collector>(std::move(profiler))} {}

  std::unique_ptr<detail::Collector> collector_;
};

}  // namespace papiary
