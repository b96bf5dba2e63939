#pragma once

// From the linker's symbols to the names that a report stores.

#include <string>
#include <string_view>

namespace command::sampling {

// With its scopes and template arguments, but without its parameters and its result. So overloads
// have one name, and so do the copies and parts that the compiler makes of a function.
std::string function_name(std::string_view symbol);

// The C name of the call, for "PMPI_Send", "MPI_Send_f", "mpi_send_f08_" and the like.
std::string mpi_call_name(std::string_view symbol);

// As in "libfftw3.so", for any version in any folder.
std::string library_name(std::string_view path);

}  // namespace command::sampling
