# No program here counts instructions.
add_compile_options(-O0)

papiary_add_mpi_tests(cluster_tests SOURCES merge_test.cpp papi_error_test.cpp reduce_test.cpp
  LIBRARIES papiary::compiled papiary_test_heap)

papiary_add_mpi_run(cluster_tests SUITE papi_error_across_ranks RANKS 1 3)
papiary_add_mpi_run(cluster_tests SUITE reduce_counted RANKS 3)
papiary_add_mpi_run(cluster_tests SUITE reduce_job RANKS 3)
papiary_add_mpi_run(cluster_tests SUITE reduce_merge RANKS 1 2 3 4 16)
papiary_add_mpi_run(cluster_tests SUITE reduce_two_nodes RANKS 4)
set_property(TEST reduce_two_nodes@4 APPEND PROPERTY ENVIRONMENT MPIR_CVAR_NUM_CLIQUES=2)

papiary_add_mpi_tests(failing_calls_tests SOURCES failing_calls_test.cpp LIBRARIES papiary::compiled)
papiary_add_mpi_run(failing_calls_tests SUITE reduce_with_failing_calls RANKS 4)

add_library(marked_plugin MODULE marked_plugin.cpp)
target_link_libraries(marked_plugin PRIVATE papiary::annotate)
target_compile_options(marked_plugin PRIVATE -fno-exceptions)
set_target_properties(marked_plugin PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)

add_executable(whole_run whole_run.cpp)
target_include_directories(whole_run PRIVATE ..)
target_link_libraries(whole_run PRIVATE papiary::compiled)
add_dependencies(whole_run marked_plugin)
find_program(PYTHON3 python3)
foreach(cases IN ITEMS Program Job)
  if(PYTHON3)
    papiary_add_command(whole_run/${cases} COMMAND "${PYTHON3}" "${CMAKE_CURRENT_SOURCE_DIR}/whole_run.py"
      $<TARGET_FILE:whole_run> $<TARGET_FILE:marked_plugin> "${MPIEXEC_EXECUTABLE}" ${cases})
  else()
    papiary_add_skip(whole_run/${cases} "no python3")
  endif()
endforeach()

# MPICH's ranks spin while they wait, so 64 of them on a few cores would take many minutes.
include(CheckCXXSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
check_cxx_symbol_exists(OPEN_MPI mpi.h papiary_has_open_mpi)
if(papiary_has_open_mpi)
  papiary_add_mpi_run(cluster_tests SUITE reduce_merge RANKS 64)
endif()
