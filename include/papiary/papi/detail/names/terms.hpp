#pragma once

// An event of the CPU as a weighted sum of native events, which is what each of PAPI's presets is.

#include <papi.h>

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/papi/detail/names/lookup.hpp"

namespace papiary::detail {

struct Term {
  std::string native;
  double weight = 1;
};

// The value of one of PAPI's formulas, such as "N0|N1|4|*|+|"; NaN if it has any other word.
inline double value_of_formula(std::string_view postfix, const std::vector<double>& counts) {
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  std::vector<double> stack;
  while (!postfix.empty()) {
    const std::string_view word = trimmed(take_until(postfix, "|"));
    if (word.empty()) continue;
    const bool is_count = word.front() == 'N';
    if (const auto number = whole_number(word.substr(is_count ? 1 : 0), 10)) {
      if (is_count && *number >= counts.size()) return unknown;
      stack.push_back(is_count ? counts[*number] : static_cast<double>(*number));
      continue;
    }
    if (stack.size() < 2) return unknown;
    const double right = stack.back();
    stack.pop_back();
    double& left = stack.back();
    left = word == "+"                 ? left + right
           : word == "-"               ? left - right
           : word == "*"               ? left * right
           : word == "/" && right != 0 ? left / right
                                       : unknown;
  }
  return stack.size() == 1 ? stack.back() : unknown;
}

// A term's weight is the formula's value when that term alone is 1. Returns whether the formula is
// such a sum, by trying it on other counts.
inline bool take_weights(std::string_view postfix, std::vector<Term>& terms) {
  std::vector<double> others(terms.size());
  double expected = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    std::vector<double> alone(terms.size());
    alone[i] = 1;
    terms[i].weight = value_of_formula(postfix, alone);
    others[i] = static_cast<double>(1009 + 97 * i);
    expected += terms[i].weight * others[i];
  }
  const double error = value_of_formula(postfix, others) - expected;
  return error * error < 1e-12;
}

// `derived` and `postfix` are as PAPI describes an event. False for a rate, a ratio or the like.
inline bool weigh(std::string_view derived, std::string_view postfix, std::vector<Term>& terms) {
  if (derived == "DERIVED_POSTFIX") return take_weights(postfix, terms);
  if (derived == "NOT_DERIVED" || derived == "DERIVED_CMPD") {
    terms.resize(1);
    return true;
  }
  for (std::size_t i = 1; derived == "DERIVED_SUB" && i < terms.size(); ++i) terms[i].weight = -1;
  return derived == "DERIVED_SUB" || derived == "DERIVED_ADD";
}

// What PAPI counts for an event. There are no terms if it has no definition.
struct Definition {
  std::vector<Term> terms;  // Not yet weighed.
  std::string derived = "NOT_DERIVED";
  std::string postfix{};
};

inline Definition definition_in_papi(const Call& call, const EventRecord& record) {
  PAPI_event_info_t info{};
  if (papi_lacks_cpu() || PAPI_get_event_info(code_of(call, record), &info) != PAPI_OK) return {};
  Definition definition{{}, info.derived, info.postfix};
  for (const std::string& native : term_names(info)) definition.terms.push_back({native});
  return definition;
}

inline Definition definition_of(const Call& call, const EventRecord& record) {
  // In lower case, a stand-in has a counter apart from the same event under its own name.
  const std::string native =
      record.is_native() ? record.name : lower_case(stand_in_here(call, record.name));
  if (native.empty()) return definition_in_papi(call, record);
  Definition alone;
  alone.terms.push_back({native});
  return alone;
}

// `why` is what the event lacks.
[[noreturn]] inline void fail_not_direct(const Site& site, std::string_view event,
                                         std::string_view why) {
  site.fail(PapiErrc::not_supported,
            {event, " cannot be counted here. PAPI would refuse this set or count it wrongly, and ",
             "papiary cannot open the event without PAPI, because ", why});
}

inline std::vector<Term> terms_of(const Call& call, const EventRecord& record) {
  auto [terms, derived, postfix] = definition_of(call, record);
  if (!terms.empty() && !weigh(derived, postfix, terms)) {
    fail_not_direct(call, record.name, "it is no sum of native events. Count those themselves");
  }
  return terms;
}

}  // namespace papiary::detail
