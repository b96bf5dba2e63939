#pragma once

// Splits the events of `measure_repeatedly` into passes, and gathers what those count.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <system_error>
#include <vector>

#include "papiary/papi/detail/names/position.hpp"
#include "papiary/papi/detail/repeats/pass.hpp"
#include "papiary/papi/fit_events.hpp"

namespace papiary::detail {

class Repetition {
 public:
  Repetition(const Site& site, int repeats) : site_{site}, repeats_{repeats} {
    constexpr int most = 1'000'000;  // Every sample is kept, for the median.
    if (repeats < 1 || repeats > most) {
      site.fail(PapiErrc::invalid_argument, {"repeats is ", repeats, ", and not from 1 to ", most});
    }
  }

  void add(std::string_view name) {
    const Name here{name, site_.where()};
    if (const Availability found = probe(here); !found) fail(found.code(), found.reason());
    const Event event{here};
    if (std::ranges::count(result_.events_, event) == 0) result_.events_.push_back(event);
  }

  RepeatedCounts run(CountedCall counted) {
    const std::vector<Event>& events = result_.events_;
    if (events.empty()) site_.fail(PapiErrc::invalid_argument, {"no event is named"});
    result_.counts_.resize(events.size());
    const EventFit fit = fit_events(events, site_.where());
    for (const UnavailableEvent& lost : fit.unavailable) {
      fail(lost.availability.code(), lost.availability.reason());
    }
    for (std::span<const Event> left : fit.sets) {
      while (!left.empty()) {
        Pass pass{start_first_of(left), site_.where()};
        for (const CallCounts& counts : pass.run(counted, repeats_)) {
          result_.counts_[position_of(site_, events, left.front().name())] = counts;
          left = left.subspan(1);
        }
      }
    }
    return result_;
  }

 private:
  // Events that fit the counters may still not fit beside those that are running on this thread.
  [[nodiscard]] EventSet start_first_of(std::span<const Event> events) const {
    for (;; events = events.first(events.size() - 1)) {
      try {
        EventSet set{events, site_.where()};
        set.start(site_.where());
        return set;
      } catch (const PapiError& error) {
        if (error.code() == PapiErrc::too_many_events && events.size() > 1) continue;
        fail(error.code(), reason_of(error));
      }
    }
  }

  [[noreturn]] void fail(std::error_code cause, std::string_view reason) const {
    site_.fail(static_cast<PapiErrc>(cause.value()), {reason});
  }

  Site site_;
  int repeats_;
  RepeatedCounts result_;
};

}  // namespace papiary::detail
