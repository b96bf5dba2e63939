# A C program that uses the installed library.
cmake_minimum_required(VERSION 3.25)
project(host LANGUAGES C)

find_package(MPI REQUIRED COMPONENTS C)
find_package(solver REQUIRED)

add_executable(host main.c)
target_link_libraries(host PRIVATE solver::solver MPI::MPI_C)
