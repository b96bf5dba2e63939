# The functions that declare tests. Every test has a time-out, is labelled with its group, and
# counts as skipped when it exits with 77.

set(papiary_support "${CMAKE_CURRENT_LIST_DIR}")
set(papiary_test_properties TIMEOUT 120 SKIP_RETURN_CODE 77)

find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS unit_test_framework)

add_library(papiary_test_support INTERFACE)
target_include_directories(papiary_test_support INTERFACE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(papiary_test_support INTERFACE Boost::unit_test_framework)

add_library(papiary_test_main OBJECT EXCLUDE_FROM_ALL "${papiary_support}/main.cpp"
  "${papiary_support}/known_leaks.cpp")
target_link_libraries(papiary_test_main PUBLIC papiary_test_support)

add_library(papiary_test_heap OBJECT EXCLUDE_FROM_ALL "${papiary_support}/heap.cpp")
target_include_directories(papiary_test_heap PUBLIC "${PROJECT_SOURCE_DIR}/tests")

# A launcher for tests that need PAPI's own counting. The emulator has no CTest to use it.
if(TARGET PAPI::PAPI)
  add_library(one_core_pmu MODULE EXCLUDE_FROM_ALL "${papiary_support}/one_core_pmu.cpp")
  target_link_libraries(one_core_pmu PRIVATE ${CMAKE_DL_LIBS})
  target_compile_options(one_core_pmu PRIVATE -fno-sanitize=all)  # A symbolizer inherits it too.
  add_executable(through_papi EXCLUDE_FROM_ALL "${papiary_support}/through_papi.cpp")
  target_link_libraries(through_papi PRIVATE PAPI::PAPI)
  target_compile_definitions(through_papi PRIVATE ONE_CORE_PMU="$<TARGET_FILE:one_core_pmu>")
  add_dependencies(through_papi one_core_pmu)
endif()

if(TARGET MPI::MPI_CXX)
  add_library(papiary_mpi_test_main OBJECT EXCLUDE_FROM_ALL "${papiary_support}/mpi_main.cpp")
  target_link_libraries(papiary_mpi_test_main PUBLIC papiary_test_support MPI::MPI_CXX)

  include(CheckCXXSymbolExists)
  set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
  check_cxx_symbol_exists(OPEN_MPI mpi.h papiary_has_open_mpi)
  unset(CMAKE_REQUIRED_LIBRARIES)
endif()

# papiary_optimise_less([EXCEPT <source>...])
# Halves the time that the current folder takes to build, where that would be with -O2. The library
# keeps -O2, and so do the emulator's programs, which need the speed.
function(papiary_optimise_less)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" EXCEPT)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_EXPORT_COMPILE_COMMANDS)
    add_compile_options(-Og)
    set_property(SOURCE ${arg_EXCEPT} PROPERTY COMPILE_OPTIONS -O2)
  endif()
endfunction()

# papiary_add_command(<name> COMMAND <program> <argument>...)
# A program with its own main, as one test.
function(papiary_add_command name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" COMMAND)
  add_test(NAME ${name} COMMAND ${arg_COMMAND} COMMAND_EXPAND_LISTS)
  set_tests_properties(${name} PROPERTIES ${papiary_test_properties} LABELS ${papiary_group})
endfunction()

# papiary_mark_slow(<test>...)
# `tests/run` leaves these out unless it has arguments. Some stage of CI must run each.
function(papiary_mark_slow)
  set_property(TEST ${ARGN} APPEND PROPERTY LABELS slow)
endfunction()

# papiary_add_papi_command(<name> <target>)
# The same for a program that needs what only PAPI gives, such as overflow.
function(papiary_add_papi_command name target)
  add_dependencies(${target} through_papi)
  papiary_add_command(${name} COMMAND through_papi $<TARGET_FILE:${target}>)
endfunction()

# papiary_add_skip(<name> <reason>)
# Stands for a test that cannot be built here.
function(papiary_add_skip name reason)
  papiary_add_command(${name} COMMAND sh -c "echo SKIPPED: ${reason} && exit 77")
endfunction()

# Debian's pandas and selenium are for Debian's Python, which need not be the first on the path.
find_program(SYSTEM_PYTHON3 python3 HINTS /usr/bin)

# papiary_add_python_command(<name> [PYTHON <interpreter>] COMMAND <script> <argument>...)
# A script of the current folder as one test, which is skipped where there is no Python.
function(papiary_add_python_command name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" PYTHON COMMAND)
  if(NOT DEFINED arg_PYTHON)
    find_program(PYTHON3 python3)
    set(arg_PYTHON "${PYTHON3}")
  endif()
  if(arg_PYTHON)
    list(POP_FRONT arg_COMMAND script)
    papiary_add_command(${name}
      COMMAND "${arg_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${arg_COMMAND})
    set_property(TEST ${name} PROPERTY ENVIRONMENT "PYTHONPATH=${papiary_support}")
  else()
    papiary_add_skip(${name} "no python3")
  endif()
endfunction()

# papiary_add_mpi_command(<name> RANKS <n> COMMAND <target> <argument>...)
# The same under mpiexec.
function(papiary_add_mpi_command name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" RANKS COMMAND)
  list(POP_FRONT arg_COMMAND target)
  papiary_add_command(${name} COMMAND "${papiary_support}/launch" "${MPIEXEC_EXECUTABLE}"
    ${arg_RANKS} $<TARGET_FILE:${target}> ${arg_COMMAND})
  set_tests_properties(${name} PROPERTIES PROCESSORS ${arg_RANKS})
endfunction()

# papiary_expect_job(<name> STATUS <status> [RANKS <n>] [LIMIT <hang limit>] PRINTS <text>...
#                    COMMAND <target> <argument>...)
# A job of 2 ranks or <n>, which expect-output judges.
function(papiary_expect_job name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "STATUS;RANKS;LIMIT" "PRINTS;COMMAND")
  list(POP_FRONT arg_COMMAND target)
  if(NOT DEFINED arg_RANKS)
    set(arg_RANKS 2)
  endif()
  papiary_add_command(${name} COMMAND "${papiary_support}/expect-output" ${arg_STATUS} ${arg_PRINTS}
    -- "${papiary_support}/launch" "${MPIEXEC_EXECUTABLE}" ${arg_RANKS} $<TARGET_FILE:${target}>
    ${arg_COMMAND})
  set_property(TEST ${name} PROPERTY ENVIRONMENT "PAPIARY_HANG_LIMIT=${arg_LIMIT}")
endfunction()

# papiary_add_tests(<target> SOURCES ... LIBRARIES ... [LABELS ...] [LAUNCHER <command>...] [BOTH_WAYS])
# A Boost.Test program. Each case is the test <suite>/<case>, and runs in a process of its own.
# With BOTH_WAYS, on a CPU that libpfm4 does not know it is also through_papi/<suite>/<case>.
function(papiary_add_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 arg BOTH_WAYS "" "SOURCES;LIBRARIES;LABELS;LAUNCHER")
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE papiary_test_main ${arg_LIBRARIES})

  set(through_papi "")
  if(arg_BOTH_WAYS)
    add_dependencies(${target} through_papi)
    set(through_papi $<TARGET_FILE:through_papi>)
  endif()

  set(labels ${papiary_group} ${arg_LABELS})
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${target}_cases.cmake")
  file(GENERATE OUTPUT "${script}" CONTENT "
    set(program [[$<TARGET_FILE:${target}>]])
    set(properties [[${papiary_test_properties}]])
    set(labels [[${labels}]])
    set(launcher [[${arg_LAUNCHER}]])
    set(through_papi [[${through_papi}]])
    include([[${papiary_support}/discover.cmake]])\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${script}")
  set_property(GLOBAL APPEND_STRING PROPERTY papiary_test_programs "$<TARGET_FILE:${target}>\n")
endfunction()

# papiary_add_folder_tests(<name> LIBRARIES ...)
# The folder's *_test.cpp as the program <name>_tests. Linking libsde changes what PAPI offers, so
# its *sde_test.cpp are a second program, or one skipped test where PAPI came without libsde.
function(papiary_add_folder_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  file(GLOB sde_sources CONFIGURE_DEPENDS *sde_test.cpp)
  list(REMOVE_ITEM sources ${sde_sources})

  papiary_add_tests(${name}_tests BOTH_WAYS SOURCES ${sources} ${ARGN})
  if(sde_sources AND TARGET PAPI::SDE)
    papiary_add_tests(${name}_sde_tests BOTH_WAYS SOURCES ${sde_sources} ${ARGN} papiary::sde)
  elseif(sde_sources)
    papiary_add_skip(${name}_sde_tests "no libsde")
  endif()
endfunction()

# papiary_add_mpi_tests(<target> SOURCES ... LIBRARIES ...)
# A Boost.Test program whose main starts and ends MPI. papiary_add_mpi_run() runs its suites.
function(papiary_add_mpi_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE papiary_mpi_test_main ${arg_LIBRARIES})
endfunction()

# papiary_add_mpi_run(<target> SUITE <suite>[/<case>] RANKS <n>...)
# One job, the test <suite>@<n>, for each number of ranks.
function(papiary_add_mpi_run target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" SUITE RANKS)
  foreach(ranks IN LISTS arg_RANKS)
    papiary_add_mpi_command(${arg_SUITE}@${ranks} RANKS ${ranks}
      COMMAND ${target} --run_test=${arg_SUITE} -- ${ranks})
  endforeach()
endfunction()

# papiary_compile_command(<variable> <target>)
# A command that checks a source, with the target's include folders and macros.
function(papiary_compile_command variable target)
  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(macros "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(${variable} "${CMAKE_CXX_COMPILER}" -std=c++20 -fsyntax-only
    "-I$<JOIN:${includes},$<SEMICOLON>-I>" "-D$<JOIN:${macros},$<SEMICOLON>-D>" PARENT_SCOPE)
endfunction()

# papiary_add_compile_failure(<name> SOURCE <file> LIBRARIES ...)
# The file must compile as it is. Each line `#if defined(MACRO)  // <regex>`, or `#elif`, is a test:
# with that macro it must not compile, and the first error or one of its notes must match.
function(papiary_add_compile_failure name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" SOURCE LIBRARIES)
  cmake_path(ABSOLUTE_PATH arg_SOURCE)

  # Never built: it collects the libraries' flags, and shows the file to clang-tidy.
  string(MAKE_C_IDENTIFIER ${name}_twin twin)
  add_library(${twin} OBJECT EXCLUDE_FROM_ALL "${arg_SOURCE}")
  target_link_libraries(${twin} PRIVATE ${arg_LIBRARIES})
  papiary_compile_command(compile ${twin})

  set(papiary_group compile)
  papiary_add_command(${name}/compiles COMMAND ${compile} "${arg_SOURCE}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${arg_SOURCE}")
  file(STRINGS "${arg_SOURCE}" cases REGEX "^#(el)?if ")
  foreach(case IN LISTS cases)
    if(NOT case MATCHES "defined\\(([A-Z0-9_]+)\\) +// (.+)")
      message(FATAL_ERROR "${arg_SOURCE} does not say which error to expect of: ${case}")
    endif()
    papiary_add_command(${name}/${CMAKE_MATCH_1} COMMAND "${papiary_support}/expect-error"
      "${CMAKE_MATCH_2}" ${compile} "${arg_SOURCE}" -D${CMAKE_MATCH_1})
  endforeach()
endfunction()

# papiary_add_example(<name> LIBRARIES ... [RANKS <n> | THROUGH_PAPI])
# Builds <name>.cpp, or the files of the folder <name>, as the target <name>, and runs it as the test examples/<name>.
function(papiary_add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 arg THROUGH_PAPI RANKS LIBRARIES)
  file(GLOB sources ${name}.cpp ${name}/*.cpp)
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  if(arg_RANKS)
    papiary_add_mpi_command(examples/${name} RANKS ${arg_RANKS} COMMAND ${name})
  elseif(arg_THROUGH_PAPI)
    papiary_add_papi_command(examples/${name} ${name})
  else()
    papiary_add_command(examples/${name} COMMAND ${name})
  endif()
endfunction()
