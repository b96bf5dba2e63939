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

// Each region's sum, less those of the regions directly inside it.
inline std::vector<double> own_values(const Report& report, std::size_t metric) {
  std::vector<double> own;
  own.reserve(report.regions().size());
  std::vector<std::size_t> ancestors;
  for (const RegionResult& region : report.regions()) {
    const double sum = region.statistics[metric].value_or(Statistic{}).sum;
    ancestors.resize(region.depth);
    if (!ancestors.empty() && metric != calls_metric) own[ancestors.back()] -= sum;
    ancestors.push_back(own.size());
    own.push_back(sum);
  }
  return own;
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
  const std::vector<double> own = detail::folded::own_values(report, *column);
  detail::Output out{stream, "write_folded", where};
  detail::PathWalk walk{";"};
  for (std::size_t i = 0; i < own.size(); ++i) {
    const RegionResult& region = report.regions()[i];
    const std::string& path = walk.step(region, detail::folded::frame(region.name));
    const double value = chosen.name == "time" ? std::round(own[i] * 1e9) : own[i];
    if (value > 0 && std::isfinite(value)) {
      out.write({path, " ", detail::fixed(value, value == std::trunc(value) ? 0 : 9), "\n"});
    }
  }
  out.finish();
}

}  // namespace papiary
