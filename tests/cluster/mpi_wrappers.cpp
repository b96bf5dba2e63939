// Compiled once for all the tests of this folder.

#include "papiary/cluster/mpi_regions.hpp"
