# One test for each `case_` function of the script `cases`.

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cases)
file(STRINGS cases functions REGEX "^case_")
foreach(function IN LISTS functions)
  string(REGEX REPLACE "^case_([a-z_]+).*" "\\1" name "${function}")
  papiary_add_command(packaging/${name} COMMAND "${CMAKE_COMMAND}" -E env
    "CXX=${CMAKE_CXX_COMPILER}" "MPICXX=${MPI_CXX_COMPILER}" "MPIEXEC=${MPIEXEC_EXECUTABLE}"
    "VERSION=${PROJECT_VERSION}"
    "PAPI_HEADERS=${PAPI_INCLUDE_DIR}" "PAPI_LIBRARY=${PAPI_LIBRARY}"
    "${CMAKE_CURRENT_SOURCE_DIR}/cases" ${name})
  set_tests_properties(packaging/${name} PROPERTIES TIMEOUT 600)
endforeach()

# Each of these compiles all of the library once or twice.
papiary_mark_slow(packaging/reports_of_time_alone_link_without_papi
  packaging/shared_libraries_and_a_plugin_with_clang
  packaging/the_command_runs_from_its_archive_with_and_without_mpi
  packaging/the_compiled_mode_without_cmake)
set_tests_properties(packaging/shared_libraries_and_a_plugin PROPERTIES COST 1) # It starts first.
