/* A solver whose C interface reports errors as MPI does: a failure goes to the error handler of the
   communicator, and is then returned as a code that MPI_Error_class and MPI_Error_string know. */

#ifndef SOLVER_H
#define SOLVER_H

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Call this on every rank, after MPI_Init. It gives the class of the solver's numerical errors. */
int solver_init(int* numeric_class);

/* Each rank solves x * x = a for its own `a`. If any rank fails, all return the same error. */
int solver_solve(MPI_Comm comm, double a, int max_steps, double* x);

/* Why the last failed call of this thread failed. */
void solver_last_error(char* text, int size);

#ifdef __cplusplus
}
#endif

#endif
