#pragma once

// What this thread has asked of operator new, in a program that links papiary_test_heap.

#include <cstddef>
#include <cstdint>
#include <utility>

namespace papiary::test {

struct Heap {
  long long allocations = 0;
  long long bytes = 0;
  long long peak_bytes = 0;
  bool exhausted = false;  // While it is set, every allocation fails.
  std::size_t largest_allowed = SIZE_MAX;
};

inline constinit thread_local Heap heap;

/// The most memory that `function` holds at one time.
template <class Function>
long long peak_bytes_of(Function&& function) {
  const long long before = heap.peak_bytes = heap.bytes;
  static_cast<void>(std::forward<Function>(function)());
  return heap.peak_bytes - before;
}

}  // namespace papiary::test
