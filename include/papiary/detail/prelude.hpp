#pragma once

// What every header has before its first declaration.

#include "papiary/version.hpp"

#if __cplusplus < 202002L
#error "papiary needs C++20: compile with -std=c++20, or link one of its CMake targets"
// Only a missing file stops the compiler, which would otherwise bury that line under hundreds.
#include <papiary needs C++20>
#endif

// Marks state of which a process has one copy, whichever shared libraries use it. The tag is part
// of the symbol's name: raise it when a release changes the layout of anything that is shared.
#define PAPIARY_DETAIL_SHARED [[gnu::visibility("default"), gnu::abi_tag("papiary_abi_3")]]

// Starts each definition in an .ipp file. With PAPIARY_COMPILED, one file of the program compiles
// those definitions and the others link to them.
#ifdef PAPIARY_COMPILED
#define PAPIARY_DETAIL_INLINE
#else
#define PAPIARY_DETAIL_INLINE inline
#endif
