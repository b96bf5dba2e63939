#pragma once

// The recorder's side of the memory that the watcher reads.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <new>

#include "link/requests.hpp"

namespace command::core {

// The memory is mapped without access, and made writable as it fills. So a program that locks all
// its memory does not bring in the rest.
class SharedMemory {
 public:
  // Throws std::bad_alloc.
  SharedMemory(const Descriptor& file, std::size_t size)
      : start_{static_cast<std::byte*>(mmap(nullptr, size, PROT_NONE, MAP_SHARED, file.get(), 0))},
        size_{size} {
    if (start_ == MAP_FAILED || mprotect(start_, used_, PROT_READ | PROT_WRITE) != 0)
      throw std::bad_alloc{};
    madvise(start_, size_, MADV_DONTDUMP);
  }

  [[nodiscard]] SharedHeader& header() const noexcept {
    return *reinterpret_cast<SharedHeader*>(start_);
  }

  // The logs' `BlockSource`. Throws std::bad_alloc if the memory is full.
  std::byte* take_block(std::size_t wanted) {
    const std::size_t size = (wanted + cache_line - 1) / cache_line * cache_line;
    const std::size_t offset = used_.fetch_add(size);
    const std::size_t page = offset - offset % static_cast<std::size_t>(getpagesize());
    if (offset + size <= size_ &&
        mprotect(start_ + page, offset + size - page, PROT_READ | PROT_WRITE) == 0)
      return start_ + offset;
    header().flags |= SharedHeader::is_full;
    throw std::bad_alloc{};
  }

  // For a forked child, which may still end the visits that were open at the fork. It gets a copy.
  void stop_sharing() noexcept {
    const std::size_t size = std::min<std::size_t>(used_, size_);
    size_ = 0;
    void* const copy =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED) return;
    mprotect(start_, size, PROT_READ);
    std::memcpy(copy, start_, size);
    mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start_);
  }

 private:
  static constexpr std::size_t cache_line = 128;
  static_assert(sizeof(SharedHeader) <= cache_line);

  std::byte* start_;
  std::size_t size_;
  std::atomic<std::size_t> used_{cache_line};
};

}  // namespace command::core
