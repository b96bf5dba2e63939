#pragma once

// What the summary of `doctor` and its details share.

#include <iostream>
#include <papiary/profile.hpp>
#include <papiary/profile/detail/output/sheet.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace command {

inline constexpr const char* event_groups[] = {"cpu",   "cache",  "branch",
                                               "flops", "memory", "energy"};

struct GroupTrial {
  std::string gives;               // Its metrics that can be counted here, with commas.
  std::vector<std::string> lacks;  // Why the others cannot.
};

// The group is tried alone. Several together may need multiplexing.
inline GroupTrial try_group(const char* group) try {
  const papiary::Report counted = papiary::Profiler{{group}, {.skip_unavailable = true}}.report();
  const papiary::Report derived = papiary::derive(counted);
  GroupTrial trial;
  for (std::size_t i = counted.metrics().size(); i < derived.metrics().size(); ++i)
    papiary::detail::add_to_list(trial.gives, ", ", derived.metrics()[i].name);
  for (const papiary::Problem& problem : counted.problems()) trial.lacks.push_back(problem.message);
  return trial;
} catch (const papiary::PapiError& error) {
  return {{}, {std::string{error.message()}}};
}

inline void print_wrapped(const std::string& label, std::string_view text) {
  papiary::detail::Output out{std::cout, "doctor", {}};
  write_paragraph(out, label, text);
  out.finish();
}

void print_details();

}  // namespace command
