// The phases of an MPI and OpenMP stencil, in one report. The last rank has twice the rows of the
// others, and the report shows it.

#include <mpi.h>

#include <cstddef>
#include <iostream>
#include <papiary/papiary.hpp>
#include <vector>

namespace {

// One rank's rows of a plate whose left edge is hot.
class Plate {
 public:
  explicit Plate(MPI_Comm comm) : comm_{comm} {
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    above_ = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    below_ = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
    rows_ = rank + 1 < size ? 1000 : 2000;
  }

  void fill() {
    now_.assign((rows_ + 2) * columns, 0.0);
    for (std::size_t row = 0; row < rows_ + 2; ++row) now_[row * columns] = 100.0;
    next_ = now_;
  }

  void exchange_halo() {
    shift(1, above_, rows_ + 1, below_);
    shift(rows_, below_, 0, above_);
  }

  // Every thread of a parallel region calls this.
  void sweep() {
#pragma omp for nowait
    for (std::size_t row = 1; row <= rows_; ++row) {
      for (std::size_t i = row * columns + 1; i < (row + 1) * columns - 1; ++i) {
        next_[i] = (now_[i - 1] + now_[i + 1] + now_[i - columns] + now_[i + columns]) / 4;
      }
    }
  }

  void advance() { now_.swap(next_); }

 private:
  static constexpr int columns = 1000;

  void shift(std::size_t sent_row, int to, std::size_t received_row, int from) {
    papiary::check_mpi(MPI_Sendrecv(&now_[sent_row * columns], columns, MPI_DOUBLE, to, 0,
                                    &now_[received_row * columns], columns, MPI_DOUBLE, from, 0,
                                    comm_, MPI_STATUS_IGNORE));
  }

  MPI_Comm comm_;
  int above_;
  int below_;
  std::size_t rows_;
  std::vector<double> now_;
  std::vector<double> next_;
};

void profile(Plate& plate, MPI_Comm comm, int rank) {
  auto profiler = papiary::Profiler::from_environment({.skip_unavailable = true});
  {
    auto setup = profiler.region("setup");
    plate.fill();
  }
  for (int i = 0; i < 100; ++i) {
    auto step = profiler.region("step");
    {
      auto halo = profiler.region("halo");
      plate.exchange_halo();
    }
#pragma omp parallel
    {
      auto sweep = step.region("sweep");
      plate.sweep();
    }
    plate.advance();
  }
  const papiary::Report all = papiary::reduce(profiler.report(), comm);
  if (rank == 0) papiary::write_table(std::cout, all);
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  Plate plate{MPI_COMM_WORLD};
  profile(plate, MPI_COMM_WORLD, rank);
  MPI_Finalize();
}
