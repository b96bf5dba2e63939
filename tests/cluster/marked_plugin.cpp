// A library that ships with its regions in: C++17, no exceptions, and nothing of PAPI's.

#include "papiary/annotate.hpp"

extern "C" [[gnu::visibility("default")]] void plugin_work() {
  papiary::set_label("plugin", "loaded");
  const auto here = papiary::region();
}
