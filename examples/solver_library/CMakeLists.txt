# A library that has papiary inside. It is a project of its own, and so is its user in host/.
cmake_minimum_required(VERSION 3.25)
project(solver LANGUAGES CXX)
include(GNUInstallDirs)
option(BUILD_SHARED_LIBS "Build a shared library" ON)

if(SOLVER_PAPIARY_SOURCE)
  # The users of a static library link papiary too, so it is installed with the library.
  if(NOT BUILD_SHARED_LIBS)
    set(PAPIARY_INSTALL ON)
  endif()
  add_subdirectory("${SOLVER_PAPIARY_SOURCE}" papiary)
else()
  find_package(papiary 0.4 REQUIRED COMPONENTS mpi)
endif()

add_library(solver solver.cpp)
target_link_libraries(solver PRIVATE papiary::mpi)
target_compile_definitions(solver PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_options(solver PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/solver.map")

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/solver")
configure_file(solverConfig.cmake.in solverConfig.cmake @ONLY)
install(TARGETS solver EXPORT solverTargets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES solver.h TYPE INCLUDE)
install(EXPORT solverTargets NAMESPACE solver:: DESTINATION "${package_folder}")
install(FILES "${PROJECT_BINARY_DIR}/solverConfig.cmake" DESTINATION "${package_folder}")
