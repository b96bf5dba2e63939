#pragma once

#include <papi.h>

#include "papiary/papi/address_map.hpp"

namespace papiary::detail {

inline AddressMap to_address_map(const char* name, const PAPI_address_map_t& map) {
  return {name,
          {map.text_start, map.text_end},
          {map.data_start, map.data_end},
          {map.bss_start, map.bss_end}};
}

}  // namespace papiary::detail
