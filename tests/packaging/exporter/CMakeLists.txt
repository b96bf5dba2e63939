# A project that installs and exports a library in the compiled mode. Two directories find papiary,
# and neither sees the other's imported targets.
cmake_minimum_required(VERSION 3.25)
project(exporter LANGUAGES CXX)
add_subdirectory(early)
add_subdirectory(solver)
