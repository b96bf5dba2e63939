# The command `papiary`, on programs that are built as its users build theirs.

add_compile_options(-O0)
set(CMAKE_UNITY_BUILD OFF)
find_package(OpenMP REQUIRED COMPONENTS CXX)
include_directories(..)

add_library(early_thread SHARED early_thread.cpp)
target_link_libraries(early_thread PRIVATE Threads::Threads)
add_executable(serial_program serial_program.cpp)
target_link_libraries(serial_program PRIVATE early_thread papiary::annotate OpenMP::OpenMP_CXX)
add_executable(papi_program papi_program.cpp)
target_link_libraries(papi_program PRIVATE papiary::compiled_papi)
add_dependencies(papi_program through_papi)
add_executable(mpi_program mpi_program.cpp)
target_link_libraries(mpi_program PRIVATE MPI::MPI_CXX)
add_library(mpi_module MODULE mpi_program.cpp)
target_link_libraries(mpi_module PRIVATE MPI::MPI_CXX)
add_executable(profiled_job profiled_job.cpp)
target_link_libraries(profiled_job PRIVATE papiary::compiled)

set(command $<TARGET_FILE:papiary_command>)
foreach(cases IN ITEMS Serial PassingThrough OwnCounting Job Fortran OtherMpi Marks Verbs)
  papiary_add_python_command(command/${cases} COMMAND command.py ${command}
    "${CMAKE_CURRENT_BINARY_DIR}" "${MPIEXEC_EXECUTABLE}" "${MPI_CXX_COMPILER}" ${cases})
endforeach()
papiary_add_command(command/reports COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/use-reports" ${command})
papiary_add_python_command(command/gate COMMAND gate.py ${command})
