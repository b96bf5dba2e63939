# One process in which a program, shared libraries and a plugin each hold papiary's code.
cmake_minimum_required(VERSION 3.25)
project(modules LANGUAGES CXX)
find_package(papiary REQUIRED)
link_libraries(papiary::papiary ${CMAKE_DL_LIBS})

set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_library(module OBJECT module.cpp)
add_library(host OBJECT host.cpp)

add_library(first SHARED entry.cpp)
add_library(second SHARED entry.cpp)
add_library(plugin MODULE entry.cpp)
foreach(library first second plugin)
  target_compile_definitions(${library} PRIVATE MODULE=${library})
  target_link_libraries(${library} PRIVATE module)
endforeach()

foreach(program with_libraries with_exports without_exports)
  add_executable(${program})
  target_link_libraries(${program} PRIVATE host module)
endforeach()
target_link_libraries(with_libraries PRIVATE -Wl,--no-as-needed first second)
set_target_properties(with_exports PROPERTIES ENABLE_EXPORTS ON)
