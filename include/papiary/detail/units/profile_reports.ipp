#pragma once

// Reports and their formats, as one file of the compiled library. It needs no libpapi.

#include "papiary/profile/compare.ipp"
#include "papiary/profile/csv.ipp"
#include "papiary/profile/derive.ipp"
#include "papiary/profile/folded.ipp"
#include "papiary/profile/html.ipp"
#include "papiary/profile/json.ipp"
#include "papiary/profile/merge.ipp"
#include "papiary/profile/report.ipp"
#include "papiary/profile/table.ipp"
