#pragma once

// Writes a report to a file, in the format of the file's ending.

#include <optional>
#include <ostream>
#include <string_view>

#include "papiary/detail/switch.hpp"
#include "papiary/profile/csv.hpp"
#include "papiary/profile/detail/running/output_file.hpp"
#include "papiary/profile/folded.hpp"
#include "papiary/profile/html.hpp"
#include "papiary/profile/json.hpp"
#include "papiary/profile/table.hpp"

namespace papiary::detail {

using Writer = void (*)(std::ostream&, const Report&);

inline constexpr std::string_view report_endings = ".txt, .json, .csv, .folded or .html";

inline constexpr const char* details_variable = "PAPIARY_DETAILS";

inline TableOptions table_options_in_environment() {
  return {.details = switch_in_environment(details_variable).on};
}

// A flame graph has one tree. A program that marks no regions has its sampled stacks there.
inline void write_regions_or_stacks(std::ostream& out, const Report& report) {
  const std::optional<Samples>& samples = data_of(report).samples;
  if (!samples || samples->stacks.rows.empty() || has_marks(regions_of(report)))
    return write_folded(out, report);
  write_folded_stacks(out, *samples);
}

// By the ending of a file's name; null for an unknown ending.
inline Writer writer_for(std::string_view file) {
  const auto ends_in = [&](std::string_view end) {
    return file.size() >= end.size() &&
           same_ignoring_case(file.substr(file.size() - end.size()), end);
  };
  if (ends_in(".txt"))
    return [](std::ostream& out, const Report& report) {
      write_table(out, report, table_options_in_environment());
    };
  if (ends_in(".json"))
    return [](std::ostream& out, const Report& report) { write_json(out, report); };
  if (ends_in(".csv"))
    return [](std::ostream& out, const Report& report) { write_csv(out, report); };
  if (ends_in(".folded")) return write_regions_or_stacks;
  if (ends_in(".html"))
    return [](std::ostream& out, const Report& report) { write_html(out, report); };
  return nullptr;
}

// Tells the user of a failure, unless its message is empty. Returns whether all went well.
inline bool went_well(std::string_view failure) {
  if (!failure.empty()) tell_user({failure});
  return failure.empty();
}

// `replaced` is the file just before this run wrote it, and `last_seen` as this run saw it earlier.
inline void say_if_replaced(const OutputFile& replaced, const OutputFile& last_seen) {
  if (!replaced.exists() || replaced.is_still(last_seen)) return;
  tell_user({printable(replaced.path()),
             " was written by another program during this run, and is now replaced. With %j "
             "or %p in PAPIARY_REPORT each run has a file of its own"});
}

}  // namespace papiary::detail
