# Finds PAPI, which ships no CMake package of its own.
#
# Looks under PAPI_ROOT, CMAKE_PREFIX_PATH, PAPI_DIR (which cluster modules set), where pkg-config
# points, and in the system's folders, in that order. An existing PAPI::PAPI is taken as it is.
#
# Gives PAPI_FOUND, PAPI_VERSION, the target PAPI::PAPI and, where libsde exists, PAPI::SDE.

if(TARGET PAPI::PAPI)
  set(PAPI_FOUND TRUE)
  return()
endif()

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(PC_PAPI QUIET papi)
endif()

find_path(PAPI_INCLUDE_DIR papi.h
  HINTS ${PAPI_DIR} ENV PAPI_DIR ${PC_PAPI_INCLUDEDIR} PATH_SUFFIXES include)

# A header and a library of different versions fail at run time, so look beside the header first.
cmake_path(GET PAPI_INCLUDE_DIR PARENT_PATH _papi_prefix)
find_library(PAPI_LIBRARY papi HINTS "${_papi_prefix}" NO_DEFAULT_PATH
  PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE} lib64 lib)
find_library(PAPI_LIBRARY papi HINTS ${PC_PAPI_LIBDIR})
cmake_path(GET PAPI_LIBRARY PARENT_PATH _papi_libdir)
find_library(PAPI_SDE_LIBRARY sde HINTS "${_papi_libdir}" NO_DEFAULT_PATH)
mark_as_advanced(PAPI_INCLUDE_DIR PAPI_LIBRARY PAPI_SDE_LIBRARY)

if(EXISTS "${PAPI_INCLUDE_DIR}/papi.h")
  file(STRINGS "${PAPI_INCLUDE_DIR}/papi.h" PAPI_VERSION REGEX "^#define[ \t]+PAPI_VERSION[ \t]")
  string(REGEX REPLACE ".*\\( *([0-9]+), *([0-9]+), *([0-9]+).*" "\\1.\\2.\\3"
    PAPI_VERSION "${PAPI_VERSION}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(PAPI
  REQUIRED_VARS PAPI_LIBRARY PAPI_INCLUDE_DIR VERSION_VAR PAPI_VERSION)

if(PAPI_FOUND)
  add_library(PAPI::PAPI UNKNOWN IMPORTED)
  set_target_properties(PAPI::PAPI PROPERTIES
    IMPORTED_LOCATION "${PAPI_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${PAPI_INCLUDE_DIR}")
  # A static PAPI holds libpfm4 only if it was built with its own copy. Debian's was not.
  if(PAPI_LIBRARY MATCHES "[.]a$")
    find_library(PAPI_PFM_LIBRARY NAMES libpfm.a pfm NAMES_PER_DIR HINTS "${_papi_libdir}")
    mark_as_advanced(PAPI_PFM_LIBRARY)
    if(PAPI_PFM_LIBRARY)
      target_link_libraries(PAPI::PAPI INTERFACE "${PAPI_PFM_LIBRARY}")
    endif()
    target_link_libraries(PAPI::PAPI INTERFACE ${CMAKE_DL_LIBS})
  endif()
  if(PAPI_SDE_LIBRARY)
    add_library(PAPI::SDE UNKNOWN IMPORTED)
    set_target_properties(PAPI::SDE PROPERTIES
      IMPORTED_LOCATION "${PAPI_SDE_LIBRARY}" INTERFACE_LINK_LIBRARIES PAPI::PAPI)
  endif()
else()
  # Forget a rejected PAPI, so that the next run searches again.
  unset(PAPI_INCLUDE_DIR CACHE)
  unset(PAPI_LIBRARY CACHE)
  unset(PAPI_SDE_LIBRARY CACHE)
endif()
unset(_papi_prefix)
unset(_papi_libdir)
