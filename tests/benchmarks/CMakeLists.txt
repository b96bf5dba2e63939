set(CMAKE_UNITY_BUILD OFF)

function(papiary_add_benchmark name source)
  add_executable(papiary_${name} ${source})
  target_include_directories(papiary_${name} PRIVATE ..)
  target_link_libraries(papiary_${name} PRIVATE ${ARGN})
endfunction()

# The budgets hold in both modes.
papiary_add_benchmark(budgets budgets.cpp papiary::papi papiary_test_heap)
papiary_add_benchmark(compiled_budgets budgets.cpp papiary::compiled_papi papiary_test_heap)
set_target_properties(papiary_compiled_budgets PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
# They need the emulated PMU, and whoever runs them there builds them by name.
set_target_properties(papiary_budgets papiary_compiled_budgets PROPERTIES EXCLUDE_FROM_ALL ON)

# The example needs a PMU, and the folder of the examples cannot be built for the emulator.
add_executable(papiary_budget_example EXCLUDE_FROM_ALL
  "${PROJECT_SOURCE_DIR}/examples/instruction_budget.cpp")
target_link_libraries(papiary_budget_example PRIVATE papiary::compiled_papi Boost::unit_test_framework)

if(NOT CMAKE_CROSSCOMPILING)
  find_package(benchmark REQUIRED)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  papiary_add_benchmark(timings timings.cpp
    papiary::compiled_papi benchmark::benchmark OpenMP::OpenMP_CXX)
  papiary_add_benchmark(mpi_timings mpi_timings.cpp papiary::compiled benchmark::benchmark)
  papiary_add_benchmark(command_timings command_timings.cpp MPI::MPI_CXX benchmark::benchmark ${CMAKE_DL_LIBS})
  set_target_properties(papiary_timings papiary_mpi_timings papiary_command_timings
    PROPERTIES EXCLUDE_FROM_ALL ON)
  papiary_add_benchmark(mpi_budgets mpi_budgets.cpp papiary::papiary papiary_test_heap)
  papiary_add_mpi_command(budgets/mpi RANKS 2 COMMAND papiary_mpi_budgets)
  papiary_add_benchmark(compiled_mpi_budgets mpi_budgets.cpp papiary::compiled papiary_test_heap)
  set_target_properties(papiary_compiled_mpi_budgets PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  papiary_add_mpi_command(budgets/compiled_mpi RANKS 2 COMMAND papiary_compiled_mpi_budgets)

  # Never built: it shows the sources of compile-time to clang-tidy.
  add_library(compile_time_sources OBJECT EXCLUDE_FROM_ALL call_mpi.cpp check_mpi.cpp
    count_with_papi.cpp count_with_papiary.cpp include_string.cpp mark_regions.cpp profile_job.cpp)
  target_link_libraries(compile_time_sources PRIVATE papiary::compiled)
endif()
