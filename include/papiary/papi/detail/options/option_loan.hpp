#pragma once

// A component's default, changed for a while. component.ipp defines these functions.

#include "papiary/detail/function_ref.hpp"

namespace papiary::detail {

class Site;
struct OptionLoan;

// Notes the value of the option with PAPI's `constant`, and calls `write` to change it.
OptionLoan* begin_option_loan(const Site& site, int component, int constant, FunctionRef<> write);

// Restores the option. A null loan is ignored.
void end_option_loan(OptionLoan* loan) noexcept;

}  // namespace papiary::detail
