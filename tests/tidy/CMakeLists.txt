# Shows small programs to clang-tidy many at a time, since it spends most of a short file's time in
# the standard headers. Nothing here is built. The joined programs are header-only, so that
# clang-tidy sees the bodies.

set(CMAKE_UNITY_BUILD OFF)
find_package(OpenMP REQUIRED COMPONENTS CXX)
link_libraries(papiary::papiary OpenMP::OpenMP_CXX)
add_compile_options(-Wno-return-type -Wno-shadow)
add_compile_definitions(MODULE=plugin)

# join_programs(<target> <file> <source>...)
# One file with the includes of all sources, and then each source in a namespace of its own. The
# file's folder decides which .clang-tidy applies.
function(join_programs target file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH beside)
    cmake_path(GET source STEM name)
    file(STRINGS "${source}" lines REGEX "^#include ")
    list(TRANSFORM lines REPLACE " \"" " \"${beside}/")
    list(APPEND includes ${lines})
    string(APPEND programs "namespace ${name}_program {\n#include \"${source}\"\n}\n")
  endforeach()
  list(REMOVE_DUPLICATES includes)
  list(JOIN includes "\n" includes)
  file(CONFIGURE OUTPUT "${file}" CONTENT "${includes}\n${programs}")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL "${file}")
endfunction()

file(GLOB examples CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/examples/*.cpp")
list(FILTER examples EXCLUDE REGEX instruction_budget)  # tests/benchmarks shows it.
join_programs(tidy_examples "${PROJECT_BINARY_DIR}/examples.cpp" ${examples})
file(GLOB stencil CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/examples/stencil/*.cpp")
target_sources(tidy_examples PRIVATE ${stencil})

set(tests "${PROJECT_SOURCE_DIR}/tests")
file(GLOB users CONFIGURE_DEPENDS "${tests}/packaging/*/*.cpp" "${tests}/tool/marks/*.cpp"
  "${tests}/emulator/*.cpp")
join_programs(tidy_users "${CMAKE_CURRENT_BINARY_DIR}/users.cpp" ${users})
set(format "${tests}/headers/together/format.cpp")
target_sources(tidy_users PRIVATE "${format}")

# The joined files have shown the bodies, which would take half a minute again for each of these.
set_property(SOURCE ${stencil} "${format}" PROPERTY COMPILE_DEFINITIONS PAPIARY_COMPILED)
