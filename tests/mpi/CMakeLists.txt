# The plugin and the scenarios are header-only, and the other tests link the compiled library.
add_library(mpi_test_plugin MODULE plugin.cpp)
target_include_directories(mpi_test_plugin PRIVATE ..)
target_link_libraries(mpi_test_plugin PRIVATE papiary::mpi)
set_target_properties(mpi_test_plugin PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

find_package(Threads REQUIRED)
papiary_add_mpi_tests(mpi_tests
  SOURCES check_test.cpp collectively_test.cpp deferred_failure_test.cpp error_registry_test.cpp
    errors_return_test.cpp exhaustion_test.cpp listed_types_test.cpp plugin_test.cpp
    removal_test.cpp threads_test.cpp translation_test.cpp
  LIBRARIES papiary::compiled_mpi Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(mpi_tests PRIVATE PAPIARY_TEST_PLUGIN="$<TARGET_FILE:mpi_test_plugin>")
add_dependencies(mpi_tests mpi_test_plugin)

# MPI's error table belongs to the process, so each suite gets a job of its own.
papiary_add_mpi_run(mpi_tests SUITE collective_content RANKS 2 3)
papiary_add_mpi_run(mpi_tests SUITE collective_outcome RANKS 1 2 4 16)
papiary_add_mpi_run(mpi_tests SUITE collective_types RANKS 3)
papiary_add_mpi_run(mpi_tests SUITE deferred_failure RANKS 2)
papiary_add_mpi_run(mpi_tests SUITE error_registry RANKS 1)
papiary_add_mpi_run(mpi_tests SUITE error_removal RANKS 1)
papiary_add_mpi_run(mpi_tests SUITE error_table_exhaustion RANKS 1)
papiary_add_mpi_run(mpi_tests SUITE error_translation RANKS 2)
papiary_add_mpi_run(mpi_tests SUITE errors_return RANKS 2)
papiary_add_mpi_run(mpi_tests SUITE mpi_check RANKS 2)
papiary_add_mpi_run(mpi_tests SUITE mpi_plugin RANKS 2)
papiary_add_mpi_run(mpi_tests SUITE mpi_threads RANKS 2)

papiary_add_mpi_tests(mpi_private_comm_tests SOURCES private_comm_test.cpp
  LIBRARIES papiary::compiled_mpi)
papiary_add_mpi_run(mpi_private_comm_tests SUITE private_communicators RANKS 2)

add_executable(mpi_scenarios scenarios.cpp)
target_link_libraries(mpi_scenarios PRIVATE papiary_test_heap papiary::mpi Threads::Threads)
target_compile_options(mpi_scenarios PRIVATE -fno-rtti)  # The MPI layer needs none.

foreach(scenario IN ITEMS before_init after_finalize during_finalize sessions_only
    registering_keeps_world_in_charge success_is_one_allreduce_and_no_allocation
    a_rank_without_memory_hangs_nobody an_mpi_of_any_name_keeps_the_class_of_its_errors
    the_last_message_outlives_main types_are_translated_without_rtti)
  papiary_add_mpi_command(mpi_scenarios/${scenario} RANKS 2 COMMAND mpi_scenarios ${scenario})
endforeach()

function(papiary_expect_abort scenario status text)
  papiary_add_command(mpi_scenarios/${scenario}
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/expect-abort" ${status} "${text}"
      "${papiary_support}/launch" "${MPIEXEC_EXECUTABLE}" 2 $<TARGET_FILE:mpi_scenarios> ${scenario})
endfunction()

papiary_expect_abort(uncaught 1 "rank 1: step 12: Our text")
papiary_expect_abort(abort_with_cause 1 "rank 1: caused by: MPI error")
papiary_expect_abort(hang_in_collectively nonzero "rank 1: thrown before the send")
papiary_expect_abort(hang_before_the_check nonzero "rank 1: thrown on a thread")
papiary_expect_abort(skip_an_allreduce_in_the_first_step nonzero "rank 1: thrown before the sum")
papiary_expect_abort(skip_an_allreduce_before_the_check nonzero "rank 1: thrown before the sum")
papiary_expect_abort(skip_an_allreduce_in_a_later_step nonzero "rank 1: thrown before the sum")
papiary_expect_abort(skip_a_nonblocking_allreduce_in_a_later_step nonzero
  "rank 1: thrown before the sum")
papiary_expect_abort(no_thread_for_the_limit 1 "rank 1: abort_job_on_hang cannot start its thread")
papiary_expect_abort(abort_without_exception 1 "rank 1: the job was ended without an exception")
papiary_expect_abort(abort_after_finalize 1 "an exception that is not a std::exception")

papiary_add_command(mpi_headers/the_layer_compiles_with_the_classes_of_intel_mpi
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compile-as-intel" "${CMAKE_CXX_COMPILER}" -DMPICH_SKIP_MPICXX
    "-I$<JOIN:$<TARGET_PROPERTY:mpi_scenarios,INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>")
