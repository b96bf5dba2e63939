# find_package(papiary [COMPONENTS annotate fortran papi mpi sde json compiled
#                                  compiled_sets compiled_papi compiled_mpi]).
# Without components, it asks for papi and mpi. Each of those brings its compiled target too.

if(CMAKE_VERSION VERSION_LESS 3.25)
  set(papiary_FOUND FALSE)
  set(papiary_NOT_FOUND_MESSAGE "papiary needs CMake 3.25 or newer")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/papiaryCompiled.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/papiaryDependencies.cmake")

if(NOT papiary_FIND_COMPONENTS)
  set(papiary_FIND_COMPONENTS papi mpi)
  set(papiary_FIND_REQUIRED_papi TRUE)
  set(papiary_FIND_REQUIRED_mpi TRUE)
endif()

set(papiary_NOT_FOUND_MESSAGE "")
foreach(_papiary_component IN LISTS papiary_FIND_COMPONENTS)
  if(_papiary_component STREQUAL "annotate")
    set(_papiary_missing "")
  elseif(_papiary_component STREQUAL "fortran")
    set(_papiary_missing "")
    if(NOT CMAKE_Fortran_COMPILER_LOADED)
      set(_papiary_missing "papiary::fortran needs Fortran among the languages of project()")
    endif()
  elseif(_papiary_component MATCHES "^(papi|mpi|sde|json|compiled|compiled_(sets|papi|mpi))$")
    papiary_find_dependencies(${_papiary_component} _papiary_missing)
  else()
    set(_papiary_missing "papiary has the components annotate, fortran, papi, mpi, sde, json, \
compiled, compiled_sets, compiled_papi and compiled_mpi, not ${_papiary_component}")
  endif()

  string(COMPARE EQUAL "${_papiary_missing}" "" papiary_${_papiary_component}_FOUND)
  if(_papiary_missing AND papiary_FIND_REQUIRED_${_papiary_component})
    set(papiary_FOUND FALSE)
    string(APPEND papiary_NOT_FOUND_MESSAGE "${_papiary_missing}\n")
  endif()
endforeach()
unset(_papiary_component)
unset(_papiary_missing)

if(NOT papiary_NOT_FOUND_MESSAGE)
  include("${CMAKE_CURRENT_LIST_DIR}/papiaryTargets.cmake")
  get_target_property(_papiary_include papiary::annotate INTERFACE_INCLUDE_DIRECTORIES)
  papiary_add_compiled_mode("${_papiary_include}")
  unset(_papiary_include)
endif()
