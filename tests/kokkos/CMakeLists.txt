# examples/kokkos_tool.cpp, on a program that is built with Debian's Kokkos.

find_package(OpenMP REQUIRED COMPONENTS CXX)
add_library(kokkos_tool MODULE ../../examples/kokkos_tool.cpp)
target_link_libraries(kokkos_tool PRIVATE papiary::compiled OpenMP::OpenMP_CXX)
set_target_properties(kokkos_tool PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

find_path(KOKKOS_INCLUDE_DIR Kokkos_Core.hpp PATH_SUFFIXES trilinos REQUIRED)
find_library(KOKKOS_LIBRARY trilinos_kokkoscore REQUIRED)
add_executable(kokkos_program program.cpp)
target_include_directories(kokkos_program SYSTEM PRIVATE "${KOKKOS_INCLUDE_DIR}")
target_include_directories(kokkos_program PRIVATE ..)
target_link_libraries(kokkos_program PRIVATE "${KOKKOS_LIBRARY}" MPI::MPI_CXX OpenMP::OpenMP_CXX)
set_target_properties(kokkos_program PROPERTIES CXX_STANDARD 17)

papiary_add_command(kokkos/the_tool_profiles_an_unchanged_program
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check" $<TARGET_FILE:kokkos_program> $<TARGET_FILE:kokkos_tool>
    "${MPIEXEC_EXECUTABLE}")
