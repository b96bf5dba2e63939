#include <iostream>
#include <papiary/profile/json.hpp>
#include <papiary/profile/read_json.hpp>
#include <sstream>

int main() {
  std::stringstream text;
  papiary::write_json(text, papiary::Report{});
  std::cout << "read " << papiary::read_json(text).regions().size() << " regions\n";
}
