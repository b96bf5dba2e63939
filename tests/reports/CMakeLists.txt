# What is done with a report once it exists. None of it counts, so one configuration is enough.

add_compile_options(-O0)
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
papiary_add_tests(reports_tests SOURCES ${sources} LIBRARIES papiary::json papiary::compiled_papi)
target_compile_definitions(reports_tests PRIVATE
  "STORED_REPORTS=\"${PROJECT_SOURCE_DIR}/tests/compatibility\"")

add_executable(write_sample write_sample.cpp)
target_link_libraries(write_sample PRIVATE papiary::compiled_papi papiary_test_support)
find_program(PYTHON3 python3)
if(PYTHON3)
  papiary_add_command(formats/real_parsers_read_them
    COMMAND "${PYTHON3}" "${CMAKE_CURRENT_SOURCE_DIR}/read_formats.py" $<TARGET_FILE:write_sample>)
else()
  papiary_add_skip(formats/real_parsers_read_them "no python3")
endif()

# Debian's pandas is for Debian's Python, which need not be the first on the path.
find_program(PANDAS_PYTHON3 python3 HINTS /usr/bin)
if(PANDAS_PYTHON3)
  papiary_add_command(formats/the_manuals_pandas_recipe_works
    COMMAND "${PANDAS_PYTHON3}" "${CMAKE_CURRENT_SOURCE_DIR}/pandas_recipe.py" $<TARGET_FILE:write_sample>)
else()
  papiary_add_skip(formats/the_manuals_pandas_recipe_works "no python3")
endif()

if("examples" IN_LIST PAPIARY_TESTS)
  papiary_add_command(examples/report
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/use-example" $<TARGET_FILE:report>)
  if(PYTHON3)
    papiary_add_command(examples/report_gate
      COMMAND "${PYTHON3}" "${CMAKE_CURRENT_SOURCE_DIR}/gate.py" $<TARGET_FILE:report>)
  else()
    papiary_add_skip(examples/report_gate "no python3")
  endif()
endif()
