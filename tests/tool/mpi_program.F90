! The calls of mpi_program.cpp, through the binding that a macro chooses.
program exchange
#if defined(MPI_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#if defined(MPIF_H)
  include 'mpif.h'
#endif
  integer :: rank, total, i, error
  double precision :: mine(100) = 0, theirs(100)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  do i = 1, 10
    call MPI_Allreduce(rank, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  call MPI_Sendrecv(mine, 100, MPI_DOUBLE_PRECISION, 1 - rank, 0, theirs, 100, &
                    MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  print '(a, i0)', 'sum ', total
  call MPI_Finalize(error)
end program
