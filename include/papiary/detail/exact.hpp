#pragma once

#include <charconv>
#include <cmath>
#include <string>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

// The shortest text that reads back as the same number; a count is never written as 1e+06.
inline std::string exact(double value) {
  if (value == std::trunc(value) && std::abs(value) < 1e18) {
    return std::to_string(static_cast<long long>(value));
  }
  char text[32];
  return {text, std::to_chars(text, std::end(text), value).ptr};
}

}  // namespace papiary::detail
