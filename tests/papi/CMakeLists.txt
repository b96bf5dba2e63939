papiary_add_folder_tests(papi LIBRARIES papiary::papi)

foreach(program static_storage other_version)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE papiary::papi papiary_test_support)
  papiary_add_command(life_cycle/${program} COMMAND ${program})
endforeach()

papiary_add_compile_failure(misuse SOURCE misuse.cpp LIBRARIES papiary::papi)

papiary_add_command(docs/every_name_of_papi_h_is_in_the_table
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check-table" "${PAPI_INCLUDE_DIR}/papi.h"
    "${PROJECT_SOURCE_DIR}/docs/c-interface.md")
