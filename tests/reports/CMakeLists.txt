# What is done with a report once it exists. None of it counts, so one configuration is enough.

add_compile_options(-O0)
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
papiary_add_tests(reports_tests SOURCES ${sources}
  LIBRARIES papiary::json papiary::compiled_papi papiary_test_heap)
target_compile_definitions(reports_tests PRIVATE
  "STORED_REPORTS=\"${PROJECT_SOURCE_DIR}/tests/compatibility\"")

add_executable(write_sample write_sample.cpp)
target_link_libraries(write_sample PRIVATE papiary::compiled_papi papiary_test_support)
papiary_add_python_command(formats/real_parsers_read_them
  COMMAND read_formats.py $<TARGET_FILE:write_sample>)

papiary_add_python_command(formats/the_manuals_pandas_recipe_works
  PYTHON "${SYSTEM_PYTHON3}" COMMAND pandas_recipe.py $<TARGET_FILE:write_sample>)
