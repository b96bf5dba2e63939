if(CMAKE_CROSSCOMPILING)
  papiary_add_tests(fast_reads_tests SOURCES fast_reads_test.cpp LIBRARIES papiary::papi)
  return()
endif()

add_library(fake_perf MODULE fake_perf.cpp)
target_link_libraries(fake_perf PRIVATE ${CMAKE_DL_LIBS})

set(run "${CMAKE_CURRENT_SOURCE_DIR}/run")
set(sensors "${run}" sensors)
set(server env "PAPIARY_FAKE_PERF=$<TARGET_FILE:fake_perf>" "${run}" server)
foreach(node sensors server)
  papiary_add_tests(${node}_tests SOURCES ${node}_test.cpp LIBRARIES papiary::papi
    LAUNCHER ${${node}})
endforeach()

add_executable(example_on_nodes "${PROJECT_SOURCE_DIR}/examples/energy_and_bandwidth.cpp")
target_link_libraries(example_on_nodes PRIVATE papiary::papi)

papiary_add_command(sensors/the_example_finds_the_energy COMMAND
  ${sensors} $<TARGET_FILE:example_on_nodes>)
set_tests_properties(sensors/the_example_finds_the_energy PROPERTIES
  PASS_REGULAR_EXPRESSION "Energy: 0 J")

# It copies 8 million cache lines, which each event counts once on CPU 0 and twice on CPU 1.
# Energy comes in steps of 2^-32 J, and the six memory controllers have 12 events of 64 bytes.
papiary_add_command(server/the_example_adds_up_both_sockets COMMAND
  ${server} $<TARGET_FILE:example_on_nodes>)
set_tests_properties(server/the_example_adds_up_both_sockets PROPERTIES
  PASS_REGULAR_EXPRESSION "Energy: 0.00558794 J.*Memory: 18.432 GB")
