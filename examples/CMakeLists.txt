# One line an example: papiary_add_example(<name> LIBRARIES ... [RANKS n]) builds <name>.cpp.
find_package(OpenMP REQUIRED COMPONENTS CXX)

