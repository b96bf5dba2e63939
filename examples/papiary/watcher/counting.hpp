#pragma once

// The events of the program and of all that it starts, counted from outside.

#include <atomic>
#include <optional>
#include <papiary/profile/detail/events/environment_plan.hpp>
#include <papiary/profile/detail/running/messages.hpp>
#include <utility>
#include <vector>

#include "link/borrowed_counters.hpp"

namespace command {

class Counting {
 public:
  // A value for each slot of the plan.
  using Reading = std::vector<long long>;

  // Reads PAPI_EVENTS and the other variables. The program has not been released yet.
  explicit Counting(pid_t program) : plan_{plan_for(program)}, meter_{plan_, memory_} {
    meter_.start(share_cpu_events(), Meter::OnRefusal::carries_on);
  }

  [[nodiscard]] const Plan& plan() const noexcept { return plan_; }
  [[nodiscard]] const std::optional<CpuEvents>& cpu_events() const noexcept { return cpu_events_; }

  [[nodiscard]] std::vector<papiary::Problem> problems() const {
    std::vector<papiary::Problem> all = start_problems_;
    for (const std::string& lack : meter_.problems(Lock{}))
      all.push_back(own_problem(papiary::ProblemKind::events, lack));
    return all;
  }

  // The groups of which all readings so far are whole.
  [[nodiscard]] Groups whole_groups() const noexcept {
    return meter_.counting() & ~meter_.incomplete() & ~lost_;
  }

  Reading read() {
    Reading reading(plan_.slots.size());
    lost_ |= meter_.read(reading.data(), ~Groups{});
    reading[time_metric] = now();
    return reading;
  }

  // What was counted between two readings, as one visit. `less` is what measuring has cost in
  // between, for each slot.
  [[nodiscard]] Tally between(const Reading& from, const Reading& to, const Reading& less) const {
    Tally visit{1, 0, whole_groups(), {}};
    for (std::size_t i = 0; i < from.size(); ++i) {
      const Slot& slot = plan_.slots[i];
      visit.values.push_back(value_of(added(0, slot, from[i] + less[i], to[i]), slot));
    }
    visit.longest = visit.values[time_metric];
    return visit;
  }

  // The kernel takes the events away from a program that gains rights, and they would read 0.
  void give_up_cpu_events(std::string_view why) {
    if (!cpu_events_) return;
    lost_ |= cpu_events_->bit;
    cpu_events_.reset();
    note_start_problem("the CPU's events", why);
  }

 private:
  static Plan plan_for(pid_t program) {
    papiary::ProfilerOptions options{.skip_unavailable = true};
    Plan plan;
    warn_on_exception("only time is measured", [&] {
      plan = plan_from_environment(options, {program, !is_first_on_node_in_environment()}, {});
    });
    plan.counts_all_threads = plan.only_times_mpi_calls = true;
    plan.subtracts = options.subtract_overhead;
    plan.facts.merge(facts_of_this_run());
    return plan;
  }

  // Starts the CPU's events, and has the watcher read them as a recorder does. Returns the groups
  // to read.
  Groups share_cpu_events() {
    const auto is_of_cpu = [&](const Group& group) {
      return plan_.metrics[group.first_slot].scope != papiary::EventScope::node;
    };
    const auto group = std::ranges::find_if(plan_.groups, is_of_cpu);
    if (group == plan_.groups.end()) return ~Groups{};
    opener_ = group->model->twin();
    try {
      opener_->start();
    } catch (const papiary::PapiError& error) {
      note_start_problem(group->names, reason_of(error));
      return ~group->bit;
    }
    cpu_events_ = {group->bit, group->first_slot, group->size, group->multiplexed,
                   static_cast<const SetCounters&>(*opener_).direct()->layout()};
    group->model = std::make_unique<BorrowedCounters>(*cpu_events_, status_);
    return ~Groups{};
  }

  void note_start_problem(std::string_view events, std::string_view why) {
    start_problems_.push_back(own_problem(papiary::ProblemKind::events, cannot_count(events, why)));
  }

  Plan plan_;
  LogMemory memory_;
  std::unique_ptr<GroupCounters> opener_;  // Owns the descriptors of `cpu_events_`.
  std::optional<CpuEvents> cpu_events_;
  std::atomic<int> status_{PAPI_OK};
  Meter meter_;
  Groups lost_ = 0;
  std::vector<papiary::Problem> start_problems_;
};

}  // namespace command
