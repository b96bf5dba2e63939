// Calls libsde, which only papiary::sde links.

#include <sde_lib.h>

#include <iostream>

int main() {
  if (papi_sde_init("consumer") != nullptr) std::cout << "libsde started\n";
}
