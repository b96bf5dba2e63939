#pragma once

// What the two test mains share.

#include <boost/test/unit_test.hpp>
#include <cstdlib>

namespace papiary::test {

// In rising order, so that the outcome of a job is the maximum over its ranks.
enum class Outcome { passed, skipped, failed };

inline int exit_status(Outcome outcome) {
  if (outcome == Outcome::skipped) return 77;
  return outcome == Outcome::passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

// Boost 1.74 reads an uninitialised flag, and may run nothing, if an observer keeps priority 0.
struct Observer : boost::unit_test::test_observer {
  int priority() override { return 10; }
};

// Notes whether a precondition kept a selected case from running.
struct SkipObserver : Observer {
  void test_unit_skipped(const boost::unit_test::test_unit& unit,
                         boost::unit_test::const_string /*reason*/) override {
    saw_skip = saw_skip || unit.is_enabled();
  }

  bool saw_skip = false;
};

inline Outcome run_selected_cases(int argc, char** argv) {
  // Boost's signal handlers would hide crashes in forked children, and displace PAPI's and MPI's.
  setenv("BOOST_TEST_CATCH_SYSTEM_ERRORS", "no", 0);

  static SkipObserver observer;
  boost::unit_test::framework::register_observer(observer);
  if (boost::unit_test::unit_test_main([] { return true; }, argc, argv) != 0) {
    return Outcome::failed;
  }
  return observer.saw_skip ? Outcome::skipped : Outcome::passed;
}

}  // namespace papiary::test
