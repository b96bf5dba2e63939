#pragma once

/// @file
/// `Region`, one visit to a named part of the program, which annotate.hpp defines.

#include "papiary/annotate.hpp"
#include "papiary/papi/name.hpp"
