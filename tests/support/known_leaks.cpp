// The leaks that LeakSanitizer is to pass over, in the tests and in the command that they run.

// PAPI leaks the names that it lists. What papiary allocates comes from operator new.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libomp.so\n"  // It loses some memory of its own when teams change size.
         "leak:libpapi.so\nleak:libsde.so";
}
