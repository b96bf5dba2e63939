cmake_minimum_required(VERSION 3.25)

# The version is written once, in the header.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/papiary/version.hpp)
file(STRINGS include/papiary/version.hpp version REGEX "^#define PAPIARY_VERSION_[A-Z]+ ")
list(TRANSFORM version REPLACE "^[^0-9]+([0-9]+).*" "\\1")
list(JOIN version . version)

project(papiary VERSION ${version} LANGUAGES CXX
  DESCRIPTION "Performance counters through PAPI, and errors through MPI")

include(cmake/papiaryCompiled.cmake)
include(cmake/papiaryDependencies.cmake)

function(papiary_add_library name dependency)
  add_library(papiary_${name} INTERFACE)
  add_library(papiary::${name} ALIAS papiary_${name})
  set_target_properties(papiary_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(papiary_${name} INTERFACE cxx_std_20)
  target_include_directories(papiary_${name} INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")

  # Only a program that links a target needs its dependencies. Installing needs none. So the message
  # poses as a library: CMake then stops with it if, and only if, something links the target.
  papiary_find_dependencies(${name} missing)
  if(missing)
    message(STATUS "${missing}")
    string(REPLACE "\n" " " missing "${missing}")
    target_link_libraries(papiary_${name} INTERFACE
      "$<BUILD_INTERFACE:$<$<NOT:$<TARGET_EXISTS:${dependency}>>:${missing}>>")
  endif()
  target_link_libraries(papiary_${name} INTERFACE ${dependency} ${ARGN})
endfunction()

add_library(papiary_annotate INTERFACE)
add_library(papiary::annotate ALIAS papiary_annotate)
set_target_properties(papiary_annotate PROPERTIES EXPORT_NAME annotate)
target_compile_features(papiary_annotate INTERFACE cxx_std_17)
target_include_directories(papiary_annotate INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")

papiary_add_library(papi PAPI::PAPI Threads::Threads ${CMAKE_DL_LIBS})
# So that the regions of a dlopen'ed plugin find the program's profiler, and those of a program the
# profiler of `papiary run`.
foreach(target IN ITEMS papiary_annotate papiary_papi)
  target_link_options(${target} INTERFACE LINKER:--export-dynamic-symbol=papiary_marker_1)
endforeach()
papiary_add_library(mpi MPI::MPI_CXX Threads::Threads ${CMAKE_DL_LIBS})
papiary_add_library(sde PAPI::SDE papiary::papi)
papiary_add_library(json nlohmann_json::nlohmann_json papiary::papi)
papiary_add_library(papiary papiary::papi papiary::mpi)
papiary_add_compiled_mode("${PROJECT_SOURCE_DIR}/include" GLOBAL)

option(PAPIARY_INSTALL "Install papiary with the project that has it as a subproject" OFF)
mark_as_advanced(PAPIARY_INSTALL)
if(PROJECT_IS_TOP_LEVEL OR PAPIARY_INSTALL)
  include(cmake/install.cmake)
endif()

# As a subproject, papiary gives its parent nothing more.
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/reference.cmake)
  option(PAPIARY_TOOL "Build and install the command papiary" OFF)
  if(PAPIARY_TOOL)
    add_subdirectory(examples/papiary)
  endif()
  option(BUILD_TESTING "Build the tests and the examples" ON)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
