papiary_optimise_less()

find_package(OpenMP REQUIRED COMPONENTS CXX)

papiary_add_folder_tests(profile LIBRARIES papiary::compiled_papi papiary_test_heap OpenMP::OpenMP_CXX)

add_library(without_openmp OBJECT without_openmp.cpp)
target_link_libraries(without_openmp PRIVATE papiary::compiled_papi papiary_test_support)
target_link_libraries(profile_tests PRIVATE without_openmp)

# A program of its own, since it replaces functions of the C library and of libpfm4.
papiary_add_tests(hybrid_tests SOURCES hybrid.cpp LIBRARIES papiary::compiled_papi)
