#pragma once

#include "papiary/profile/folded.hpp"

#include <cmath>
#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/output.hpp"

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

}  // namespace detail::folded

PAPIARY_DETAIL_INLINE void write_folded(std::ostream& stream, const Report& report, Name metric,
                                        std::source_location where) {
  const detail::Site site{"write_folded", where};
  const auto column = detail::metric_position(site, report.metrics(), metric.text());
  if (!column) site.fail(PapiErrc::no_event, {"the report has no metric \"", metric.text(), "\""});
  const Metric& chosen = report.metrics()[*column];
  if (chosen.instant) {
    site.fail(PapiErrc::invalid_argument, {chosen.name, " is an average, which does not stack"});
  }

  detail::Output out{stream, "write_folded", where};
  detail::PathWalk walk{";"};
  for (std::size_t i = 0; i < report.regions().size(); ++i) {
    const RegionResult& region = report.regions()[i];
    const std::string& path = walk.step(region, detail::folded::frame(region.name));
    const double own = detail::remainder_of(detail::regions_of(report), i, *column);
    const double value = *column == detail::time_metric ? std::round(own * 1e9) : own;
    if (value > 0 && std::isfinite(value)) {
      out.write({path, detail::folded::ends_in_number(path) ? "; " : " ",
                 detail::fixed(value, value == std::trunc(value) ? 0 : 9), "\n"});
    }
  }
  out.finish();
}

}  // namespace papiary
