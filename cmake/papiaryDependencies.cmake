# What each papiary target depends on. The source tree and the installed package both use this.

cmake_policy(VERSION 3.25)

# Looks for the dependencies of papiary::<component>. Sets <missing> to a message that says what to
# install, or to nothing. As a function, it leaves the caller's variables alone.
function(papiary_find_dependencies component missing)
  list(PREPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set(needs "")
  set(found "")
  find_package(Threads QUIET)

  if(NOT component MATCHES "mpi$")
    find_package(PAPI 6.0 MODULE QUIET)
    if(NOT PAPI_FOUND)
      if(PAPI_VERSION)
        set(found " (found ${PAPI_VERSION})")
      endif()
      list(APPEND needs "PAPI 6.0 or newer${found}: install libpapi-dev or papi-devel, \
or set PAPI_ROOT to PAPI's prefix")
    elseif(component STREQUAL "sde" AND NOT TARGET PAPI::SDE)
      list(APPEND needs "libsde: install a PAPI that was configured with the sde component")
    endif()
  endif()

  set(lacks_mpi FALSE)
  if(component MATCHES "^(mpi|compiled_mpi|papiary|compiled)$" AND NOT TARGET MPI::MPI_CXX)
    set(lacks_mpi TRUE)
  endif()
  # FindMPI finds nothing for a language that is not enabled.
  if(NOT CMAKE_CXX_COMPILER_LOADED AND (lacks_mpi OR component MATCHES "^compiled"))
    list(APPEND needs "C++, which this project has not enabled: add CXX to the languages of \
project(), or call enable_language(CXX) before find_package")
  elseif(lacks_mpi)
    find_package(MPI 3.1 MODULE QUIET COMPONENTS CXX)
    if(NOT MPI_FOUND)
      list(APPEND needs "MPI 3.1 or newer: install libopenmpi-dev or libmpich-dev, \
or set MPI_HOME to an MPI's prefix")
    endif()
  endif()

  if(component STREQUAL "json" AND NOT TARGET nlohmann_json::nlohmann_json)
    find_package(nlohmann_json 3.6 CONFIG QUIET)
    mark_as_advanced(nlohmann_json_DIR)
    if(NOT nlohmann_json_FOUND)
      list(APPEND needs "nlohmann-json 3.6 or newer: install nlohmann-json3-dev or json-devel, \
or set nlohmann_json_ROOT to its prefix")
    endif()
  endif()

  list(TRANSFORM needs PREPEND "papiary::${component} needs ")
  list(JOIN needs ".\n" needs)
  set(${missing} "${needs}" PARENT_SCOPE)
endfunction()
