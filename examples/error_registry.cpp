// Registers an error class and a code with MPI, and catches them and MPI's own as exceptions.

#include <iostream>
#include <papiary/mpi.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);

  const papiary::MpiErrorRegistry registry{"solver"};
  const auto numeric = registry.add_class("numeric", "Numerical failure");
  const auto diverged = registry.add_code(numeric, "diverged", "The iteration diverged");

  try {
    registry.check(diverged.value());
  } catch (const papiary::MpiError& error) {
    std::cout << error.what() << '\n';
  }

  try {
    const papiary::MpiErrorsReturn guard{MPI_COMM_SELF};
    papiary::check_mpi(MPI_Send(nullptr, 0, MPI_INT, 7, 0, MPI_COMM_SELF), "sending to rank 7");
  } catch (const papiary::MpiError& error) {
    std::cout << error.what() << '\n';
  }

  MPI_Finalize();
}
