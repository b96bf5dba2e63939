#pragma once

#include "papiary/profile/folded.hpp"

#include <cmath>
#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/output.hpp"
#include "papiary/profile/detail/output/short_names.hpp"

namespace papiary {
namespace detail::folded {

// The format has no quoting of its own, so this borrows a URL's.
inline std::string frame(std::string_view name) {
  std::string encoded;
  for (const char c : name) {
    encoded += c == ';' || c == '%' || is_control(c) ? '%' + hex_byte(c) : std::string{c};
  }
  return encoded;
}

// flamegraph.pl would read the "2" of "level 2 100" as a count. A ';' after the name prevents that,
// and flamegraph.pl drops the empty frame that follows.
inline bool ends_in_number(std::string_view path) noexcept {
  const std::size_t last = path.find_last_not_of("0123456789.");
  return last != path.npos && last + 1 < path.size() && path[last] == ' ';
}

// `name_of(region)` gives each frame's name. Seconds are written as nanoseconds.
template <class NameOf>
void write_tree(Output out, const RegionTree& tree, std::size_t metric, bool in_seconds,
                NameOf name_of) {
  PathWalk walk{";"};
  for (std::size_t row = 0; row < tree.rows.size(); ++row) {
    const std::string& path = walk.step(tree.rows[row], frame(name_of(tree.rows[row])));
    const double own = remainder_of(tree, row, metric);
    const double value = in_seconds ? std::round(own * 1e9) : own;
    if (value > 0 && std::isfinite(value)) {
      out.write({path, ends_in_number(path) ? "; " : " ",
                 fixed(value, value == std::trunc(value) ? 0 : 9), "\n"});
    }
  }
  out.finish();
}

}  // namespace detail::folded

PAPIARY_DETAIL_INLINE void detail::write_folded_stacks(std::ostream& stream, const Samples& samples,
                                                       std::source_location where) {
  const ShortNames names{samples};
  folded::write_tree({stream, "write_folded", where}, samples.stacks, sampled_metric,
                     are_of_time(samples), [&](const RegionResult& row) { return names.of(row); });
}

PAPIARY_DETAIL_INLINE void write_folded(std::ostream& stream, const Report& report, Name metric,
                                        std::source_location where) {
  const detail::Site site{"write_folded", where};
  const auto column = detail::metric_position(site, report.metrics(), metric.text());
  if (!column) site.fail(PapiErrc::no_event, {"the report has no metric \"", metric.text(), "\""});
  const Metric& chosen = report.metrics()[*column];
  if (chosen.instant) {
    site.fail(PapiErrc::invalid_argument, {chosen.name, " is an average, which does not stack"});
  }

  detail::folded::write_tree({stream, "write_folded", where}, detail::regions_of(report), *column,
                             *column == detail::time_metric,
                             [](const RegionResult& region) { return region.name; });
}

}  // namespace papiary
