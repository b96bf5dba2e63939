# No program here counts instructions.
add_compile_options(-O0)

add_library(mpi_wrappers OBJECT mpi_wrappers.cpp)
target_link_libraries(mpi_wrappers PUBLIC papiary::compiled)
set_target_properties(mpi_wrappers PROPERTIES POSITION_INDEPENDENT_CODE ON)

papiary_add_mpi_tests(cluster_tests
  SOURCES efficiency_test.cpp merge_test.cpp mpi_bytes_test.cpp mpi_time_test.cpp papi_error_test.cpp
    reduce_test.cpp sum_test.cpp
  LIBRARIES mpi_wrappers papiary_test_heap)

papiary_add_mpi_run(cluster_tests SUITE mpi_bytes RANKS 3)
papiary_add_mpi_run(cluster_tests SUITE mpi_events RANKS 2)
papiary_add_mpi_run(cluster_tests SUITE mpi_waits RANKS 2)
if(CMAKE_CXX_FLAGS_DEBUG MATCHES sanitize)
  papiary_add_skip(mpi_polling "a sanitizer lengthens the gaps between polls")
else()
  papiary_add_mpi_run(cluster_tests SUITE mpi_polling RANKS 2)
  # A poll that yields the CPU takes so long that the gaps between polls do not show.
  papiary_add_mpi_command(mpi_polling_without_yielding RANKS 2
    COMMAND cluster_tests --run_test=mpi_polling -- 2)
  set_property(TEST mpi_polling_without_yielding PROPERTY ENVIRONMENT OMPI_MCA_mpi_yield_when_idle=0)
endif()

papiary_add_mpi_run(cluster_tests SUITE papi_error_across_ranks RANKS 1 3)
papiary_add_mpi_run(cluster_tests SUITE real_efficiency RANKS 4)
papiary_add_mpi_run(cluster_tests SUITE reduce_counted RANKS 3)
papiary_add_mpi_run(cluster_tests SUITE reduce_job RANKS 3)
papiary_add_mpi_run(cluster_tests SUITE reduce_merge RANKS 1 2 3 4 7)
papiary_add_mpi_run(cluster_tests SUITE reduce_two_nodes RANKS 4)
set_property(TEST reduce_two_nodes@4 APPEND PROPERTY ENVIRONMENT MPIR_CVAR_NUM_CLIQUES=2)

papiary_add_mpi_run(cluster_tests SUITE sum_over_ranks RANKS 1 3)

papiary_add_mpi_tests(failing_calls_tests SOURCES failing_calls_test.cpp LIBRARIES papiary::compiled)
papiary_add_mpi_run(failing_calls_tests SUITE reduce_with_failing_calls RANKS 4)
papiary_expect_job(reduce_ends_the_job/at_once_if_its_allreduce_fails_on_one_rank
  COMMAND failing_calls_tests --run_test=reduce_ends_the_job/in_its_allreduce -- 2 STATUS nonzero
  PRINTS "rank 1: the job is ended, since papiary's own MPI_Allreduce has failed: internal")
papiary_expect_job(reduce_ends_the_job/at_the_limit_if_the_others_stay_in_a_call_that_failed
  LIMIT 0.3 COMMAND failing_calls_tests --run_test=reduce_ends_the_job/in_its_dup -- 2 STATUS nonzero
  PRINTS "rank 1: reduce: MPI_Comm_dup: internal" "so the job is ended")

add_library(marked_plugin MODULE marked_plugin.cpp)
target_link_libraries(marked_plugin PRIVATE papiary::annotate)
target_compile_options(marked_plugin PRIVATE -fno-exceptions)
set_target_properties(marked_plugin PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)

add_library(other_tool MODULE other_tool.cpp)
target_link_libraries(other_tool PRIVATE MPI::MPI_CXX)
target_compile_options(other_tool PRIVATE -fno-sanitize=all)

add_library(wrappers_library SHARED $<TARGET_OBJECTS:mpi_wrappers>)
target_link_libraries(wrappers_library PUBLIC MPI::MPI_CXX)
target_link_options(wrappers_library PRIVATE LINKER:-Bsymbolic-functions)

add_library(whole_run_main OBJECT whole_run.cpp)
target_include_directories(whole_run_main PRIVATE ..)
target_link_libraries(whole_run_main PUBLIC papiary::compiled)

# whole_run has the wrappers twice, and whole_run_with_library in its library alone.
add_executable(whole_run)
target_link_options(whole_run PRIVATE LINKER:--no-as-needed)
target_link_libraries(whole_run PRIVATE whole_run_main mpi_wrappers wrappers_library)
add_executable(whole_run_with_library)
target_link_libraries(whole_run_with_library PRIVATE wrappers_library whole_run_main)
add_dependencies(whole_run marked_plugin other_tool whole_run_with_library)

foreach(cases IN ITEMS Program Job)
  papiary_add_python_command(whole_run/${cases} COMMAND whole_run.py $<TARGET_FILE:whole_run>
    $<TARGET_FILE:marked_plugin> $<TARGET_FILE:other_tool> "${MPIEXEC_EXECUTABLE}" ${cases})
endforeach()

add_executable(lost_reports lost_reports.cpp)
target_link_libraries(lost_reports PRIVATE mpi_wrappers papiary_test_heap)
set(suites Names Ends Killed Jobs)
if(CMAKE_CXX_FLAGS_DEBUG MATCHES -fsanitize=thread)
  papiary_add_skip(lost_reports/OddEnds
    "TSan refuses exit in a handler, hangs after pthread_exit in main, and drops signals after fork")
else()
  list(APPEND suites OddEnds)
endif()
foreach(cases IN LISTS suites)
  papiary_add_python_command(lost_reports/${cases}
    COMMAND lost_reports.py $<TARGET_FILE:lost_reports> "${MPIEXEC_EXECUTABLE}" ${cases})
endforeach()
papiary_mark_slow(lost_reports/Jobs)

papiary_compile_command(compile mpi_wrappers)
papiary_add_python_command(mpi_table
  COMMAND mpi_table.py "${CMAKE_NM}" $<TARGET_FILE:wrappers_library> ${compile})

# MPICH's ranks spin while they wait, so many of them on a few cores would take minutes.
if(papiary_has_open_mpi)
  papiary_add_mpi_run(cluster_tests SUITE reduce_merge RANKS 16 64)
  papiary_mark_slow(reduce_merge@64)
endif()
