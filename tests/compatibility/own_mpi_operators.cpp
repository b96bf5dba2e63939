// Release 0.2 had none of these operators, so a program may have written its own. They still win.

#include <papiary/mpi.hpp>
#include <sstream>

#include "require.hpp"

using papiary::MpiErrorClass;
using papiary::MpiErrorCode;

std::ostream& operator<<(std::ostream& out, const MpiErrorCode& code) { return out << code.name(); }
bool operator==(const MpiErrorCode& /*code*/, int number) { return number == -1; }

int main() {
  const MpiErrorClass io{MPI_ERR_IO};
  const MpiErrorCode code = io;
  std::ostringstream out;
  out << code << ' ' << io;
  require(out.str() == "MPI_ERR_IO MPI_ERR_IO");
  require(code == -1 && -1 == code && code != MPI_ERR_IO && io == MPI_ERR_IO);
}
