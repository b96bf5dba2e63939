#pragma once

// The profiler, as one file of the compiled library. It needs no libpapi.

#include "papiary/profile/annotation_guard.ipp"
#include "papiary/profile/profiler.ipp"
