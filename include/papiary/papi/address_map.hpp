#pragma once

/// @file
/// Where a program and its libraries lie in memory.

#include <papi.h>

#include <string>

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

inline AddressMap to_address_map(const char* name, const PAPI_address_map_t& map) {
  return {name,
          {map.text_start, map.text_end},
          {map.data_start, map.data_end},
          {map.bss_start, map.bss_end}};
}

}  // namespace detail
}  // namespace papiary
