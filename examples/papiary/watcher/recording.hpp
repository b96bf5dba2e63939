#pragma once

// The watcher's side of a recorder's memory.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>

#include "link/requests.hpp"

namespace command {

// The memory of one program. A process that calls exec has several in turn.
class Recording {
 public:
  // If no memory can be had, `size` is 0. Untouched pages cost only address space. Under `ulimit
  // -v` the program needs nearly all of that, so this takes a hundredth.
  Recording() {
    constexpr rlim_t most = rlim_t{256} << 20U;
    rlimit files{};
    rlimit addresses{};
    getrlimit(RLIMIT_FSIZE, &files);
    getrlimit(RLIMIT_AS, &addresses);
    const rlim_t size = std::min({most, files.rlim_cur, addresses.rlim_cur / 100});
    // If the program could shrink the file, reading it would kill the watcher.
    if (size < sizeof(SharedHeader) || ftruncate(file.get(), static_cast<off_t>(size)) != 0 ||
        fchmod(file.get(), 0600) != 0 || fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK) != 0)
      return;
    void* const start = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.get(), 0);
    if (start != MAP_FAILED) memory_ = {static_cast<std::byte*>(start), Unmap{size}};
  }

  [[nodiscard]] std::size_t size() const noexcept { return memory_.get_deleter().size; }

  [[nodiscard]] bool has_logs() const noexcept { return size() > 0 && ready.first_log != nullptr; }

  // Call this and `reach` only if `has_logs()`.
  [[nodiscard]] const SharedHeader& header() const noexcept {
    return *reinterpret_cast<const SharedHeader*>(memory_.get());
  }
  [[nodiscard]] bool has(SharedHeader::Flag flag) const noexcept {
    return has_logs() && (header().flags & flag) != 0;
  }

  // Turns one of the recorder's addresses into the watcher's. Throws if it is not in the memory.
  template <class T>
  const T* reach(const T* address, std::size_t count = 1) const {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - ready.memory;
    require(offset <= size() && count <= (size() - offset) / sizeof(T) && offset % alignof(T) == 0);
    return reinterpret_cast<const T*>(memory_.get() + offset);
  }

  static void require(bool is_sound) {
    if (!is_sound) throw std::out_of_range{"the program has written over the recorder's memory"};
  }

  Descriptor file{memfd_create("papiary-regions", MFD_CLOEXEC | MFD_ALLOW_SEALING)};  // Until sent.
  Ready ready;
  bool is_ready = false;
  Nanoseconds began = now();

 private:
  struct Unmap {
    void operator()(std::byte* start) const noexcept { munmap(start, size); }
    std::size_t size;
  };

  std::unique_ptr<std::byte, Unmap> memory_{nullptr, Unmap{0}};
};

}  // namespace command
