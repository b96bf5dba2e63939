// A plugin that only marks a region.

#include <papiary/annotate.hpp>

extern "C" [[gnu::visibility("default")]] void mark() {
  const auto region = papiary::region("marked");
}
