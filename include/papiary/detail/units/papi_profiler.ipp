#pragma once

// The profiler, as one file of the compiled library.

#include "papiary/profile/annotation_guard.ipp"
#include "papiary/profile/profile_program.ipp"
#include "papiary/profile/profiler.ipp"
