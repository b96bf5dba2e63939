#pragma once

// What to sample on, and how often.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <papiary/detail/switch.hpp>
#include <papiary/papi/detail/sets/direct_opener.hpp>
#include <papiary/profile/report_contents.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace command::sampling {

using namespace papiary::detail;

class SampledEvent {
 public:
  static SampledEvent cpu_time() {
    return {kernel_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK), {"time", "s"}};
  }

  // Reads PAPIARY_SAMPLE. Empty if that switches sampling off. Throws for an event that will not
  // do.
  static std::optional<SampledEvent> from_environment() {
    const Switch wanted = switch_in_environment("PAPIARY_SAMPLE", true);
    const std::string_view typed = environment_value("PAPIARY_SAMPLE");
    if (!wanted.on || same_ignoring_case(typed, "none")) return std::nullopt;
    if (wanted.problem.empty() || same_ignoring_case(typed, "time")) return cpu_time();
    const Call call{"--sample", {}};
    const std::vector<ListEntry> names = split_list(typed, joined_by_blanks);
    if (names.size() > 1)
      call.fail(papiary::PapiErrc::invalid_argument, {"--sample takes one event, and not ", typed});
    return of(call, look_up(call, tidied(names.at(0).text)));
  }

  [[nodiscard]] bool is_time() const noexcept { return metric.units == "s"; }

  // The period grows with all that has been counted, so that a short run has enough samples and a
  // long one costs little, whatever the event's rate. CPU time has 250 samples a second at first,
  // and 100 after ten seconds.
  [[nodiscard]] double period_after(double count) const noexcept {
    if (is_time()) return std::clamp(std::sqrt(10'000 * count), 4e6, 10e6);
    const double unit = attributes.type == PERF_TYPE_SOFTWARE ? 1 : 2500;
    return std::max(16 * unit, std::sqrt(unit * count));
  }

  perf_event_attr attributes;
  papiary::Metric metric;

 private:
  static SampledEvent of(const Call& call, const EventRecord& event) {
    using enum papiary::PapiErrc;
    if (event.component != cpu_component)
      call.fail(not_supported,
                {event.name, " is no event of the CPU, so it has no place in the code"});
    if (is_kernel_clock(event.name)) return cpu_time();
    require_countable_domain(call, event, papiary::Domain::user);
    const std::vector<Term> terms = terms_of(call, event);
    if (terms.empty() && lacks_pmu()) fail_no_pmu(call, event.name);
    if (terms.empty()) call.fail(no_event, {event.name, " is not defined for this CPU"});
    if (terms.size() > 1 || terms.front().weight != 1) {
      call.fail(not_supported,
                {event.name, " is computed from other events. Sample one of those, as ",
                 terms.front().native});
    }
    return {attributes_of(call, event.name, terms.front().native, papiary::Domain::user),
            {.name = event.name, .domain = domain_of(event, papiary::Domain::user)}};
  }
};

}  // namespace command::sampling
