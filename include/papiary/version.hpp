#pragma once

/// @file
/// The release of papiary that these headers are.

#define PAPIARY_VERSION_MAJOR 0  ///< The 1 of 1.2.3.
#define PAPIARY_VERSION_MINOR 4  ///< The 2.
#define PAPIARY_VERSION_PATCH 0  ///< The 3.

/// All three as one number, for `#if`: 1.2.3 is 10203.
#define PAPIARY_VERSION \
  (PAPIARY_VERSION_MAJOR * 10000 + PAPIARY_VERSION_MINOR * 100 + PAPIARY_VERSION_PATCH)
