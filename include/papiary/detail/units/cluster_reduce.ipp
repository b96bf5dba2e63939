#pragma once

// The reduction of reports, as one file of the compiled library. It needs no libpapi.

#include "papiary/cluster/reduce.ipp"
