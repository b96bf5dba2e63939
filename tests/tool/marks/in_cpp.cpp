#include <papiary/annotate.h>

extern "C" void in_cpp() {
  papiary_begin_region("in C++");
  papiary_end_region("in C++");
}
