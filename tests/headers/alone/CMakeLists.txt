# Each header compiles alone, twice over, and without the C library of the other half. A public
# one does so in both modes. Header-only, its first error asks for C++20 under C++17, and for
# exceptions under -fno-exceptions. The headers in detail/ take minutes, and so are built only by the
# target `detail_headers`.

set(include "${PROJECT_SOURCE_DIR}/include")
file(GLOB_RECURSE headers RELATIVE "${include}" CONFIGURE_DEPENDS "${include}/*.hpp")

foreach(header papi.h mpi.h nlohmann/json.hpp)
  cmake_path(GET header STEM library)
  file(CONFIGURE OUTPUT no_${library}/${header} CONTENT "#error This must not need ${header}\n")
  add_library(no_${library} INTERFACE)
  target_include_directories(no_${library} INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/no_${library}")
endforeach()

set(CMAKE_UNITY_BUILD OFF)
add_compile_options(-fsyntax-only)
add_custom_target(detail_headers)
function(add_half half)
  foreach(target headers_${half} compiled_headers_${half} detail_headers_${half})
    add_library(${target} OBJECT)
    target_link_libraries(${target} PRIVATE ${ARGN})
  endforeach()
  set_property(TARGET compiled_headers_${half} detail_headers_${half}
    PROPERTY COMPILE_DEFINITIONS PAPIARY_COMPILED)
  set_target_properties(detail_headers_${half} PROPERTIES EXCLUDE_FROM_ALL ON)
  add_dependencies(detail_headers detail_headers_${half})
endfunction()
add_half(both papiary::papiary)
add_half(papi no_mpi no_json papiary::papi)
add_half(json no_mpi papiary::json)
add_half(mpi no_papi papiary::mpi)
add_half(common no_papi no_mpi papiary::papiary)

papiary_compile_command(compile headers_both)
list(APPEND compile -Wfatal-errors)

foreach(header IN LISTS headers)
  if(header MATCHES "^papiary/(cluster|papiary|compiled.hpp)")
    set(half both)
  elseif(header MATCHES "/(read_json|json_text)")
    set(half json)
  elseif(header MATCHES "^papiary/(papi|profile|sde|compiled_papi|compiled_sets)")
    set(half papi)
  elseif(header MATCHES "^papiary/(mpi|compiled_mpi)")
    set(half mpi)
  else()
    set(half common)
  endif()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "#include <${header}>\n#include <${header}>\n")
  if(header MATCHES "/detail/")
    target_sources(detail_headers_${half} PRIVATE "${source}")
    continue()
  endif()

  target_sources(compiled_headers_${half} PRIVATE "${source}")
  if(header MATCHES "^papiary/compiled")
    continue()
  endif()

  target_sources(headers_${half} PRIVATE "${source}")
  if(NOT header MATCHES "^papiary/(annotate|omp|version).hpp")
    papiary_add_command(c++17/${header} COMMAND "${papiary_support}/expect-error"
      "papiary needs C[+][+]20" ${compile} -std=c++17 "${source}")
    papiary_add_command(no_exceptions/${header} COMMAND "${papiary_support}/expect-error"
      "papiary needs exceptions" ${compile} -fno-exceptions "${source}")
  endif()
endforeach()

papiary_add_command(units/hold_each_body_once COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/units" "${include}")
papiary_add_command(layers/include_one_way COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/layers" "${include}")
