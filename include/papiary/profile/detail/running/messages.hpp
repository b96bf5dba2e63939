#pragma once

// A profiler of the whole program must not cost its user the run, so its errors are only messages.

#include <cstdio>
#include <exception>
#include <initializer_list>
#include <string_view>

#include "papiary/detail/text.hpp"

namespace papiary::detail {

inline void tell_user(std::initializer_list<std::string_view> pieces) {
  std::fputs(concat({"papiary: ", concat(pieces), "\n"}).c_str(), stderr);
}

// Calls `step`. Whatever `step` throws becomes a message.
template <class Step>
bool survive(std::string_view what, Step step) noexcept {
  try {
    step();
    return true;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "papiary: %.*s: %s\n", static_cast<int>(what.size()), what.data(),
                 error.what());
    return false;
  }
}

}  // namespace papiary::detail
