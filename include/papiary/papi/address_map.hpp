#pragma once

/// @file
/// Where a program and its libraries lie in memory.

#include <string>
#include <vector>

#include "papiary/papi/settings.hpp"

namespace papiary {

/// The segments of the program or of one shared library.
struct AddressMap {
  std::string name;   ///< Its file.
  AddressRange text;  ///< Its code.
  AddressRange data;  ///< Its initialised data.
  AddressRange bss;   ///< Its zeroed data.
};

namespace detail {

template <>
inline std::string text_of(const AddressMap& value) {
  return concat({value.name, ": text ", text_of(value.text), ", data ", text_of(value.data),
                 ", bss ", text_of(value.bss)});
}

template <>
inline std::string text_of(const std::vector<AddressMap>& value) {
  std::string lines;
  for (const AddressMap& map : value) add_to_list(lines, "\n", text_of(map));
  return lines;
}

}  // namespace detail
}  // namespace papiary
