#pragma once

/// @file
/// Regions, reports and their formats. It needs no MPI.

#include "papiary/annotate.hpp"
#include "papiary/format.hpp"
#include "papiary/profile/annotation_guard.hpp"
#include "papiary/profile/compare.hpp"
#include "papiary/profile/csv.hpp"
#include "papiary/profile/derive.hpp"
#include "papiary/profile/efficiency.hpp"
#include "papiary/profile/folded.hpp"
#include "papiary/profile/html.hpp"
#include "papiary/profile/json.hpp"
#include "papiary/profile/merge.hpp"
#include "papiary/profile/profile_program.hpp"
#include "papiary/profile/profiler.hpp"
#include "papiary/profile/profiler_options.hpp"
#include "papiary/profile/region_result.hpp"
#include "papiary/profile/report.hpp"
#include "papiary/profile/report_contents.hpp"
#include "papiary/profile/statistic.hpp"
#include "papiary/profile/table.hpp"
