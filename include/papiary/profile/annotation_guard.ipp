#pragma once

#include "papiary/profile/annotation_guard.hpp"

#include <list>
#include <memory>

#include "papiary/detail/keep_loaded.hpp"
#include "papiary/profile/detail/recording/marking.hpp"
#include "papiary/profile/detail/recording/module_markers.hpp"
#include "papiary/profile/detail/recording/mpi_visits.hpp"

namespace papiary {
namespace detail {

// Never destroyed: a thread may have read the marker's address just before the last guard ended.
struct Collectors {
  ProfilerMarker marker = marker_of(nullptr);
  const MpiMarker for_mpi{&marker, enter_mpi_call};
  std::list<std::shared_ptr<ProfilerState>> newest_first;

  // Where regions go while there is no collector here: to `papiary run`, or to another release.
  const Marker* outer = nullptr;
  const MpiMarker* outer_for_mpi = nullptr;

  void publish(const Lock& /*held*/) noexcept {
    if (process_marker() != &marker) {
      outer = process_marker();
      outer_for_mpi = mpi_profiling().marker;
    }
    ProfilerState* const newest = newest_first.empty() ? nullptr : newest_first.front().get();
    marker.state = newest;
    if (newest != nullptr) newest->gets_marked_regions = newest->got_marked_regions = true;
    mpi_profiling().marker = newest != nullptr ? &for_mpi : outer_for_mpi;
    publish_marker(newest != nullptr ? &marker : outer);
  }
};

inline Collectors& collectors(const Lock& /*held*/) {
  return process_wide<Collectors>("collectors");
}

// One profiler's place among the collectors.
class Collector {
 public:
  explicit Collector(std::shared_ptr<ProfilerState> profiler) {
    // Before the lock: a library's constructor may want the lock while it holds the loader's lock.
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
    if (*place_) (*place_)->gets_marked_regions = false;
    all_->newest_first.erase(place_);
    all_->publish(lock);
  }

 private:
  Collectors* all_;
  std::list<std::shared_ptr<ProfilerState>>::iterator place_;
};

}  // namespace detail

PAPIARY_DETAIL_INLINE AnnotationGuard::AnnotationGuard(detail::ProfilerState* profiler)
    : collector_{
          new detail::Collector{profiler != nullptr ? profiler->shared_from_this() : nullptr}} {}

PAPIARY_DETAIL_INLINE AnnotationGuard::~AnnotationGuard() { delete collector_; }

}  // namespace papiary
