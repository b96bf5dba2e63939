#pragma once

// From a profiler's event names to its plan, by opening the events on the calling thread.

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/papi/detail/names/domains.hpp"
#include "papiary/papi/discovery.hpp"
#include "papiary/papi/set_options.hpp"
#include "papiary/profile/detail/events/event_groups.hpp"
#include "papiary/profile/detail/events/set_counters.hpp"
#include "papiary/profile/detail/recording/facts.hpp"
#include "papiary/profile/detail/recording/meter.hpp"
#include "papiary/profile/profiler_options.hpp"

namespace papiary::detail {

// As in PAPI's high-level interface, a name may end in =instant or =delta.
inline std::pair<std::string_view, std::optional<bool>> split_instant(std::string_view name) {
  const std::size_t sign = name.rfind('=');
  const std::string_view kind = sign == name.npos ? "" : trimmed(name.substr(sign + 1));
  const bool instant = same_ignoring_case(kind, "instant");
  if (!instant && !same_ignoring_case(kind, "delta")) return {name, std::nullopt};
  return {name.substr(0, sign), instant};
}

// Other tools join their events with colons, which here start a qualifier.
inline void require_no_colon_list(const Call& call, std::string_view typed) {
  std::string list{typed};
  for (std::size_t at = 1; at + 1 < list.size(); ++at) {
    if (typed[at] == ':' && typed[at - 1] != ':' && typed[at + 1] != ':') list[at] = ',';
  }
  std::string_view rest = list;
  for (take_until(rest, ","); !rest.empty();) {
    if (!is_event(call, take_until(rest, ","))) continue;
    call.fail(
        PapiErrc::no_event,
        {"\"", typed,
         "\" looks like several events. The separator is a comma, and a colon starts a qualifier"});
  }
}

// Whose work a profiler's events count.
struct CountingScope {
  // Another process, with all threads and processes that it starts. The CPU's events then bypass
  // PAPI.
  std::optional<pid_t> watched{};
  bool leaves_node_events = false;  // Another rank counts them for the node.
};

class EventChoice {
 public:
  EventChoice(const ProfilerOptions& options, std::source_location where, CountingScope scope = {})
      : options_{options}, scope_{scope}, site_{"Profiler", where} {}

  // Groups come last, and take the counters that are left.
  Plan of(std::span<const std::string> names) && {
    std::vector<std::string> groups;
    for (const std::string& name : names) {
      if (is_event_group(site_, name)) {
        groups.push_back(name);
        continue;
      }
      try {
        add(name);
      } catch (const PapiError& error) {
        if (!options_.skip_unavailable) throw;
        add_problem(cannot_count(trimmed(name).substr(0, max_name_size), reason_of(error)));
      }
    }
    for (const std::string& group : groups) {
      const auto add_events = [&](const std::vector<std::string>& events) { add_all(events); };
      for (std::string& lack : choose_group(site_, group, add_events)) add_problem(std::move(lack));
    }
    return finish();
  }

  // Instructions and cycles, or else software events, or else time alone.
  Plan of_best_events() && {
    options_.multiplex = Multiplex::off;  // Two events always fit.
    plan_.only_times_mpi_calls = true;
    std::string chosen;
    std::string failure;
    const auto add_each = [&](std::initializer_list<const char*> names) {
      for (const char* const name : names) {
        try {
          add(name);
          add_to_list(chosen, ", ", name);
        } catch (const PapiError& error) {
          failure = cannot_count(name, reason_of(error));
        }
      }
    };
    add_each({"PAPI_TOT_INS", "PAPI_TOT_CYC"});
    if (chosen.empty()) {
      plan_.facts[fact::unavailable] = "instructions and cycles";
      add_each({"perf::TASK-CLOCK", "perf::PAGE-FAULTS"});
    }
    plan_.notes.push_back(
        chosen.empty() ? "PAPI_EVENTS is not set, and only time is measured; " + failure
                       : "PAPI_EVENTS is not set; the best events that open here are " + chosen);
    return finish();
  }

 private:
  struct Draft {
    int component;
    std::unique_ptr<UserSet> set;
    std::vector<bool> instant;
  };

  void add(std::string_view typed) {
    const Call call{site_};
    const auto [name, stated] = split_instant(typed);
    // This comes twice, since a watched program's own events cannot even be looked up here.
    std::string_view rest = trimmed(name);
    if (scope_.watched) require_seen_from_outside(call, name, lower_case(take_prefix(rest, ":::")));
    const Event event = event_named(call, name);
    if (scope_.watched)
      require_seen_from_outside(call, event.name(), component_at(record_of(event).component).name);
    require_many_reads(call, event);
    if (record_of(event).kind == Kind::whole_run && !stated) {
      call.fail(PapiErrc::not_supported,
                {event.name(),
                 " describes a whole run, and a profiler needs a count that it can read "
                 "again and again. Measure it with an EventSet"});
    }
    if (event.scope() == EventScope::node && scope_.leaves_node_events) {
      plan_.caveats.insert(Caveat::one_reader_per_node);
      return;
    }
    const bool instant = stated.value_or(event.instant());
    Draft& draft = draft_for(call, event);
    const std::vector<Event>& events = draft.set->events();
    if (const auto twin = std::ranges::find(events, event); twin != events.end()) {
      if (draft.instant[static_cast<std::size_t>(twin - events.begin())] == instant) return;
      call.fail(PapiErrc::conflict, {event.name(), " is given both as =instant and as =delta"});
    }
    if (draft.component == cpu_component)
      require_countable_domain(call, record_of(event), draft.set->get(call, opt::domain));
    open(call, draft, event);
    draft.instant.push_back(instant);
  }

  // Adds all the events or none.
  void add_all(const std::vector<std::string>& names) {
    std::vector<std::size_t> sizes(drafts_.size() + names.size());
    for (std::size_t i = 0; i < drafts_.size(); ++i) sizes[i] = drafts_[i].instant.size();
    try {
      for (const std::string& name : names) add(name);
    } catch (const PapiError&) {
      for (std::size_t i = 0; i < drafts_.size(); ++i) shorten(drafts_[i], sizes[i]);
      throw;
    }
  }

  void shorten(Draft& draft, std::size_t size) const {
    if (draft.instant.size() == size) return;
    const Call call{site_};
    Recipe recipe = draft.set->draft(call);
    while (recipe.events.size() > size) recipe.events.pop_back();
    draft.set->change(call, std::move(recipe));
    draft.instant.resize(size);
  }

  static Event event_named(const Call& call, std::string_view name) {
    try {
      return event_of(look_up(call, name));
    } catch (const PapiError&) {
      if (name.size() <= max_name_size) require_no_colon_list(call, name);
      throw;
    }
  }

  static void require_seen_from_outside(const Site& site, std::string_view event,
                                        std::string_view component) {
    if (component == "perf_event" || traits_of(component).scope == EventScope::node) return;
    site.fail(PapiErrc::not_supported,
              {trimmed(event),
               " can be read only inside the program, and `papiary run` watches from outside. Call "
               "profile_program or profile_job in the program, and run it without the command"});
  }

  // Counts that take turns are estimates, so events take turns only once the counters are full.
  void open(const Call& call, Draft& draft, Event event) const {
    try {
      draft.set->add(call, event);
    } catch (const PapiError& error) {
      if (error.code() != PapiErrc::too_many_events || draft.component != cpu_component ||
          draft.set->get(call, opt::multiplex) != Multiplex::off) {
        throw;
      }
      if (options_.multiplex == Multiplex::off) {
        call.fail(PapiErrc::too_many_events,
                  {"too many events: no counter is left for ", event.name(),
                   ". Multiplexing would help: set PAPI_MULTIPLEX=1 in a job script, or "
                   "ProfilerOptions::multiplex to Multiplex::kernel"});
      }
      draft.set->set(call, opt::multiplex, options_.multiplex);
      draft.set->add(call, event);
    }
  }

  Draft& draft_for(const Call& call, Event event) {
    const int component = record_of(event).component;
    const auto known = std::ranges::find(drafts_, component, &Draft::component);
    if (known != drafts_.end()) return *known;
    auto set = std::make_unique<UserSet>("Profiler", site_.where());
    set->bind(call, component, event.name());
    if (component == cpu_component && options_.domain)
      set->set(call, opt::domain, *options_.domain);
    if (component == cpu_component && scope_.watched) {
      set->set(call, [](const Site& /*site*/, Recipe& recipe) {
        recipe.inherit = recipe.bypasses_papi = true;
      });
    }
    return drafts_.emplace_back(Draft{component, std::move(set), {}});
  }

  Plan finish() {
    for (const Draft& draft : drafts_) {
      const std::vector<Event>& events = draft.set->events();
      if (draft.component == cpu_component) remark_on_cpu(!events.empty());
      if (events.empty()) continue;
      // The events were tried on this thread, since only a task that runs shows whether they fit.
      Recipe recipe = draft.set->recipe();
      if (recipe.inherit && scope_.watched) recipe.attach = *scope_.watched;
      const Group& group = plan_.groups.emplace_back(
          Group{std::make_unique<SetCounters>(std::make_unique<UserSet>(recipe), site_),
                listed(events), events.size(), clock_group << (plan_.groups.size() + 1),
                plan_.slots.size(), draft.set->get(site_, opt::multiplex) != Multiplex::off});
      const auto scope_of = [&](const Event& event) {
        return draft.set->recipe().inherit ? EventScope::process : event.scope();
      };
      if (scope_of(events.front()) == EventScope::thread) plan_.per_thread |= group.bit;
      for (std::size_t i = 0; i < events.size(); ++i) {
        plan_.slots.push_back({group.bit, events[i].data_type(), draft.instant[i]});
        plan_.metrics.push_back({.name = events[i].name(),
                                 .units = describe({events[i], site_.where()}).units,
                                 .scope = scope_of(events[i]),
                                 .instant = draft.instant[i],
                                 .multiplexed = group.multiplexed});
        if (draft.component == cpu_component) describe_last_metric(events[i], draft.set->recipe());
      }
    }
    drafts_.clear();
    if (plan_.caveats.contains(Caveat::one_reader_per_node)) {
      plan_.notes.emplace_back(
          "One rank of each node counts the node's events, during its own visits. A rate of them "
          "is missing where that rank may have spent less time than another");
    }
    // PAPI 6 tells its version only once it runs.
    if (const int loaded = PAPI_get_opt(PAPI_LIB_VERSION, nullptr); loaded > 0)
      plan_.facts["papi"] = papi_version_text(loaded);
    return std::move(plan_);
  }

  void add_problem(std::string message) {
    plan_.problems.push_back(own_problem(ProblemKind::events, std::move(message)));
  }

  void remark_on_cpu(bool counts) {
    if (counts && papi_lacks_cpu()) plan_.notes.push_back(direct_counting_remark());
    if (std::string remark = forced_pmu_remark(""); !remark.empty()) {
      add_problem(std::move(remark));
    }
  }

  // For an event of the CPU.
  void describe_last_metric(Event event, const Recipe& recipe) {
    plan_.metrics.back().domain = domain_of(record_of(event), recipe.domain);
    if (!is_software_event(event.name()) && is_hybrid_cpu()) {
      plan_.groups.back().may_miss_work = true;
    }
  }

  ProfilerOptions options_;
  CountingScope scope_;
  Site site_;
  Plan plan_;
  std::vector<Draft> drafts_;
};

}  // namespace papiary::detail
