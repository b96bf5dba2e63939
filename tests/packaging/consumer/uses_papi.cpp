// Reaches PAPI on any machine, even one that cannot count.

#include <iostream>
#include <papiary/papi/component.hpp>

int main() { std::cout << "component " << papiary::Component::cpu().name() << '\n'; }
