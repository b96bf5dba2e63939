#pragma once

// Keeps the optimiser from removing work that is being measured, or moving it past a reading.

#include <type_traits>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

template <class T>
concept FitsRegister = std::is_scalar_v<T> && sizeof(T) <= sizeof(void*);

// The compiler must take it that the value, and all that it points to, is read and written here.
template <FitsRegister T>
[[gnu::always_inline]] inline void expose(T value) noexcept {
  asm volatile("" : : "r"(value) : "memory");
}

// What `work` captures may have changed just before the call, so nothing is computed ahead. Its
// result, and what it stores, are needed just after. `std::addressof` would need <memory>.
template <class Work>
[[gnu::always_inline]] inline void run_and_keep(Work&& work) {
  using Result = decltype(static_cast<Work&&>(work)());
  expose(__builtin_addressof(work));
  if constexpr (std::is_void_v<Result>) {
    static_cast<Work&&>(work)();
    asm volatile("" : : : "memory");
  } else if constexpr (FitsRegister<Result>) {
    expose(static_cast<Work&&>(work)());
  } else {
    auto&& result = static_cast<Work&&>(work)();
    expose(__builtin_addressof(result));
  }
}

}  // namespace papiary::detail
