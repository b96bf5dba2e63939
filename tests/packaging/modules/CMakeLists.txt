# One process in which a program, shared libraries and a plugin each hold papiary's code, some
# header-only and some from the compiled library.
cmake_minimum_required(VERSION 3.25)
project(modules LANGUAGES CXX)
find_package(papiary REQUIRED)
link_libraries(${CMAKE_DL_LIBS})

set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

foreach(part module host)
  add_library(${part} OBJECT ${part}.cpp)
  target_link_libraries(${part} PUBLIC papiary::papiary)
  add_library(compiled_${part} OBJECT ${part}.cpp)
  target_link_libraries(compiled_${part} PUBLIC papiary::compiled)
endforeach()

# add_module(<name> <SHARED or MODULE> <its entry> <its code>)
function(add_module name kind entry code)
  add_library(${name} ${kind} entry.cpp)
  target_compile_definitions(${name} PRIVATE MODULE=${entry})
  target_link_libraries(${name} PRIVATE ${code})
endfunction()
add_module(first SHARED first module)
add_module(second SHARED second compiled_module)
add_module(plugin MODULE plugin module)
add_module(compiled_plugin MODULE plugin compiled_module)

# Libraries that keep papiary to themselves, as a library with a C interface does.
set(script "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/entries.map")
add_module(sealed_first SHARED first module)
add_module(sealed_second SHARED second compiled_module)
add_module(sealed_plugin MODULE plugin compiled_module)
target_link_options(sealed_first PRIVATE ${script} LINKER:--gc-sections)
target_link_options(sealed_second PRIVATE LINKER:-Bsymbolic)
target_link_options(sealed_plugin PRIVATE ${script} LINKER:-Bsymbolic,--gc-sections)

add_library(marks MODULE marks.cpp)
target_link_libraries(marks PRIVATE papiary::annotate)
target_link_options(marks PRIVATE ${script} LINKER:--gc-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")  # Clang's needs a plugin for the linker.
  set_target_properties(marks PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
endif()

foreach(program with_libraries with_sealed_libraries with_exports without_exports)
  add_executable(${program})
  target_link_libraries(${program} PRIVATE host module)
endforeach()
target_link_libraries(with_libraries PRIVATE -Wl,--no-as-needed first second)
target_link_libraries(with_sealed_libraries PRIVATE -Wl,--no-as-needed sealed_first sealed_second)
set_target_properties(with_exports PROPERTIES ENABLE_EXPORTS ON)

# One program from a file of each mode.
add_executable(mixed_files)
target_link_libraries(mixed_files PRIVATE compiled_host module -Wl,--no-as-needed first second)
