#pragma once

#include <mpi.h>

#include <cstddef>
#include <vector>

// One rank's rows of a plate whose left edge is hot.
class Plate {
 public:
  explicit Plate(MPI_Comm comm);

  void exchange_halo();
  void sweep();

 private:
  static constexpr int columns = 1000;

  void shift(std::size_t sent_row, int to, std::size_t received_row, int from);

  MPI_Comm comm_;
  int above_;
  int below_;
  std::size_t rows_;
  std::vector<double> now_;
  std::vector<double> next_;
};
