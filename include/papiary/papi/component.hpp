#pragma once

/// @file
/// PAPI's components, and their options.

#include <source_location>
#include <string>
#include <vector>

#include "papiary/papi/detail/runtime/site.hpp"
#include "papiary/papi/name.hpp"
#include "papiary/papi/option.hpp"
#include "papiary/papi/scoped_option.hpp"

namespace papiary {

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
    const detail::Site site{"Component::scoped", where};
    const auto write = [&] { option.write(site, *this, value); };
    return ScopedOption<T>{detail::begin_option_loan(site, index_, option.constant, write)};
  }

  /// Equal when they are the same component.
  bool operator==(const Component&) const = default;

 private:
  int index_;
};

/// Every component that this PAPI was built with, enabled or not.
std::vector<Component> components(std::source_location where = std::source_location::current());

namespace detail {

template <>
inline std::string text_of(const Component& value) {
  return value.name();
}

}  // namespace detail
}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/papi/component.ipp"
#endif
