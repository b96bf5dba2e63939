#pragma once

// Where the wrappers of MPI's calls meet the process's profiler. This needs neither MPI nor PAPI.

#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>

#include "papiary/detail/process_wide.hpp"

namespace papiary::detail {

struct Mark;
struct Marker;

enum class MpiRole {
  waits,
  files,     // Waits for a file, as a call of MPI-IO.
  polls,     // Returns at once, with or without what it was asked for.
  prepares,  // Makes a persistent request, whose bytes count each time that it is started.
};

inline constexpr long long no_bytes = -1;

struct MpiOutcome {
  long long bytes = no_bytes;  // What the arguments send, if the call is of a kind that sends.
  bool found_nothing = false;  // Only a poll sets this.
};

// A call that is under way. Without a `mark`, it is not being recorded.
struct MpiVisit {
  Mark* mark = nullptr;
  void (*leave)(Mark&, MpiOutcome) noexcept = nullptr;

  void end(MpiOutcome outcome) const noexcept {
    if (mark != nullptr) leave(*mark, outcome);
  }
};

// What a profiler of this release offers beside its `marker`.
struct MpiMarker {
  const Marker* marker;
  MpiVisit (*enter)(const Marker&, std::string_view name, MpiRole role) noexcept;
};

// The wrappers of one module.
struct MpiWrappers {
  struct Symbol {
    const char* name;
    const void* bound_to;  // The definition that the module's own calls reach.
  };

  std::span<const Symbol> symbols;
  std::uintptr_t code_begin;
  std::uintptr_t code_end;
  const MpiWrappers* next = nullptr;
};

struct MpiProfiling {
  std::atomic<const MpiMarker*> marker{nullptr};
  std::atomic<const MpiWrappers*> wrappers{nullptr};  // A list.
};

inline MpiProfiling& mpi_profiling() noexcept {
  return process_wide<MpiProfiling>("MPI profiling", any_heap);
}

}  // namespace papiary::detail
