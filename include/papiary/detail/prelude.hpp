#pragma once

// What every header has before its first declaration.

#include "papiary/version.hpp"

#if __cplusplus < 202002L
#error "papiary needs C++20: compile with -std=c++20, or link one of its CMake targets"
// Only a missing file stops the compiler, which would otherwise bury that line under hundreds.
#include <papiary needs C++20>
#elif !defined(__cpp_exceptions)
#error "papiary needs exceptions: drop -fno-exceptions, or include only papiary/annotate.hpp"
#include <papiary needs exceptions>
#endif

// Raise it, and the tag below, when a release changes the layout of anything that process_wide.hpp
// shares. Releases that differ in it share nothing.
#define PAPIARY_DETAIL_ABI 4

// Marks a variable that only saves a look-up, so that a module may have its own or use another's.
#define PAPIARY_DETAIL_CACHE [[gnu::visibility("default"), gnu::abi_tag("papiary_abi_4")]]

// Starts each definition in an .ipp file. With PAPIARY_COMPILED, one file of the program compiles
// those definitions and the others link to them.
#ifdef PAPIARY_COMPILED
#define PAPIARY_DETAIL_INLINE
#else
#define PAPIARY_DETAIL_INLINE inline
#endif
