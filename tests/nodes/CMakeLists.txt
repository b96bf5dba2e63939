set(run "${CMAKE_CURRENT_SOURCE_DIR}/run")
if(CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  papiary_add_tests(fast_reads_tests SOURCES fast_reads_test.cpp LIBRARIES papiary::compiled_papi)
  return()
endif()

add_library(fake_perf MODULE fake_perf.cpp)
target_link_libraries(fake_perf PRIVATE ${CMAKE_DL_LIBS})
set(emulate env "PAPIARY_FAKE_PERF=$<TARGET_FILE:fake_perf>" "${run}")

# test_output(<test> <what the command prints> <command>...)
function(test_output test output)
  papiary_add_command(${test} COMMAND ${ARGN})
  set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION "${output}")
endfunction()

if(CMAKE_CROSSCOMPILING)
  # One test, since CTest cannot ask a foreign program for its cases.
  add_executable(power9_tests power9_test.cpp)
  target_link_libraries(power9_tests PRIVATE papiary_test_main papiary::compiled_papi)
  papiary_add_command(power9 COMMAND ${emulate} power9 $<TARGET_FILE:power9_tests>)
  return()
endif()

add_executable(example_on_nodes "${PROJECT_SOURCE_DIR}/examples/energy_and_bandwidth.cpp")
target_link_libraries(example_on_nodes PRIVATE papiary::compiled_papi)

# test_node(<node> <what the example prints there> <launcher>...)
function(test_node node output)
  papiary_add_tests(${node}_tests SOURCES ${node}_test.cpp LIBRARIES papiary::compiled_papi LAUNCHER ${ARGN})
  test_output(${node}/the_example_finds_what_the_node_has "${output}"
    ${ARGN} $<TARGET_FILE:example_on_nodes>)
endfunction()

if(PAPI_INCLUDE_DIR MATCHES "/papi-of-([a-z]+)/include$")
  test_node(sensors "Energy: 0 J" env PAPIARY_PAPI_SUITE=${CMAKE_MATCH_1} "${run}" sensors)
  return()  # This PAPI has appio, whose own `read` passes fake_perf by.
elseif(PAPI_INCLUDE_DIR STREQUAL "/usr/include")
  test_node(sensors "Energy: 0 J" "${run}" sensors)
  if(TARGET papiary::compiled)
    add_executable(job_on_nodes job.cpp)
    target_include_directories(job_on_nodes PRIVATE ..)
    target_link_libraries(job_on_nodes PRIVATE papiary::compiled)
    papiary_add_python_command(sensors/one_rank_of_a_job_counts_for_the_node
      COMMAND job.py $<TARGET_FILE:job_on_nodes> "${MPIEXEC_EXECUTABLE}" Job)
    if(TARGET papiary_command)
      papiary_add_python_command(sensors/one_rank_under_the_command_counts_for_the_node
        COMMAND job.py $<TARGET_FILE:papiary_command> "${MPIEXEC_EXECUTABLE}" Command)
    endif()
  endif()
else()
  papiary_add_skip(sensors "the simulated sensors can only replace a PAPI of Debian")
endif()

# The example copies 8 million cache lines, which an event counts n + 1 times on CPU n. Energy comes
# in steps of 2^-32 J, and traffic in steps of 64 bytes.
test_node(server "Energy: 0.00558794 J.*Memory: 9.216 GB" ${emulate} server)
test_node(granite "Memory: 86.016 GB" ${emulate} granite)
test_node(epyc "Energy: 0.0130385 J" ${emulate} epyc)

# The details of `doctor` alone, since the whole command takes long to build.
file(CONFIGURE OUTPUT doctor_main.cpp CONTENT
  "#include \"${PROJECT_SOURCE_DIR}/examples/papiary/doctor.hpp\"\nint main() { command::print_details(); }\n")
add_executable(doctor_on_nodes
  "${PROJECT_SOURCE_DIR}/examples/papiary/doctor_details.cpp" "${CMAKE_CURRENT_BINARY_DIR}/doctor_main.cpp")
target_link_libraries(doctor_on_nodes PRIVATE papiary::compiled_papi)
test_output(epyc/doctor_lists_what_each_group_gives_and_lacks
  "cpu gives IPC\n.*cannot give bandwidth: this machine has no event like.*energy gives watts\n"
  ${emulate} epyc $<TARGET_FILE:doctor_on_nodes>)
