// Registers an error, and asks MPI for its text.

#include <iostream>
#include <papiary/mpi/error_registry.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  papiary::MpiErrorRegistry registry{"consumer"};
  const auto code = registry.add_code(papiary::MpiErrorClass{MPI_ERR_IO}, "disk", "Disk is full");

  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(code.value(), text, &length);
  std::cout << text << '\n';
  MPI_Finalize();
}
