# Compiles every C++ block of the manual. A block with `main(` or `BENCHMARK_MAIN(` is a whole
# program, and is run too. Any other block becomes the body of a function that sees prelude.hpp.
# Errors point at the page and its line.

set(CMAKE_UNITY_BUILD OFF)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(benchmark QUIET)
link_libraries(papiary::compiled papiary::sde papiary::json OpenMP::OpenMP_CXX)

file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

function(count_lines text result)
  string(REGEX REPLACE "[^\n]" "" line_ends "${text}")
  string(LENGTH "${line_ends}" ${result})
  return(PROPAGATE ${result})
endfunction()

function(write_source name text)
  file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/${name}.new" "${text}")
  file(COPY_FILE "${CMAKE_CURRENT_BINARY_DIR}/${name}.new" "${CMAKE_CURRENT_BINARY_DIR}/${name}"
    ONLY_IF_DIFFERENT)
endfunction()

set(fragments "#include \"${CMAKE_CURRENT_SOURCE_DIR}/prelude.hpp\"\n")
foreach(page IN LISTS pages)
  cmake_path(GET page STEM stem)
  file(READ "${page}" rest)
  count_lines("${rest}" page_lines)
  set(programs 0)

  while(rest MATCHES "```cpp\n(.*)")
    set(rest "${CMAKE_MATCH_1}")
    string(FIND "${rest}" "```" end)
    string(SUBSTRING "${rest}" 0 ${end} code)
    count_lines("${rest}" lines_left)
    math(EXPR line "${page_lines} - ${lines_left} + 1")
    set(code "#line ${line} \"${page}\"\n${code}")
    string(MAKE_C_IDENTIFIER "docs_${stem}_${line}" name)

    if(NOT code MATCHES "(main|MAIN)\\(")
      string(APPEND fragments "auto ${name}() {\n${code}}\n")
      continue()
    endif()

    math(EXPR programs "${programs} + 1")
    string(MAKE_C_IDENTIFIER "${stem}_${programs}" program)
    if(code MATCHES "BENCHMARK_MAIN\\(" AND NOT benchmark_FOUND)
      papiary_add_skip(docs/${program} "no Google Benchmark")
      continue()
    endif()
    write_source(${name}.cpp "${code}")
    add_executable(${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
    target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:benchmark::benchmark>)
    papiary_add_command(docs/${program} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run-program"
      "${MPIEXEC_EXECUTABLE}" ${program} $<TARGET_FILE:${name}>)
  endwhile()
endforeach()

papiary_add_python_command(docs/pages COMMAND pages.py)

write_source(fragments.cpp "${fragments}")
add_library(docs_fragments OBJECT "${CMAKE_CURRENT_BINARY_DIR}/fragments.cpp")
target_compile_options(docs_fragments PRIVATE
  -Wno-shadow -Wno-return-type -Wno-unused -Wno-unused-result)
