// What compile-time compares mark_regions.cpp with.

#include <string>

void work();
void step() { work(); }
