#pragma once

// Components, events and discovery, as one file of the compiled library.

#include "papiary/papi/component.ipp"
#include "papiary/papi/component_options.ipp"
#include "papiary/papi/devices.ipp"
#include "papiary/papi/discovery.ipp"
#include "papiary/papi/event.ipp"
#include "papiary/papi/event_list.ipp"
#include "papiary/papi/memory_usage.ipp"
#include "papiary/papi/scoped_option.ipp"
