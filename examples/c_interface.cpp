// A library written in C++ whose C interface reports errors as MPI does: as codes in a class of
// its own, which MPI_Error_class and MPI_Error_string know.

#include <cmath>
#include <cstdio>
#include <papiary/mpi.hpp>

// The library's header.
extern "C" {
int roots_error_class(int* error_class);
int roots_square_root(double x, double* root);
}

// The library. It needs no set-up call, since the same names always give the same class and code.
namespace {

const papiary::MpiErrorRegistry registry{"roots"};

papiary::MpiErrorClass domain() { return registry.add_class("domain", "Outside the domain"); }

double square_root(double x) {
  if (x >= 0) return std::sqrt(x);
  throw papiary::MpiError{registry.add_code(domain(), "negative", "The number is negative")};
}

}  // namespace

int roots_error_class(int* error_class) {
  return registry.to_code([&] { *error_class = domain().value(); });
}

int roots_square_root(double x, double* root) {
  return registry.to_code([&] { *root = square_root(x); });
}

// Its caller, which needs nothing but MPI and could be written in C or Fortran.
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);

  double root = 0;
  const int rc = roots_square_root(-4, &root);

  int expected = 0;
  int found = 0;
  int length = 0;
  char text[MPI_MAX_ERROR_STRING];
  roots_error_class(&expected);
  MPI_Error_class(rc, &found);
  MPI_Error_string(rc, text, &length);
  std::printf("roots_square_root(-4): %s\n", text);

  MPI_Finalize();
  return found == expected ? 0 : 1;
}
