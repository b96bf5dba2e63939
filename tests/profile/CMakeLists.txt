find_package(OpenMP REQUIRED COMPONENTS CXX)

papiary_add_folder_tests(profile LIBRARIES papiary::papi papiary_test_heap OpenMP::OpenMP_CXX)

add_library(without_openmp OBJECT without_openmp.cpp)
target_link_libraries(without_openmp PRIVATE papiary::papi papiary_test_support)
target_link_libraries(profile_tests PRIVATE without_openmp)

add_executable(write_sample write_sample.cpp)
target_link_libraries(write_sample PRIVATE papiary::papi papiary_test_support)
find_program(PYTHON3 python3)
if(PYTHON3)
  papiary_add_command(formats/real_parsers_read_them
    COMMAND "${PYTHON3}" "${CMAKE_CURRENT_SOURCE_DIR}/read_formats.py" $<TARGET_FILE:write_sample>)
else()
  papiary_add_skip(formats/real_parsers_read_them "no python3")
endif()
