// A library written in C++ whose C interface reports errors as MPI does: as codes in a class of
// its own, which MPI_Error_class and MPI_Error_string know.

#include <cmath>
#include <cstddef>
#include <cstdio>
#include <papiary/mpi.hpp>
#include <stdexcept>

// The library's header.
extern "C" {
int roots_init(int* error_class);  // Call it on every rank, after MPI_Init.
int roots_square_root(double x, double tolerance, double* root);
int roots_last_error(char* text, std::size_t size);  // Why this thread's last failed call failed.
}

// The library.
namespace {

struct DomainError : papiary::MpiError {
  using MpiError::MpiError;
};

const papiary::MpiErrorRegistry registry{"roots"};

double square_root(double x, double tolerance) {
  const auto negative = registry.find_code("negative");
  if (!negative) throw std::logic_error{"roots_init has not been called"};
  if (tolerance <= 0) throw std::invalid_argument{"tolerance must be positive"};
  if (x < -tolerance) throw DomainError{*negative};
  return std::sqrt(std::fmax(x, 0));
}

}  // namespace

// Every rank registers here, and not when it first fails. A code that arrives from another rank
// brings its name and text, but not its C++ type. So check_mpi would throw DomainError on the ranks
// that had failed before, and a plain MpiError on the others, and they would part ways.
int roots_init(int* error_class) {
  return registry.to_code([&] {
    const auto domain = registry.add_class<DomainError>("domain", "Outside the domain");
    registry.add_code(domain, "negative", "The number is negative");
    *error_class = domain.value();
  });
}

int roots_square_root(double x, double tolerance, double* root) {
  return registry.to_code([&] { *root = square_root(x, tolerance); });
}

int roots_last_error(char* text, std::size_t size) {
  return registry.to_code(
      [&] { std::snprintf(text, size, "%s", registry.last_error_message().c_str()); });
}

// Its caller, which needs nothing but MPI and could be written in C or Fortran.
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int domain = 0;
  if (roots_init(&domain) != MPI_SUCCESS) MPI_Abort(MPI_COMM_WORLD, 1);

  double root = 0;
  int found = 0;
  int length = 0;
  char text[MPI_MAX_ERROR_STRING];
  const int rc = roots_square_root(-4, 1e-9, &root);
  MPI_Error_class(rc, &found);
  MPI_Error_string(rc, text, &length);
  std::printf("The root of -4: %s\n", text);

  // This code is a mere MPI_ERR_OTHER, so only the library can say more.
  if (roots_square_root(4, 0, &root) != MPI_SUCCESS) {
    roots_last_error(text, sizeof text);
    std::printf("The root of 4, exactly: %s\n", text);
  }

  MPI_Finalize();
  return found == domain ? 0 : 1;
}
