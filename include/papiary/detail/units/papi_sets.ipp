#pragma once

// Sets and all that builds on them, as one file of the compiled library.

#include "papiary/papi/counts.ipp"
#include "papiary/papi/event_set.ipp"
#include "papiary/papi/fit_events.ipp"
#include "papiary/papi/library.ipp"
#include "papiary/papi/library_options.ipp"
#include "papiary/papi/measure_repeatedly.ipp"
#include "papiary/papi/overflow.ipp"
#include "papiary/papi/probe.ipp"
#include "papiary/papi/repeated_counts.ipp"
#include "papiary/papi/sampler.ipp"
#include "papiary/papi/set_options.ipp"
#include "papiary/papi/timers.ipp"
