find_package(papiary REQUIRED COMPONENTS annotate)
find_package(papiary REQUIRED COMPONENTS compiled_mpi)

add_library(solver STATIC ../../consumer/uses_mpi.cpp)
target_link_libraries(solver PRIVATE papiary::compiled_mpi)
install(TARGETS solver EXPORT solver)
install(EXPORT solver DESTINATION cmake)
