#pragma once

// The memory for what a report reads of a log. `papiary run` shares it with another process.

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

// Gives a block that is never taken back, or throws std::bad_alloc.
using BlockSource = std::byte* (*)(std::size_t size);

// Objects stay where they are until the memory is destroyed, and get no destructor call.
class LogMemory {
 public:
  // Without a `source`, the blocks come from the heap.
  explicit LogMemory(BlockSource source = nullptr) noexcept : source_{source} {}

  template <class T, class... Argument>
  T& make(Argument&&... argument) {
    return *new (room_for<T>(1)) T{std::forward<Argument>(argument)...};
  }

  template <class T>
  T* zeros(std::size_t count) {
    T* const first = room_for<T>(count);
    std::uninitialized_value_construct_n(first, count);
    return first;
  }

  std::string_view copy_of(std::string_view text) {
    char* const copy = room_for<char>(text.size());
    return {copy, text.copy(copy, text.size())};
  }

 private:
  static constexpr std::size_t alignment = alignof(long long);
  static constexpr std::size_t block_size = 4096;

  template <class T>
  T* room_for(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignment);
    const std::size_t size = (count * sizeof(T) + alignment - 1) / alignment * alignment;
    if (size > left_) take_block(std::max(size, block_size));
    left_ -= size;
    return reinterpret_cast<T*>(std::exchange(free_, free_ + size));
  }

  void take_block(std::size_t size) {
    free_ = source_ != nullptr
                ? source_(size)
                : own_blocks_.emplace_back(std::make_unique<std::byte[]>(size)).get();
    left_ = size;
  }

  BlockSource source_;
  std::byte* free_ = nullptr;
  std::size_t left_ = 0;
  std::vector<std::unique_ptr<std::byte[]>> own_blocks_;
};

}  // namespace papiary::detail
