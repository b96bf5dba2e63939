papiary_add_tests(papi_tests
  SOURCES component_test.cpp diagnosis_test.cpp discovery_test.cpp event_set_test.cpp
    library_options_test.cpp life_cycle_test.cpp names_test.cpp overflow_test.cpp property_test.cpp
    sampler_test.cpp set_options_test.cpp system_test.cpp threads_test.cpp
  LIBRARIES papiary::papi)
papiary_add_sde_tests(papi_sde_tests SOURCES sde_test.cpp)

foreach(program static_storage other_version)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE papiary::papi papiary_test_support)
  papiary_add_command(life_cycle/${program} COMMAND ${program})
endforeach()

papiary_add_compile_failure(misuse SOURCE misuse.cpp LIBRARIES papiary::papi
  CASES SET_OPTION_ON_A_COMPONENT READ_ONLY_COMPONENT_OPTION GRANULARITY_FOR_A_DOMAIN
    C_CONSTANT_FOR_A_DOMAIN COMPONENT_OPTION_ON_A_SET WRITE_ONLY_OPTION TEXT_FOR_A_BOOL
    SET_OPTION_ON_THE_LIBRARY READ_ONLY_LIBRARY_OPTION NUMBER_FOR_A_DURATION HANDLER_THAT_MAY_THROW)

papiary_add_command(docs/every_name_of_papi_h_is_in_the_table
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check-table" "${PAPI_INCLUDE_DIR}/papi.h"
    "${PROJECT_SOURCE_DIR}/docs/c-interface.md")
