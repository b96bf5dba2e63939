papiary_add_mpi_tests(cluster_tests SOURCES merge_test.cpp papi_error_test.cpp reduce_test.cpp
  LIBRARIES papiary::papiary papiary_test_heap)

papiary_add_mpi_run(cluster_tests SUITE papi_error_across_ranks RANKS 1 3)
papiary_add_mpi_run(cluster_tests SUITE reduce_counted RANKS 3)
papiary_add_mpi_run(cluster_tests SUITE reduce_job RANKS 3)
papiary_add_mpi_run(cluster_tests SUITE reduce_merge RANKS 1 2 3 4 16)
papiary_add_mpi_run(cluster_tests SUITE reduce_two_nodes RANKS 4)
set_property(TEST reduce_two_nodes@4 APPEND PROPERTY ENVIRONMENT MPIR_CVAR_NUM_CLIQUES=2)

papiary_add_mpi_tests(failing_calls_tests SOURCES failing_calls_test.cpp LIBRARIES papiary::papiary)
papiary_add_mpi_run(failing_calls_tests SUITE reduce_with_failing_calls RANKS 4)

# MPICH's ranks spin while they wait, so 64 of them on a few cores would take many minutes.
include(CheckCXXSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
check_cxx_symbol_exists(OPEN_MPI mpi.h papiary_has_open_mpi)
if(papiary_has_open_mpi)
  papiary_add_mpi_run(cluster_tests SUITE reduce_merge RANKS 64)
endif()
