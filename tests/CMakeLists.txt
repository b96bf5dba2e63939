set(PAPIARY_TESTS "papi;profile;reports;mpi;cluster;compatibility;examples;tool" CACHE STRING
  "The groups to build: examples, and folders of tests/")

set_property(GLOBAL PROPERTY TARGET_MESSAGES OFF) # They would crowd the output of examples/run.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(papiary_options -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wold-style-cast $<$<CONFIG:>:-O2>)
add_compile_options(${papiary_options})
foreach(library IN ITEMS papiary_compiled papiary_compiled_sets papiary_compiled_papi
    papiary_compiled_mpi)
  if(TARGET ${library})
    target_compile_options(${library} PRIVATE ${papiary_options})
    set_target_properties(${library} PROPERTIES CXX_STANDARD 20 CXX_EXTENSIONS OFF)
  endif()
endforeach()
# MPI-2's C++ bindings give warnings. MPI_CXX_SKIP_MPICXX would also drop mpicxx's own definitions.
add_compile_definitions(OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

# It comes first, because Boost's folder may hold the papi.h of another PAPI.
if(PAPI_INCLUDE_DIR)
  include_directories(SYSTEM "${PAPI_INCLUDE_DIR}")
endif()

include(support/testing.cmake)

if(NOT PAPIARY_TOOL AND PAPIARY_TESTS MATCHES "examples|tool")
  add_subdirectory(../examples/papiary ../examples/papiary)
endif()

# Each test is labelled with its group.
foreach(papiary_group IN LISTS PAPIARY_TESTS)
  if(papiary_group STREQUAL "examples")
    add_subdirectory(../examples ../examples)
  else()
    add_subdirectory(${papiary_group})
  endif()
endforeach()

# The Boost.Test programs, for the emulator, which has no CTest.
get_property(programs GLOBAL PROPERTY papiary_test_programs)
file(GENERATE OUTPUT programs.txt CONTENT "${programs}")

# Unity sources lie in the build folder, and clang-tidy looks for its settings beside them.
configure_file(.clang-tidy .clang-tidy COPYONLY)
