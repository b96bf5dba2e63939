#pragma once

// What each wrapper of mpi_regions.hpp does around its call.

#include <dlfcn.h>

#include <atomic>
#include <string_view>
#include <utility>

#include "papiary/detail/marker.hpp"
#include "papiary/mpi/detail/own_calls.hpp"

namespace papiary::detail {

// The definition that a wrapper hides: that of another tool, or else MPI's. RTLD_NEXT starts from
// the module that asks, so each module needs its own copy of this function.
[[gnu::visibility("hidden"), gnu::noinline]] inline void* next_definition(std::atomic<void*>& known,
                                                                          const char* name,
                                                                          void* of_mpi) noexcept {
  void* next = known.load(std::memory_order_relaxed);
  if (next != nullptr) return next;
  next = dlsym(RTLD_NEXT, name);
  return known = next != nullptr ? next : of_mpi;
}

// Records a call, unless it is made inside another: by MPI itself, by a callback, or by a second
// copy of the wrappers. A program has hundreds of wrappers, so little is inlined into each.
class WrappedCall {
 public:
  [[gnu::noinline]] WrappedCall(std::string_view name, MpiRole role) noexcept {
    const Marker* const marker = process_marker();
    if (marker == nullptr) return;
    nesting_ = &mpi_nesting();
    if (nesting_->depth++ == 0) {
      visit_ = enter(*marker, name, role);
    } else if (const std::string_view row = std::exchange(nesting_->own_row, {}); !row.empty()) {
      nesting_->own_visit = enter(*marker, row, MpiRole::waits);
    }
  }

  [[gnu::noinline]] ~WrappedCall() {
    if (nesting_ != nullptr) --nesting_->depth;
    visit_.end(outcome);
  }
  WrappedCall(const WrappedCall&) = delete;
  WrappedCall& operator=(const WrappedCall&) = delete;

  [[nodiscard]] bool is_recorded() const noexcept { return visit_.mark != nullptr; }

  MpiOutcome outcome;

 private:
  static MpiVisit enter(const Marker& marker, std::string_view name, MpiRole role) noexcept {
    const MpiMarker* const known = mpi_profiling().marker;
    // A profiler of another release could only take the call for the program's work.
    return known != nullptr && known->marker == &marker ? known->enter(marker, name, role)
                                                        : MpiVisit{};
  }

  MpiNesting* nesting_ = nullptr;
  MpiVisit visit_;
};

inline bool announce(MpiWrappers& wrappers) noexcept {
  std::atomic<const MpiWrappers*>& list = mpi_profiling().wrappers;
  wrappers.next = list;
  while (!list.compare_exchange_weak(wrappers.next, &wrappers)) {
  }
  return true;
}

}  // namespace papiary::detail
