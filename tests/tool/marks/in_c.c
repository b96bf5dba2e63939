#include <papiary/annotate.h>

void in_cpp(void);

void in_c(void) {
  papiary_begin_region("in C");
  in_cpp();
  papiary_end_region("in C");
}
