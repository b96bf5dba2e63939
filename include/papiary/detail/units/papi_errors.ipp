#pragma once

// PAPI's errors, as one file of the compiled library. It needs no libpapi.

#include "papiary/papi/error.ipp"
