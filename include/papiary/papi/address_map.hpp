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

}  // namespace papiary
