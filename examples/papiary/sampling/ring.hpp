#pragma once

// The locked memory through which the kernel hands over an event's records.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "sampling/records.hpp"

namespace command::sampling {

class Ring {
 public:
  // `size` is a power of 2. Unless the event says otherwise, its descriptor can be read once the
  // ring is half full.
  Ring(int event, std::size_t size)
      : size_{std::max(size, page_)},
        memory_{mmap(nullptr, page_ + size_, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0)} {
    if (memory_ == MAP_FAILED) throw std::system_error{ENOBUFS, std::generic_category()};
  }
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() { munmap(memory_, page_ + size_); }

  // Whether the kernel may have dropped records. It tells so only with the next that it writes.
  [[nodiscard]] bool is_full() const noexcept { return size_ - used() < largest_record; }

  // The oldest record, unless that is later than `until`.
  std::optional<Record> take(Nanoseconds until) {
    if (used() == 0) return std::nullopt;
    const auto size = Fields{copy(sizeof(perf_event_header))}.next<perf_event_header>().size;
    Record record = parse(copy(size));
    // In a time namespace, the kernel's clock may be ahead of the watcher's.
    if (record.time > until && record.time <= now()) return std::nullopt;
    __atomic_store_n(&control().data_tail, control().data_tail + size, __ATOMIC_RELEASE);
    return record;
  }

 private:
  [[nodiscard]] perf_event_mmap_page& control() const noexcept {
    return *static_cast<perf_event_mmap_page*>(memory_);
  }

  [[nodiscard]] std::size_t used() const noexcept {
    return __atomic_load_n(&control().data_head, __ATOMIC_ACQUIRE) - control().data_tail;
  }

  // Copies the oldest bytes, which may wrap around the ring's end.
  [[nodiscard]] std::string copy(std::size_t size) const {
    const std::string_view all{static_cast<const char*>(memory_) + page_, size_};
    std::string bytes{all.substr(control().data_tail % size_, size)};
    return bytes += all.substr(0, size - bytes.size());
  }

  const std::size_t page_ = static_cast<std::size_t>(getpagesize());
  const std::size_t size_;
  void* const memory_;
};

}  // namespace command::sampling
