// Both preloaded libraries hide a C++ run time of their own, so that the program keeps whichever it
// has, or none.

#include <unwind.h>

// See papiary/detail/process_wide.hpp.
extern "C" [[gnu::visibility("hidden")]] const char papiary_own_heap = 0;

namespace {

// The program's exception may pass through a wrapper, as from an error handler. The hidden unwinder
// then has to clean up, and aborts unless it has run once before.
[[gnu::constructor]] void prepare_unwinder() {
  _Unwind_Backtrace([](_Unwind_Context* /*frame*/, void* /*data*/) { return _URC_END_OF_STACK; },
                    nullptr);
}

}  // namespace
