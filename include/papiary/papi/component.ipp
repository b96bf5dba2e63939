#pragma once

#include "papiary/papi/component.hpp"

#include <papi.h>

#include <forward_list>

#include "papiary/papi/detail/runtime/components.hpp"

namespace papiary {
namespace detail {

struct OptionLoan {
  int component;
  int constant;
  int previous;  // What its end restores.
};

// The newest comes first.
inline std::forward_list<OptionLoan>& option_loans(const Lock& /*held*/) noexcept {
  return process_wide<std::forward_list<OptionLoan>>("option loans", this_papi);
}

PAPIARY_DETAIL_INLINE OptionLoan* begin_option_loan(const Site& site, int component, int constant,
                                                    FunctionRef<> write) {
  const Call call{site};
  std::forward_list<OptionLoan> loan{
      {component, constant, PAPI_get_cmp_opt(constant, nullptr, component)}};
  write();
  std::forward_list<OptionLoan>& loans = option_loans(call);
  loans.splice_after(loans.before_begin(), loan);
  return &loans.front();
}

// A loan that ends before a newer one passes on the value that it would have restored.
PAPIARY_DETAIL_INLINE void end_option_loan(OptionLoan* loan) noexcept {
  if (loan == nullptr) return;
  const Lock lock;
  OptionLoan* heir = nullptr;
  for (OptionLoan& newer : option_loans(lock)) {
    if (&newer == loan) break;
    if (newer.component == loan->component && newer.constant == loan->constant) heir = &newer;
  }
  if (heir != nullptr) {
    heir->previous = loan->previous;
  } else if (!papi_has_ended()) {
    const auto restore =
        loan->constant == PAPI_DEFDOM ? set_default_domain : set_default_granularity;
    restore(loan->component, loan->previous);
  }
  option_loans(lock).remove_if([&](const OptionLoan& each) { return &each == loan; });
}

}  // namespace detail

PAPIARY_DETAIL_INLINE Component::Component(int index, Where where) : index_{index} {
  const detail::Call call{"Component", where};
  if (index < 0 || index >= PAPI_num_components()) {
    detail::fail_no_component(call, detail::decimal(index));
  }
}

PAPIARY_DETAIL_INLINE Component::Component(Name name)
    : index_{detail::find_component(detail::Call{"Component", name.where()}, name.text())} {}

PAPIARY_DETAIL_INLINE Component Component::cpu(Where where) {
  return Component{detail::cpu_component, where};
}

PAPIARY_DETAIL_INLINE std::string Component::name(Where where) const {
  const detail::Call call{"Component::name", where};
  return detail::component_at(index_).name;
}

PAPIARY_DETAIL_INLINE bool Component::enabled(Where where) const {
  return detail::is_enabled({"Component::enabled", where}, index_);
}

PAPIARY_DETAIL_INLINE std::string Component::disabled_reason(Where where) const {
  const detail::Call call{"Component::disabled_reason", where};
  return detail::is_enabled(call, index_) ? "" : detail::component_at(index_).disabled_reason;
}

PAPIARY_DETAIL_INLINE std::vector<Component> components(std::source_location where) {
  const detail::Call call{"components", where};
  std::vector<Component> all;
  all.reserve(static_cast<std::size_t>(PAPI_num_components()));
  for (int index = 0; index < PAPI_num_components(); ++index) all.emplace_back(index, where);
  return all;
}

}  // namespace papiary
