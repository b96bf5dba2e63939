papiary_optimise_less(EXCEPT small_work_test.cpp)  # It tests what the optimiser may remove.

find_package(OpenMP REQUIRED COMPONENTS CXX)

papiary_add_folder_tests(papi LIBRARIES papiary::compiled_papi papiary_test_heap OpenMP::OpenMP_CXX)

foreach(program static_storage other_version)
  add_executable(${program} ${program}.cpp)
  papiary_add_command(life_cycle/${program} COMMAND ${program})
endforeach()
target_link_libraries(static_storage PRIVATE papiary::compiled_papi papiary_test_support)
# Header-only, because it changes a macro of papi.h that the bodies read.
target_link_libraries(other_version PRIVATE papiary::papi papiary_test_support)

papiary_add_compile_failure(misuse SOURCE misuse.cpp LIBRARIES papiary::compiled_papi)

find_path(PFM_INCLUDE_DIR perfmon/pfmlib_perf_event.h HINTS "${PAPI_INCLUDE_DIR}")
foreach(order PAPIARY_FIRST LIBPFM4_FIRST)
  if(PFM_INCLUDE_DIR)
    papiary_compile_command(compile other_version)
    papiary_add_command(with_libpfm4/${order} COMMAND ${compile} -D${order}
      -idirafter "${PFM_INCLUDE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/with_libpfm4.cpp")
  else()
    papiary_add_skip(with_libpfm4/${order} "no header of libpfm4")
  endif()
  set_tests_properties(with_libpfm4/${order} PROPERTIES LABELS compile)
endforeach()

papiary_add_command(docs/every_name_of_papi_h_is_in_the_table
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check-table" "${PAPI_INCLUDE_DIR}/papi.h"
    "${PROJECT_SOURCE_DIR}/docs/c-interface.md" "${PROJECT_SOURCE_DIR}/docs/options.md")
