# One line an example: papiary_add_example(<name> LIBRARIES ... [RANKS n]) builds <name>.cpp,
# or the folder <name>.
find_package(OpenMP REQUIRED COMPONENTS CXX)

papiary_add_example(error_registry LIBRARIES papiary::compiled_mpi RANKS 1)
papiary_add_example(c_interface LIBRARIES papiary::compiled_mpi RANKS 1)
papiary_add_example(carry_on_together LIBRARIES papiary::compiled RANKS 2)
papiary_add_example(halve_the_step LIBRARIES papiary::compiled_mpi OpenMP::OpenMP_CXX RANKS 2)
papiary_add_example(counting LIBRARIES papiary::compiled_sets)
papiary_add_example(component_options LIBRARIES papiary::compiled_sets)
papiary_add_example(instruction_budget LIBRARIES papiary::compiled_sets Boost::unit_test_framework)
set_tests_properties(examples/instruction_budget PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ")
papiary_add_example(discovery LIBRARIES papiary::compiled_sets)
papiary_add_example(energy_and_bandwidth LIBRARIES papiary::compiled_papi)
papiary_add_example(overflow LIBRARIES papiary::compiled_sets THROUGH_PAPI)
papiary_add_example(sampling LIBRARIES papiary::compiled_sets THROUGH_PAPI)
papiary_add_example(timers LIBRARIES papiary::compiled_sets)
papiary_add_example(stencil LIBRARIES papiary::compiled OpenMP::OpenMP_CXX RANKS 2)
papiary_add_example(plain_mpi LIBRARIES MPI::MPI_CXX RANKS 2)
target_compile_options(plain_mpi PRIVATE -g) # For its hottest line.
if(TARGET PAPI::SDE)
  papiary_add_example(own_events LIBRARIES papiary::sde papiary::compiled_papi)
endif()
