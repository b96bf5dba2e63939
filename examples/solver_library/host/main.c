/* Run it on two ranks or more: rank 1 asks for the root of a negative number. */

#include <mpi.h>
#include <solver.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int numeric = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (solver_init(&numeric) != MPI_SUCCESS) MPI_Abort(MPI_COMM_WORLD, 1);

  /* Under MPI's default handler, an error of the solver ends the job. */
  double x = 0;
  solver_solve(MPI_COMM_WORLD, 9, 50, &x);
  if (rank == 0) printf("The root of 9 is %g\n", x);

  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  const int rc = solver_solve(MPI_COMM_WORLD, rank == 1 ? -2 : 2, 50, &x);
  int error_class = 0;
  int length = 0;
  char text[MPI_MAX_ERROR_STRING];
  char details[256];
  MPI_Error_class(rc, &error_class);
  MPI_Error_string(rc, text, &length);
  solver_last_error(details, sizeof details);
  if (rank == 0) printf("%s: %s\n", text, details);

  MPI_Finalize();
  return error_class == numeric ? 0 : 1;
}
