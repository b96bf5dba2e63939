#include "plate.hpp"

#include <papiary/omp.hpp>

Plate::Plate(MPI_Comm comm) : comm_{comm} {
  const auto setup = papiary::region("setup");
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  above_ = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  below_ = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
  rows_ = rank + 1 < size ? 1000 : 2000;

  now_.assign((rows_ + 2) * columns, 0.0);
  for (std::size_t row = 0; row < rows_ + 2; ++row) now_[row * columns] = 100.0;
  next_ = now_;
}

void Plate::exchange_halo() {
  const auto here = papiary::region();
  shift(1, above_, rows_ + 1, below_);
  shift(rows_, below_, 0, above_);
}

void Plate::sweep() {
  const auto here = papiary::team_region();
#pragma omp parallel for
  for (std::size_t row = 1; row <= rows_; ++row) {
    for (std::size_t i = row * columns + 1; i < (row + 1) * columns - 1; ++i) {
      next_[i] = (now_[i - 1] + now_[i + 1] + now_[i - columns] + now_[i + columns]) / 4;
    }
  }
  now_.swap(next_);
}

void Plate::shift(std::size_t sent_row, int to, std::size_t received_row, int from) {
  MPI_Sendrecv(&now_[sent_row * columns], columns, MPI_DOUBLE, to, 0, &now_[received_row * columns],
               columns, MPI_DOUBLE, from, 0, comm_, MPI_STATUS_IGNORE);
}
