#pragma once

/// @file
/// PAPI's components, and their options.

#include <source_location>
#include <string>
#include <utility>
#include <vector>

#include "papiary/papi/detail/options/option_loan.hpp"
#include "papiary/papi/detail/runtime/site.hpp"
#include "papiary/papi/name.hpp"
#include "papiary/papi/option.hpp"

namespace papiary {

template <class T>
class ScopedOption;

/// A source of events in PAPI, such as the CPU's counters or software-defined events. It is a
/// value, and any thread may use it. Every member throws `PapiError` once PAPI has been shut down.
class Component {
  using Where = std::source_location;

 public:
  /// By index. Throws `PapiError`, listing the components, if there is none.
  explicit Component(int index, Where where = Where::current());

  /// By name, in any letter case. Throws `PapiError`, listing the components, if there is none.
  explicit Component(Name name);

  /// The CPU's counters and the kernel's software events.
  static Component cpu(Where where = Where::current());

  /// PAPI's number for it.
  [[nodiscard]] int index() const noexcept { return index_; }

  /// As in "perf_event".
  [[nodiscard]] std::string name(Where where = Where::current()) const;

  /// Whether it works on this machine. The CPU's does also where PAPI does not know the CPU.
  [[nodiscard]] bool enabled(Where where = Where::current()) const;

  /// Why it does not work, in PAPI's words; empty if it does.
  [[nodiscard]] std::string disabled_reason(Where where = Where::current()) const;

  /// Reads an option.
  template <class T, OptionAccess Access>
    requires ReadableOption<OptionTag<OptionScope::component, T, Access>>
  [[nodiscard]] T get(OptionTag<OptionScope::component, T, Access> option,
                      Where where = Where::current()) const {
    return option.read({"Component::get", where}, *this);
  }

  /// Writes an option, for the whole process. Throws `PapiError` if the component lacks the value
  /// or this process may not use it.
  template <class T, OptionAccess Access, ValueFor<T> Given = T>
    requires WritableOption<OptionTag<OptionScope::component, T, Access>>
  void set(OptionTag<OptionScope::component, T, Access> option, const Given& value,
           Where where = Where::current()) const {
    option.write({"Component::set", where}, *this, value);
  }

  /// Writes an option as `set` does, and puts the old value back when the result is destroyed.
  template <class T, ValueFor<T> Given = T>
  [[nodiscard]] ScopedOption<T> scoped(
      OptionTag<OptionScope::component, T, OptionAccess::read_write> option, const Given& value,
      Where where = Where::current()) const {
    return ScopedOption<T>{*this, option, value, {"Component::scoped", where}};
  }

  /// Equal when they are the same component.
  bool operator==(const Component&) const = default;

 private:
  int index_;
};

/// Every component that this PAPI was built with, enabled or not.
std::vector<Component> components(std::source_location where = std::source_location::current());

/// Puts a component's option back when it is destroyed; made by `Component::scoped`. Guards of one
/// option may end in any order: the newest holds, and after the last the first value is back.
template <class T>
class ScopedOption {
  using Option = OptionTag<OptionScope::component, T, OptionAccess::read_write>;

 public:
  /// Takes over the duty to put the option back.
  ScopedOption(ScopedOption&& other) noexcept : loan_{std::exchange(other.loan_, nullptr)} {}
  ScopedOption& operator=(ScopedOption&&) = delete;

  ~ScopedOption() { detail::end_option_loan(loan_); }

 private:
  friend class Component;

  ScopedOption(Component component, Option option, const T& value, const detail::Site& site)
      : loan_{detail::begin_option_loan(site, component.index(), option.constant,
                                        [&] { option.write(site, component, value); })} {}

  detail::OptionLoan* loan_;
};

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/papi/component.ipp"
#endif
