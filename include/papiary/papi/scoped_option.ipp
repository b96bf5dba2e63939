#pragma once

#include "papiary/papi/scoped_option.hpp"

#include <papi.h>

#include <forward_list>

#include "papiary/papi/detail/runtime/signals.hpp"

namespace papiary::detail {

// The value of any option that can be lent.
struct LentValue {
  int number = 0;
  PAPI_itimer_option_t timer{};
};

struct OptionLoan {
  int component;
  int constant;
  LentValue previous;  // What its end restores.
};

// The newest comes first.
inline std::forward_list<OptionLoan>& option_loans(const Lock& /*held*/) noexcept {
  return process_wide<std::forward_list<OptionLoan>>("option loans", this_papi);
}

inline LentValue lent_value(const Lock& held, int component, int constant) noexcept {
  if (constant == PAPI_DEF_ITIMER) {
    restore_owed_timer(held);
    return {.timer = papi_timer(held)};
  }
  if (constant != PAPI_DEBUG) return {PAPI_get_cmp_opt(constant, nullptr, component)};
  PAPI_option_t option{};
  PAPI_get_opt(PAPI_DEBUG, &option);
  return {option.debug.level};
}

inline void restore(const Lock& held, const OptionLoan& loan) noexcept {
  if (loan.constant == PAPI_DEFDOM) set_default_domain(loan.component, loan.previous.number);
  if (loan.constant == PAPI_DEFGRN) set_default_granularity(loan.component, loan.previous.number);
  if (loan.constant == PAPI_DEBUG) PAPI_set_debug(loan.previous.number);
  if (loan.constant == PAPI_DEF_ITIMER) {
    process().owed_timer = loan.previous.timer;
    restore_owed_timer(held);
  }
}

PAPIARY_DETAIL_INLINE OptionLoan* begin_option_loan(const Site& site, int component, int constant,
                                                    FunctionRef<> write) {
  const Call call{site};
  std::forward_list<OptionLoan> loan{{component, constant, lent_value(call, component, constant)}};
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
    restore(lock, *loan);
  }
  option_loans(lock).remove_if([&](const OptionLoan& each) { return &each == loan; });
}

}  // namespace papiary::detail
