#include "papiary/profile/detail/recording/quick_clock.hpp"

#include <unistd.h>

#include <algorithm>
#include <boost/test/unit_test.hpp>

BOOST_AUTO_TEST_SUITE(quick_clock)

// Each reading lies between two of the kernel's, however long the machine holds the thread up.
BOOST_AUTO_TEST_CASE(it_keeps_to_the_kernels_clock_through_work_and_sleep) {
  using papiary::detail::nanoseconds_of;
  papiary::detail::QuickClock clock;
  long long furthest = 0;
  for (int i = 0; i < 200'000; ++i) {
    if (i % 50'000 == 0) usleep(3000);
    const long long before = nanoseconds_of(CLOCK_MONOTONIC);
    const long long now = clock.now();
    furthest = std::max({furthest, before - now, now - nanoseconds_of(CLOCK_MONOTONIC)});
  }
  BOOST_TEST(furthest < 2000);
}

BOOST_AUTO_TEST_SUITE_END()
