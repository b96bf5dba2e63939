# The programs that use each public name, again in the compiled mode. Their link finds a body that
# the compiled library lacks.

papiary_add_compatibility(compiled_using_namespace ../using_namespace.cpp papiary::compiled RANKS 2)
papiary_add_compatibility(compiled_mpi_errors ../mpi_errors.cpp papiary::compiled_mpi RANKS 2)
papiary_add_compatibility(compiled_0.2_additions ../0.2/additions.cpp papiary::compiled RANKS 2)
# That frozen program relies on a standard header that only the header-only mode brings in.
target_compile_options(compatibility_compiled_0.2_additions PRIVATE "SHELL:-include algorithm")

add_executable(compatibility_compiled_counting ../counting.cpp)
target_link_libraries(compatibility_compiled_counting PRIVATE papiary::compiled_papi)
papiary_add_papi_command(compatibility/compiled_counting compatibility_compiled_counting)
