find_package(papiary REQUIRED COMPONENTS papi)
