// Release 0.3 had no order and no hash for MpiErrorCode, so a program may have written its own.
// They still win, and so does its `<<` for any stream.

#include <functional>
#include <map>
#include <papiary/mpi.hpp>
#include <sstream>

#include "require.hpp"

using papiary::MpiErrorCode;

namespace papiary {
bool operator<(const MpiErrorCode& a, const MpiErrorCode& b) { return a.value() > b.value(); }
}  // namespace papiary

template <>
struct std::hash<MpiErrorCode> {
  std::size_t operator()(const MpiErrorCode& /*code*/) const noexcept { return 7; }
};

template <class Stream>
Stream& operator<<(Stream& out, const MpiErrorCode& /*code*/) {
  out.put('c');
  return out;
}

int main() {
  const MpiErrorCode success{MPI_SUCCESS};
  const MpiErrorCode io{MPI_ERR_IO};
  const std::map<MpiErrorCode, int> codes{{success, 0}, {io, 1}};
  require(codes.begin()->first == io && std::hash<MpiErrorCode>{}(io) == 7);
  std::ostringstream out;
  static_cast<std::ostream&>(out) << io;
  require(out.str() == "c");
}
