set(CMAKE_UNITY_BUILD OFF)

function(papiary_add_benchmark name)
  add_executable(papiary_${name} ${name}.cpp)
  target_include_directories(papiary_${name} PRIVATE ..)
  target_link_libraries(papiary_${name} PRIVATE ${ARGN})
endfunction()

papiary_add_benchmark(budgets papiary::papi papiary_test_heap)

# The example needs a PMU, and the folder of the examples cannot be built for the emulator.
add_executable(papiary_budget_example EXCLUDE_FROM_ALL
  "${PROJECT_SOURCE_DIR}/examples/instruction_budget.cpp")
target_link_libraries(papiary_budget_example PRIVATE papiary::papi Boost::unit_test_framework)

if(NOT CMAKE_CROSSCOMPILING)
  find_package(benchmark REQUIRED)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  papiary_add_benchmark(timings papiary::papi benchmark::benchmark OpenMP::OpenMP_CXX)
  papiary_add_benchmark(mpi_timings papiary::papiary benchmark::benchmark)
  set_target_properties(papiary_timings papiary_mpi_timings PROPERTIES EXCLUDE_FROM_ALL ON)
  papiary_add_benchmark(mpi_budgets papiary::papiary papiary_test_heap)
  papiary_add_mpi_command(budgets/mpi RANKS 2 COMMAND papiary_mpi_budgets)

  # Never built: it shows the sources of compile-time to clang-tidy.
  add_library(compile_time_sources OBJECT EXCLUDE_FROM_ALL count_with_papi.cpp count_with_papiary.cpp
    include_string.cpp mark_regions.cpp)
  target_link_libraries(compile_time_sources PRIVATE papiary::papi)
endif()
