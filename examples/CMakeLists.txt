# One line an example: papiary_add_example(<name> LIBRARIES ... [RANKS n]) builds <name>.cpp,
# or the folder <name>.
find_package(OpenMP REQUIRED COMPONENTS CXX)

papiary_add_example(error_registry LIBRARIES papiary::mpi RANKS 1)
papiary_add_example(c_interface LIBRARIES papiary::mpi RANKS 1)
papiary_add_example(carry_on_together LIBRARIES papiary::papiary RANKS 2)
papiary_add_example(halve_the_step LIBRARIES papiary::mpi OpenMP::OpenMP_CXX RANKS 2)
papiary_add_example(counting LIBRARIES papiary::papi)
papiary_add_example(component_options LIBRARIES papiary::papi)
papiary_add_example(discovery LIBRARIES papiary::papi)
papiary_add_example(doctor LIBRARIES papiary::papi)
papiary_add_example(overflow LIBRARIES papiary::papi)
papiary_add_example(sampling LIBRARIES papiary::papi)
papiary_add_example(timers LIBRARIES papiary::papi)
papiary_add_example(stencil LIBRARIES papiary::papiary OpenMP::OpenMP_CXX RANKS 2)
if(TARGET PAPI::SDE)
  papiary_add_example(own_events LIBRARIES papiary::sde)
endif()
