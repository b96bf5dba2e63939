#include "support/heap.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

using papiary::test::heap;

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++heap.allocations;
  void* const memory = heap.exhausted || size > heap.largest_allowed ? nullptr : std::malloc(size);
  heap.bytes += static_cast<long long>(malloc_usable_size(memory));
  heap.peak_bytes = std::max(heap.peak_bytes, heap.bytes);
  return memory;
}

[[gnu::noinline]] void* operator new(std::size_t size) {
  if (void* const memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc{};
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
  heap.bytes -= static_cast<long long>(malloc_usable_size(memory));
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }

// A sanitizer's own array forms would not call those above.
void* operator new[](std::size_t size) { return operator new(size); }
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete[](void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }
