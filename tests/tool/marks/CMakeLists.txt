# A user's project whose Fortran calls C, which calls C++. Each marks a region.
cmake_minimum_required(VERSION 3.25)
project(marks LANGUAGES C CXX Fortran)
add_subdirectory(../../.. papiary)

add_executable(marks main.f90 in_c.c in_cpp.cpp)
target_link_libraries(marks PRIVATE papiary::fortran papiary::annotate)

add_executable(fortran_alone main.f90 no_marks.f90)
target_link_libraries(fortran_alone PRIVATE papiary::fortran)
