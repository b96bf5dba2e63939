#pragma once

/// @file
/// An option that is changed for a while.

#include <utility>

#include "papiary/detail/function_ref.hpp"

namespace papiary {
namespace detail {

class Site;
struct OptionLoan;

// Notes the value of the option with PAPI's `constant`, and calls `write` to change it. The
// library's options are those of component 0.
OptionLoan* begin_option_loan(const Site& site, int component, int constant, FunctionRef<> write);

// Restores the option. A null loan is ignored.
void end_option_loan(OptionLoan* loan) noexcept;

}  // namespace detail

/// Puts an option back when it is destroyed; made by `Component::scoped` and `library::scoped`.
/// Guards of one option may end in any order: the newest holds, and after the last the first value
/// is back.
template <class T>
class ScopedOption {
 public:
  /// @cond
  explicit ScopedOption(detail::OptionLoan* loan) noexcept : loan_{loan} {}
  /// @endcond

  /// Takes over the duty to put the option back.
  ScopedOption(ScopedOption&& other) noexcept : loan_{std::exchange(other.loan_, nullptr)} {}
  ScopedOption& operator=(ScopedOption&&) = delete;

  ~ScopedOption() { detail::end_option_loan(loan_); }

 private:
  detail::OptionLoan* loan_;
};

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/papi/scoped_option.ipp"
#endif
