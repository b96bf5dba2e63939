// The main of a test program. It takes Boost.Test's arguments, or --list to print its cases, or
// --list-runnable for those whose preconditions hold.

#include <algorithm>
#include <boost/test/tree/traverse.hpp>
#include <boost/test/tree/visitor.hpp>
#include <iostream>
#include <string_view>

#include "support/runner.hpp"

namespace {

namespace utf = boost::unit_test;

struct CasePrinter : utf::test_tree_visitor {
  explicit CasePrinter(bool only) : only_runnable{only} {}

  [[nodiscard]] bool is_wanted(const utf::test_unit& unit) const {
    if (!only_runnable) return true;
    const auto& conditions = unit.p_preconditions.get();
    return std::ranges::all_of(conditions, [&](const auto& holds) { return !!holds(unit.p_id); });
  }

  using test_tree_visitor::visit;
  bool test_suite_start(const utf::test_suite& suite) override { return is_wanted(suite); }
  void visit(const utf::test_case& test) override {
    if (is_wanted(test)) std::cout << test.full_name() << '\n';
  }

  bool only_runnable;
};

void list_cases(char** argv) {
  utf::framework::init([] { return true; }, 1, argv);
  utf::framework::finalize_setup_phase();
  CasePrinter printer{std::string_view{argv[1]} == "--list-runnable"};
  utf::traverse_test_tree(utf::framework::master_test_suite().p_id, printer, true);
  utf::framework::shutdown();
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view only_argument = argc == 2 ? argv[1] : "";
  if (only_argument == "--list" || only_argument == "--list-runnable") {
    list_cases(argv);
    return 0;
  }
  return exit_status(papiary::test::run_selected_cases(argc, argv));
}
