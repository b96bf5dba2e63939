if(CMAKE_CROSSCOMPILING)
  papiary_add_tests(fast_reads_tests SOURCES fast_reads_test.cpp LIBRARIES papiary::compiled_papi)
  return()
endif()

set(run "${CMAKE_CURRENT_SOURCE_DIR}/run")
add_executable(example_on_nodes "${PROJECT_SOURCE_DIR}/examples/energy_and_bandwidth.cpp")
target_link_libraries(example_on_nodes PRIVATE papiary::compiled_papi)

# test_node(<node> <what the example prints there> <launcher>...)
function(test_node node output)
  papiary_add_tests(${node}_tests SOURCES ${node}_test.cpp LIBRARIES papiary::compiled_papi LAUNCHER ${ARGN})
  set(test ${node}/the_example_finds_what_the_node_has)
  papiary_add_command(${test} COMMAND ${ARGN} $<TARGET_FILE:example_on_nodes>)
  set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION "${output}")
endfunction()

if(PAPI_INCLUDE_DIR STREQUAL "/usr/include")
  test_node(sensors "Energy: 0 J" "${run}" sensors)
else()
  papiary_add_skip(sensors "the simulated sensors can only replace the PAPI of the system")
endif()

add_library(fake_perf MODULE fake_perf.cpp)
target_link_libraries(fake_perf PRIVATE ${CMAKE_DL_LIBS})

# The example copies 8 million cache lines, which an event counts once on CPU 0 and twice on CPU 1.
# Energy comes in steps of 2^-32 J, and the six memory controllers have 12 events of 64 bytes.
test_node(server "Energy: 0.00558794 J.*Memory: 18.432 GB"
  env "PAPIARY_FAKE_PERF=$<TARGET_FILE:fake_perf>" "${run}" server)
