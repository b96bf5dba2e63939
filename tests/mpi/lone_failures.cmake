# What the jobs of lone_failures.cpp must print, and how they must end.

add_executable(lone_failures lone_failures.cpp)
target_link_libraries(lone_failures PRIVATE papiary::compiled_mpi Threads::Threads)

set(cause "rank 1: no mesh")
set(notice "rank 1: the other ranks have not all come in the 5 s since this failure")
set(ended "of this failure, so the job is ended")

papiary_expect_job(hang_limit/a_skipped_send_is_told_after_5_s_and_ends_the_job_at_the_limit
  LIMIT 5.5 COMMAND lone_failures skipped_send STATUS nonzero
  PRINTS "${cause}" "${notice}" "ends the job if they have not met within 5.5 s"
    "set PAPIARY_HANG_LIMIT" "${cause}" "within 5.5 s ${ended}")
papiary_expect_job(hang_limit/is_10_minutes_so_a_rank_that_is_8_s_late_ends_nothing
  RANKS 3 COMMAND lone_failures slow_rank STATUS 0
  PRINTS "${cause}" "${notice}. This rank ends the job if they have not met within 600 s"
    "rank 2: no mesh" "PAPIARY_HANG_LIMIT is off" "rank 1: this rank no longer waits"
    "!${ended}" "!rank 0: ")
papiary_expect_job(hang_limit/ranks_that_meet_within_5_s_print_nothing
  COMMAND lone_failures rank_in_time STATUS 0 PRINTS "!rank " "!papiary: ")
papiary_expect_job(hang_limit/does_not_count_between_attempt_and_check
  LIMIT 1 COMMAND lone_failures carrying_on_after_attempt STATUS 0 PRINTS "!rank ")
papiary_expect_job(hang_limit/of_the_program_counts_in_collectively
  COMMAND lone_failures skipped_send_with_a_limit 0.1 STATUS nonzero
  PRINTS "${cause}" "within 0.1 s ${ended}")
papiary_expect_job(hang_limit/of_the_program_counts_from_an_attempt_on_any_thread
  COMMAND lone_failures blocked_before_the_check STATUS nonzero PRINTS "${cause}" "${ended}")
papiary_expect_job(hang_limit/of_the_job_script_wins_in_any_spelling
  LIMIT " 150 MS " COMMAND lone_failures skipped_send_with_a_limit 3600 STATUS nonzero
  PRINTS "${cause}" "within 0.15 s ${ended}")
papiary_expect_job(hang_limit/that_is_off_wins_too
  LIMIT Off COMMAND lone_failures rank_too_late_for_the_programs_limit STATUS 0 PRINTS "!rank ")
papiary_expect_job(hang_limit/that_is_no_time_is_told_though_nothing_hangs
  LIMIT soon COMMAND lone_failures rank_in_time STATUS 0
  PRINTS "papiary: PAPIARY_HANG_LIMIT is a time" soon "is ignored")
papiary_expect_job(hang_limit/a_rank_without_a_thread_for_it_prints_at_once_and_meets_the_others
  COMMAND lone_failures no_thread_for_the_limit STATUS 0
  PRINTS "${cause}" "rank 1: papiary cannot start the thread")

foreach(case IN ITEMS first_step/allreduce first_step/iallreduce inner_step/iallreduce
    first_check/allreduce first_check/iallreduce first_check/barrier_and_iallreduce
    later_check/iallreduce step_in_attempt/iallreduce)
  string(REPLACE / ";" arguments ${case})
  papiary_expect_job(a_skipped_sum_matches_nothing/${case}
    LIMIT 0.5 COMMAND lone_failures skipped_sum ${arguments} STATUS nonzero
    PRINTS "${cause}" "${ended}")
endforeach()

# The second allreduce is the first on the private communicator, and the last compares types.
set(cases MPI_Allreduce/1 MPI_Allreduce/5 MPI_Bcast/0)
if(papiary_has_open_mpi)  # Only there does papiary call a barrier.
  list(APPEND cases MPI_Barrier/0)
endif()
foreach(case IN LISTS cases)
  string(REPLACE / ";" arguments ${case})
  list(GET arguments 0 call)
  papiary_expect_job(an_own_call_that_fails_on_one_rank_ends_the_job/${case}
    COMMAND lone_failures own_call_failing ${arguments} STATUS nonzero
    PRINTS "${cause}" "rank 1: the job is ended, since papiary's own ${call} has failed: internal")
endforeach()
papiary_expect_job(an_own_call_that_fails_on_one_rank_ends_the_job/creation
  LIMIT 0.5 COMMAND lone_failures creation_failing STATUS nonzero
  PRINTS "rank 1: papiary needs a private communicator" "${ended}")

papiary_expect_job(deferred_failure/that_is_never_checked_is_printed_on_any_thread_and_after_mpi
  COMMAND lone_failures unchecked STATUS 0
  PRINTS "rank 1: no input" "rank 1: caused by: no mesh" "rank 1: this failure is dropped"
    "${cause}" "rank 1: this failure is dropped" "!rank 0: ")
papiary_expect_job(deferred_failure/that_is_discarded_is_neither_printed_nor_thrown_nor_timed
  COMMAND lone_failures discarded STATUS 0 PRINTS "!rank ")
