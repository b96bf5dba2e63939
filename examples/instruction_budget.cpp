// A unit test that holds a function to a budget of instructions. Unlike a time, that count does not
// depend on what else the machine is doing. Build it with optimisation.

#define BOOST_TEST_MODULE instruction_budget
#include <boost/test/unit_test.hpp>
#include <cstdint>
#include <iostream>
#include <papiary/papi/measure_repeatedly.hpp>
#include <papiary/papi/probe.hpp>
#include <string>
#include <string_view>

namespace {

std::uint64_t checksum(std::string_view text) {
  std::uint64_t sum = 0;
  for (const char letter : text)
    sum = (sum ^ static_cast<unsigned char>(letter)) * 1'099'511'628'211;
  return sum;
}

// Many virtual machines have no counters. The case is then skipped, and says why.
auto if_countable(const char* event) {
  return boost::unit_test::precondition([event](boost::unit_test::test_unit_id /*unit*/) {
    const papiary::Availability available = papiary::probe(event);
    if (!available) std::cout << "SKIPPED: " << available.reason() << '\n';
    return static_cast<bool>(available);
  });
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_checksum_takes_at_most_8_instructions_a_byte,
                     *if_countable("PAPI_TOT_INS")) {
  const std::string text(1000, 'x');
  const auto counts = papiary::measure_repeatedly("PAPI_TOT_INS", [&] { return checksum(text); });
  std::cout << counts;
  BOOST_TEST(counts.median("PAPI_TOT_INS") <= 8 * 1000);
}
