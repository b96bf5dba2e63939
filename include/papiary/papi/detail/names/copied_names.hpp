#pragma once

#include <string>
#include <vector>

#include "papiary/papi/name.hpp"

namespace papiary::detail {

// Lets a template that takes any range of names forward to a function that is no template. The
// range's own code has then run before any lock is taken.
template <class Names>
std::vector<std::string> copied_names(Names& names) {
  std::vector<std::string> copies;
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): not every range has a size.
  for (auto&& name : names) copies.emplace_back(Name{name}.text());
  return copies;
}

}  // namespace papiary::detail
