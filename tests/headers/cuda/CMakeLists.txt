find_program(NVCC nvcc)
if(NVCC)
  set(includes "$<TARGET_PROPERTY:papiary::papiary,INTERFACE_INCLUDE_DIRECTORIES>")
  papiary_add_command(headers/nvcc COMMAND "${NVCC}" -std=c++20 -Werror all-warnings
    "-I$<JOIN:${includes},$<COMMA>>" -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX
    -c "${CMAKE_CURRENT_SOURCE_DIR}/kernel.cu")
else()
  papiary_add_skip(headers/nvcc "no nvcc")
endif()
