// The main of a test program. It takes Boost.Test's arguments, or --list to print its cases.

#include <boost/test/tree/traverse.hpp>
#include <boost/test/tree/visitor.hpp>
#include <iostream>
#include <string_view>

#include "support/runner.hpp"

namespace {

namespace utf = boost::unit_test;

struct CasePrinter : utf::test_tree_visitor {
  using test_tree_visitor::visit;
  void visit(const utf::test_case& test) override { std::cout << test.full_name() << '\n'; }
};

void list_cases(char** argv) {
  utf::framework::init([] { return true; }, 1, argv);
  utf::framework::finalize_setup_phase();
  CasePrinter printer;
  utf::traverse_test_tree(utf::framework::master_test_suite().p_id, printer, true);
  utf::framework::shutdown();
}

}  // namespace

// PAPI leaks the names that it lists. What papiary allocates comes from operator new.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libomp.so\n"  // It loses some memory of its own when teams change size.
         "leak:libpapi.so\nleak:libsde.so";
}

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view{argv[1]} == "--list") {
    list_cases(argv);
    return 0;
  }
  return exit_status(papiary::test::run_selected_cases(argc, argv));
}
