# What a release offered keeps compiling, and means the same. Add to this folder; change nothing.

add_compile_options(-O0)

# papiary_add_compatibility(<name> <source> <library> [RANKS <n>])
function(papiary_add_compatibility name source library)
  add_executable(compatibility_${name} ${source})
  target_link_libraries(compatibility_${name} PRIVATE ${library})
  if(ARGN)
    papiary_add_mpi_command(compatibility/${name} ${ARGN} COMMAND compatibility_${name})
  elseif(name STREQUAL "counting")  # It uses overflow and PAPI's codes.
    papiary_add_papi_command(compatibility/${name} compatibility_${name})
  else()
    papiary_add_command(compatibility/${name} COMMAND compatibility_${name})
  endif()
endfunction()

papiary_add_compatibility(counting counting.cpp papiary::papi)
papiary_add_compatibility(own_operators own_operators.cpp papiary::papi)
papiary_add_compatibility(forward_declarations forward_declarations.cpp papiary::papiary)
papiary_add_compatibility(using_namespace using_namespace.cpp papiary::papiary RANKS 2)
papiary_add_compatibility(mpi_errors mpi_errors.cpp papiary::mpi RANKS 2)
papiary_add_compatibility(mpi_errors_without_rtti mpi_errors.cpp papiary::mpi RANKS 2)
target_compile_options(compatibility_mpi_errors_without_rtti PRIVATE -fno-rtti)
papiary_add_compatibility(own_mpi_operators own_mpi_operators.cpp papiary::mpi)
papiary_add_compatibility(own_code_keys own_code_keys.cpp papiary::mpi)
if(TARGET PAPI::SDE)
  papiary_add_compatibility(own_events own_events.cpp papiary::sde)
else()
  papiary_add_skip(compatibility/own_events "no libsde")
endif()

papiary_add_command(compatibility/the_samples_are_unchanged COMMAND
  "${CMAKE_COMMAND}" -E chdir "${CMAKE_CURRENT_SOURCE_DIR}" sha256sum --check --strict samples.sha256)

add_subdirectory(0.2)
add_subdirectory(0.3)
add_subdirectory(compiled)
