# A user's project. GET is the command that brings papiary in, and PROGRAMS lists what to build.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)
include(FetchContent)
enable_testing()

function(describe_settings result)
  get_directory_property(options COMPILE_OPTIONS)
  get_directory_property(definitions COMPILE_DEFINITIONS)
  set(${result} "${CMAKE_MODULE_PATH} | ${CMAKE_BUILD_TYPE} | ${CMAKE_CXX_STANDARD} | \
${CMAKE_CXX_FLAGS} | ${options} | ${definitions} | ${MPI_CXX_SKIP_MPICXX}" PARENT_SCOPE)
endfunction()

set(CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/modules")
set(MPI_CXX_SKIP_MPICXX OFF CACHE BOOL "")
mark_as_advanced(MPI_CXX_SKIP_MPICXX)
describe_settings(before)
cmake_language(EVAL CODE "${GET}")
describe_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "papiary changed its consumer's settings:\n${before}\n${after}")
endif()

foreach(target IN LISTS PROGRAMS)
  # A compiled target builds the program of its header-only twin.
  string(REGEX REPLACE "^compiled$" papiary twin ${target})
  string(REPLACE compiled_sets papi twin ${twin})
  string(REPLACE compiled_ "" twin ${twin})
  add_executable(uses_${target} uses_${twin}.cpp)
  target_link_libraries(uses_${target} PRIVATE papiary::${target})
endforeach()
