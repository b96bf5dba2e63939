#pragma once

// Counts many calls of some work with one running set, and as many calls of nothing.

#include <algorithm>
#include <compare>
#include <cstddef>
#include <source_location>
#include <utility>
#include <vector>

#include "papiary/papi/detail/repeats/counted_call.hpp"
#include "papiary/papi/event_set.hpp"
#include "papiary/papi/repeated_counts.hpp"

namespace papiary::detail {

class Pass final : private Readings {
 public:
  Pass(EventSet running, std::source_location where)
      : set_{std::move(running)}, where_{where}, before_(set_.size()), after_(set_.size()) {
    for (const Event& event : set_.events()) only_sums_ = only_sums_ && is_sum(event);
  }

  // For each event of the set. The two kinds of call alternate, so that a drift meets both.
  std::vector<CallCounts> run(CountedCall counted, int repeats) {
    Samples empty(set_.size());
    Samples full(set_.size());
    for (int call = 0; call < warm_ups + repeats; ++call) {
      counted.nothing(*this);
      record(empty);
      counted.work(*this);
      record(full);
    }
    std::vector<CallCounts> counts;
    for (std::size_t i = 0; i < set_.size(); ++i) {
      const CallCounts cost = is_sum(set_.events()[i]) ? spread(empty[i]) : CallCounts{};
      counts.push_back(net(spread(full[i]), cost));
    }
    return counts;
  }

 private:
  using Samples = std::vector<std::vector<double>>;  // By event, then by call.
  static constexpr int warm_ups = 1;

  static bool is_sum(const Event& event) noexcept { return record_of(event).kind == Kind::sum; }

  // Only sums can be subtracted. The other kinds need a new zero, which may restart the counters.
  void before() override { only_sums_ ? set_.read(before_, where_) : set_.reset(where_); }

  void after() override { set_.read(after_, where_); }

  void record(Samples& samples) const {
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const DataType type = set_.events()[i].data_type();
      samples[i].push_back(to_double(raw_sum(after_[i], -1, before_[i], type), type));
    }
  }

  static CallCounts spread(std::vector<double>& calls) {
    calls.erase(calls.begin(), calls.begin() + warm_ups);
    std::ranges::sort(calls,
                      [](double a, double b) { return std::is_lt(std::strong_order(a, b)); });
    const double median = (calls[(calls.size() - 1) / 2] + calls[calls.size() / 2]) / 2;
    return {calls.front(), median, calls.back()};
  }

  // Subtracts the minimum overhead from the minimum, and the median overhead from the rest. Noise
  // in the overhead must not make a count negative.
  static CallCounts net(const CallCounts& gross, const CallCounts& cost) noexcept {
    const auto less = [](double count, double overhead) {
      return overhead > 0 ? std::max(0.0, count - overhead) : count;
    };
    const double median = less(gross.median, cost.median);
    return {std::min(less(gross.min, cost.min), median), median, less(gross.max, cost.median),
            cost.median};
  }

  EventSet set_;
  std::source_location where_;
  std::vector<long long> before_;
  std::vector<long long> after_;
  bool only_sums_ = true;
};

}  // namespace papiary::detail
