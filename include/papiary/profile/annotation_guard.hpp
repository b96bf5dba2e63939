#pragma once

/// @file
/// Sending the regions of annotate.hpp to a profiler of your own.

#include <utility>

#include "papiary/detail/prelude.hpp"

namespace papiary {

namespace detail {
class Collector;
class ProfilerState;
}  // namespace detail

/// Made by `Profiler::collect_annotations`. The newest guard's profiler gets the regions. Guards
/// may be moved, and may end in any order and after their profilers.
class [[nodiscard]] AnnotationGuard {
 public:
  /// Takes over the other's profiler.
  AnnotationGuard(AnnotationGuard&& other) noexcept
      : collector_{std::exchange(other.collector_, nullptr)} {}

  /// The same, and ends this guard.
  AnnotationGuard& operator=(AnnotationGuard&& other) noexcept {
    AnnotationGuard taken{std::move(other)};
    std::swap(collector_, taken.collector_);
    return *this;
  }

  ~AnnotationGuard();

 private:
  friend class Profiler;

  // Null for a disabled profiler.
  explicit AnnotationGuard(detail::ProfilerState* profiler);

  detail::Collector* collector_;  // Owned. <memory> is slow to compile.
};

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/profile/annotation_guard.ipp"
#endif
