#pragma once

// Reports and counts of whole jobs, as one file of the compiled library.

#include "papiary/cluster/profile_job.ipp"
#include "papiary/cluster/sum.ipp"
