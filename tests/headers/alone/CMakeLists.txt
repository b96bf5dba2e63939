# Each header compiles alone, twice over, and without the C library of the other half. It still
# declares the names that a release gave it, and under C++17 its first error asks for C++20.

set(include "${PROJECT_SOURCE_DIR}/include")
file(GLOB_RECURSE headers RELATIVE "${include}" CONFIGURE_DEPENDS "${include}/*.hpp")

set(promises "${PROJECT_SOURCE_DIR}/tests/compatibility/headers.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${promises}")
file(STRINGS "${promises}" lines REGEX "^papiary/")
foreach(line IN LISTS lines)
  separate_arguments(names UNIX_COMMAND "${line}")
  list(POP_FRONT names header)
  list(APPEND headers ${header})
  foreach(name IN LISTS names)
    string(APPEND uses_${header} "using papiary::${name};\n")
  endforeach()
endforeach()
list(REMOVE_DUPLICATES headers)

file(CONFIGURE OUTPUT no_json/nlohmann/json.hpp CONTENT "#error Only read_json.hpp may need this\n")

foreach(library papi mpi)
  file(CONFIGURE OUTPUT no_${library}/${library}.h
    CONTENT "#error This header must not need ${library}.h\n")
  add_library(no_${library} INTERFACE)
  target_include_directories(no_${library} INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/no_${library}")
endforeach()

set(CMAKE_UNITY_BUILD OFF)
function(add_half half)
  add_library(headers_${half} OBJECT)
  target_link_libraries(headers_${half} PRIVATE ${ARGN})
endfunction()
add_half(both papiary::papiary)
add_half(papi no_mpi papiary::papi)
target_include_directories(headers_papi PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/no_json")
add_half(json no_mpi papiary::json)
add_half(mpi no_papi papiary::mpi)
add_half(common no_papi no_mpi papiary::papiary)

papiary_compile_command(compile headers_both)
file(GLOB records "${PROJECT_SOURCE_DIR}/tests/compatibility/*/includes.txt")
foreach(record IN LISTS records)
  string(REGEX MATCH "[^/]+/includes" name "${record}")
  papiary_add_command(${name}/are_still_brought_in
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/includes" check "${record}" ${compile})
endforeach()

foreach(header IN LISTS headers)
  if(header MATCHES "^papiary/(cluster|papiary)")
    set(half both)
  elseif(header MATCHES "/read_json")
    set(half json)
  elseif(header MATCHES "^papiary/(papi|profile|sde)")
    set(half papi)
  elseif(header MATCHES "^papiary/mpi")
    set(half mpi)
  else()
    set(half common)
  endif()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp")
  file(CONFIGURE OUTPUT "${source}"
    CONTENT "#include <${header}>\n#include <${header}>\n${uses_${header}}")
  target_sources(headers_${half} PRIVATE "${source}")

  if(NOT header MATCHES "/detail/|^papiary/(annotate|omp|version).hpp")
    papiary_add_command(c++17/${header} COMMAND "${papiary_support}/expect-error"
      "papiary needs C[+][+]20" ${compile} -std=c++17 "${source}")
  endif()
endforeach()
