# The targets of the compiled mode. The source tree and the installed package both use this, so the
# library is always built by the project that links it, with that project's compiler and flags.

cmake_policy(VERSION 3.25)

# The static library papiary_<name>, with one source for each of the layer's units. A build has
# one, made by the first directory that has found the layer's dependencies.
function(papiary_add_static_library name layer include_folder)
  set(folder "${include_folder}/papiary/detail/units")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}")
  file(GLOB units RELATIVE "${folder}" "${folder}/${layer}_*.ipp")
  if(TARGET papiary_${name} OR NOT units OR NOT CMAKE_CXX_COMPILER_LOADED)
    return()
  endif()

  add_library(papiary_${name} STATIC EXCLUDE_FROM_ALL)
  foreach(unit IN LISTS units)
    cmake_path(GET unit STEM stem)
    set(source "${CMAKE_CURRENT_BINARY_DIR}/papiary_units/${stem}.cpp")
    file(CONFIGURE OUTPUT "${source}" CONTENT "#include <papiary/detail/units/${unit}>\n")
    target_sources(papiary_${name} PRIVATE "${source}")
  endforeach()
  target_compile_definitions(papiary_${name} PRIVATE
    PAPIARY_COMPILED OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(papiary_${name} PRIVATE ${ARGN})
  # A unity build would join the units, which are there to be compiled in parallel.
  set_target_properties(papiary_${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
endfunction()

# papiary::<name>, which links papiary_<name>. It is imported, so that a project can export a library
# that links it: whoever uses that library then finds papiary, and builds papiary_<name> anew.
function(papiary_add_compiled_target name scope)
  if(TARGET papiary::${name})
    return()
  endif()
  add_library(papiary::${name} INTERFACE IMPORTED ${scope})
  set_target_properties(papiary::${name} PROPERTIES SYSTEM OFF
    INTERFACE_COMPILE_DEFINITIONS PAPIARY_COMPILED
    INTERFACE_LINK_LIBRARIES "$<TARGET_NAME_IF_EXISTS:papiary_${name}>;${ARGN}")
endfunction()

# papiary::fortran, where Fortran is enabled. A module file fits only the compiler that made it.
function(papiary_add_fortran_module include_folder scope)
  if(NOT CMAKE_Fortran_COMPILER_LOADED)
    return()
  endif()
  if(NOT TARGET papiary_fortran)
    set(modules "${CMAKE_CURRENT_BINARY_DIR}/papiary_modules")
    file(MAKE_DIRECTORY "${modules}")
    add_library(papiary_fortran STATIC EXCLUDE_FROM_ALL "${include_folder}/papiary/papiary.f90")
    set_target_properties(papiary_fortran PROPERTIES
      POSITION_INDEPENDENT_CODE ON Fortran_MODULE_DIRECTORY "${modules}")
    target_include_directories(papiary_fortran INTERFACE "${modules}")
  endif()
  if(NOT TARGET papiary::fortran)
    add_library(papiary::fortran INTERFACE IMPORTED ${scope})
    target_link_libraries(papiary::fortran INTERFACE papiary_fortran papiary::annotate)
  endif()
endfunction()

# papiary_add_compiled_mode(<include folder> [GLOBAL])
# Where a dependency is missing there is no static library, and the header-only target reports it.
function(papiary_add_compiled_mode include_folder)
  papiary_add_compiled_target(compiled_sets "${ARGN}" papiary::papi)
  papiary_add_compiled_target(compiled_papi "${ARGN}" papiary::compiled_sets)
  papiary_add_compiled_target(compiled_mpi "${ARGN}" papiary::mpi)
  papiary_add_compiled_target(compiled "${ARGN}" papiary::compiled_papi papiary::compiled_mpi)
  papiary_add_fortran_module("${include_folder}" "${ARGN}")

  if(TARGET PAPI::PAPI)
    papiary_add_static_library(compiled_sets papi "${include_folder}" papiary::papi)
    papiary_add_static_library(compiled_papi profile "${include_folder}" papiary::compiled_sets)
  endif()
  if(TARGET MPI::MPI_CXX)
    papiary_add_static_library(compiled_mpi mpi "${include_folder}" papiary::mpi)
  endif()
  if(TARGET PAPI::PAPI AND TARGET MPI::MPI_CXX)
    papiary_add_static_library(compiled cluster "${include_folder}"
      papiary::compiled_papi papiary::compiled_mpi)
  endif()
endfunction()
