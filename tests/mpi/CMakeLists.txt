papiary_optimise_less()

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
papiary_add_mpi_run(mpi_private_comm_tests SUITE pending_calls RANKS 4)
if(CMAKE_CXX_FLAGS_DEBUG MATCHES sanitize)
  papiary_add_skip(no_communicator_left
    "Open MPI 4.1 writes to memory that it has freed when it runs out of communicators")
else()
  papiary_add_mpi_run(mpi_private_comm_tests SUITE no_communicator_left RANKS 2)
endif()

add_executable(mpi_scenarios scenarios.cpp)
target_link_libraries(mpi_scenarios PRIVATE papiary_test_heap papiary::mpi Threads::Threads)
target_compile_options(mpi_scenarios PRIVATE -fno-rtti)  # The MPI layer needs none.
target_link_options(mpi_scenarios PRIVATE LINKER:--wrap=pthread_create)

foreach(scenario IN ITEMS before_init after_finalize during_finalize sessions_only
    registering_keeps_world_in_charge success_is_one_allreduce_and_nothing_else
    a_rank_without_memory_hangs_nobody an_mpi_of_any_name_keeps_the_class_of_its_errors
    the_last_message_outlives_main types_are_translated_without_rtti)
  papiary_add_mpi_command(mpi_scenarios/${scenario} RANKS 2 COMMAND mpi_scenarios ${scenario})
endforeach()

function(papiary_expect_abort scenario text)
  papiary_expect_job(mpi_scenarios/${scenario} STATUS 1 PRINTS "${text}"
    COMMAND mpi_scenarios ${scenario})
endfunction()

papiary_expect_abort(uncaught "rank 1: step 12: Our text")
papiary_expect_abort(abort_with_cause "rank 1: caused by: MPI error")
papiary_expect_abort(abort_without_exception "rank 1: the job was ended without an exception")
papiary_expect_abort(abort_after_finalize "an exception that is not a std::exception")

include(lone_failures.cmake)
papiary_mark_slow(hang_limit/is_10_minutes_so_a_rank_that_is_8_s_late_ends_nothing
  hang_limit/a_skipped_send_is_told_after_5_s_and_ends_the_job_at_the_limit)

papiary_add_compile_failure(lost_members SOURCE lost_members.cpp LIBRARIES papiary::compiled_mpi)

# Boost.MPI is built for one MPI, which must be the one that these tests link.
find_library(BOOST_MPI_LIBRARY boost_mpi)
execute_process(COMMAND ldd "${BOOST_MPI_LIBRARY}" OUTPUT_VARIABLE needed ERROR_QUIET)
if(MPI_mpi_LIBRARY AND needed MATCHES "libmpi[.]so[^ ]* => (/[^ ]+)")
  file(REAL_PATH "${CMAKE_MATCH_1}" theirs)
  file(REAL_PATH "${MPI_mpi_LIBRARY}" ours)
  string(COMPARE EQUAL "${theirs}" "${ours}" boost_mpi_fits)
endif()
if(boost_mpi_fits)
  papiary_add_mpi_tests(boost_mpi_tests SOURCES boost_mpi_test.cpp
    LIBRARIES papiary::compiled_mpi "${BOOST_MPI_LIBRARY}")
  target_compile_definitions(boost_mpi_tests PRIVATE BOOST_DISABLE_ASSERTS)  # Or it throws nothing.
  papiary_add_mpi_run(boost_mpi_tests SUITE boost_mpi RANKS 2)
else()
  papiary_add_skip(boost_mpi "no Boost.MPI is installed for this MPI")
endif()

papiary_add_command(mpi_headers/the_layer_compiles_with_the_classes_of_intel_mpi
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compile-as-intel" "${CMAKE_CXX_COMPILER}" -DMPICH_SKIP_MPICXX
    "-I$<JOIN:$<TARGET_PROPERTY:mpi_scenarios,INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>")
