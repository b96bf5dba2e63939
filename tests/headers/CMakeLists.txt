# Each header compiles alone, twice over, and without the C library of the other half. The objects
# are then linked into one program, which finds a definition that lacks `inline`.

set(include "${PROJECT_SOURCE_DIR}/include")
file(GLOB_RECURSE headers RELATIVE "${include}" CONFIGURE_DEPENDS "${include}/*.hpp")

foreach(library papi mpi)
  file(CONFIGURE OUTPUT no_${library}/${library}.h
    CONTENT "#error This header must not need ${library}.h\n")
  add_library(no_${library} INTERFACE)
  target_include_directories(no_${library} INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/no_${library}")
endforeach()

set(both_libraries papiary::papiary)
set(papi_libraries no_mpi papiary::papi)
set(mpi_libraries no_papi papiary::mpi)
set(common_libraries no_papi no_mpi papiary::papiary)

foreach(header IN LISTS headers)
  if(header MATCHES "^papiary/(cluster|papiary)")
    set(half both)
  elseif(header MATCHES "^papiary/(papi|profile|sde)")
    set(half papi)
  elseif(header MATCHES "^papiary/mpi")
    set(half mpi)
  else()
    set(half common)
  endif()
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n#include <${header}>\n")
  list(APPEND ${half}_sources "${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp")
endforeach()

file(CONFIGURE OUTPUT main.cpp CONTENT "int main() {}\n")
set(CMAKE_UNITY_BUILD OFF)
add_compile_options(-O0)

foreach(CMAKE_CXX_STANDARD 20 23)
  set(program headers_${CMAKE_CXX_STANDARD})
  add_executable(${program} "${CMAKE_CURRENT_BINARY_DIR}/main.cpp")
  foreach(half both papi mpi common)
    add_library(${program}_${half} OBJECT ${${half}_sources})
    target_link_libraries(${program}_${half} PRIVATE ${${half}_libraries})
    target_link_libraries(${program} PRIVATE ${program}_${half})
  endforeach()
  papiary_add_command(headers/c++${CMAKE_CXX_STANDARD} COMMAND ${program})
endforeach()

find_program(NVCC nvcc)
if(NVCC)
  set(includes "$<TARGET_PROPERTY:headers_20_both,INCLUDE_DIRECTORIES>")
  papiary_add_command(headers/nvcc COMMAND "${NVCC}" -std=c++20 -Werror all-warnings
    "-I$<JOIN:${includes},$<COMMA>>" -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX
    -c "${CMAKE_CURRENT_SOURCE_DIR}/kernel.cu")
else()
  papiary_add_skip(headers/nvcc "no nvcc")
endif()
