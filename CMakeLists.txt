cmake_minimum_required(VERSION 3.25)
project(papiary VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Performance counters through PAPI, and errors through MPI")

include(cmake/papiaryDependencies.cmake)

function(papiary_add_library name)
  add_library(papiary_${name} INTERFACE)
  add_library(papiary::${name} ALIAS papiary_${name})
  set_target_properties(papiary_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(papiary_${name} INTERFACE cxx_std_20)
  target_include_directories(papiary_${name} INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  target_link_libraries(papiary_${name} INTERFACE ${ARGN})

  # Only a program that links a target needs its dependencies. Installing needs none.
  papiary_find_dependencies(${name} missing)
  if(missing)
    message(STATUS "${missing}")
  endif()
endfunction()

papiary_add_library(papi PAPI::PAPI Threads::Threads ${CMAKE_DL_LIBS})
papiary_add_library(mpi MPI::MPI_CXX Threads::Threads ${CMAKE_DL_LIBS})
papiary_add_library(sde papiary::papi PAPI::SDE)
papiary_add_library(papiary papiary::papi papiary::mpi)

# As a subproject, papiary gives its parent the targets above and nothing else.
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
  include(cmake/reference.cmake)
  option(BUILD_TESTING "Build the tests and the examples" ON)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
