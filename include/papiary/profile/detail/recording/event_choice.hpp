#pragma once

// Opens a profiler's events on the thread that makes it, and so settles what it measures.

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/papi/discovery.hpp"
#include "papiary/profile/detail/recording/profiler_state.hpp"
#include "papiary/profile/profiler_options.hpp"

namespace papiary::detail {

class EventChoice {
 public:
  EventChoice(ProfilerState& profiler, const ProfilerOptions& options)
      : profiler_{profiler}, options_{options}, site_{"Profiler", profiler.made_at} {}

  // Opens and starts the events. For each that fails it throws or, if `carry_on`, gives the reason.
  std::vector<std::string> open(std::span<const std::string> names, bool carry_on) {
    std::vector<std::string> failures;
    const auto attempt = [&](std::string_view what, auto step) {
      try {
        step();
      } catch (const PapiError& error) {
        if (!carry_on) throw;
        failures.push_back(cannot_count(what.substr(0, max_name_size), error));
      }
    };
    for (const std::string& name : names) attempt(trimmed(name), [&] { add(name); });
    for (Draft& draft : std::exchange(drafts_, {})) {
      if (draft.set.size() > 0) attempt(joined_names(draft.set.events()), [&] { start(draft); });
    }
    return failures;
  }

  // The first of these lists of which anything opens; at worst, time alone.
  void open_defaults() {
    const std::vector<std::string> ranking[] = {{"PAPI_TOT_INS", "PAPI_TOT_CYC"},
                                                {"perf::TASK-CLOCK", "perf::PAGE-FAULTS"}};
    std::vector<std::string> failures;
    for (const std::vector<std::string>& names : ranking) {
      failures = open(names, true);
      if (!profiler_.per_thread.empty()) {
        profiler_.notes.push_back(
            concat({"PAPI_EVENTS is not set; the best events that open here are ",
                    joined_names(profiler_.per_thread.front().recipe.events)}));
        return;
      }
    }
    profiler_.notes.push_back(
        concat({"PAPI_EVENTS is not set, and only time is measured; ", failures.front()}));
  }

 private:
  struct Draft {
    int component;
    EventSet set;
    std::vector<bool> instant;
  };

  // As in PAPI's high-level interface, a name may end in =instant or =delta.
  static std::pair<std::string_view, std::optional<bool>> split_kind(std::string_view name) {
    const std::size_t sign = name.rfind('=');
    const std::string_view kind = sign == name.npos ? "" : trimmed(name.substr(sign + 1));
    const bool instant = same_ignoring_case(kind, "instant");
    if (!instant && !same_ignoring_case(kind, "delta")) return {name, std::nullopt};
    return {name.substr(0, sign), instant};
  }

  // An event's own qualifiers override the domain of its set.
  static Domain domain_of(const Event& event, Domain of_set) {
    Domain domain{};
    for (const auto& [key, level] :
         {std::pair{":u=", Domain::user}, std::pair{":k=", Domain::kernel},
          std::pair{":h=", Domain::supervisor}}) {
      const std::string_view value = qualifier_of(event.name(), key);
      if (value.empty() ? domain_includes(of_set, level) : value.find_first_of("1yYtT") == 0)
        domain |= level;
    }
    return domain;
  }

  void add(std::string_view typed) {
    const Call call{site_};
    const auto [name, kind] = split_kind(typed);
    const Event event = event_of(look_up(call, name));
    const bool instant = kind.value_or(event.instant());
    Draft& draft = draft_for(call, event);
    const auto events = draft.set.events();
    if (const auto twin = std::ranges::find(events, event); twin != events.end()) {
      if (draft.instant[static_cast<std::size_t>(twin - events.begin())] == instant) return;
      call.fail(PapiErrc::conflict, {event.name(), " is given both as =instant and as =delta"});
    }
    append(call, SetAccess::handle(draft.set), event);
    draft.instant.push_back(instant);
  }

  Draft& draft_for(const Call& call, Event event) {
    const int component = record_of(event).component;
    const auto known = std::ranges::find(drafts_, component, &Draft::component);
    if (known != drafts_.end()) return *known;
    Recipe recipe{site_.where()};
    recipe.owner = "Profiler";
    bind_component(call, recipe, component, event.name());
    if (component == cpu_component) {
      if (options_.domain) recipe.domain = usable_domain(call, component, *options_.domain);
      recipe.multiplex = options_.multiplex;
    }
    EventSet set;
    SetAccess::handle(set) = build(call, recipe);
    return drafts_.emplace_back(Draft{component, std::move(set), {}});
  }

  void start(Draft& draft) {
    EventGroup group{SetAccess::handle(draft.set)->recipe, {}};
    const Recipe& recipe = group.recipe;
    std::vector<Metric> metrics = profiler_.metrics;
    for (std::size_t i = 0; i < recipe.events.size(); ++i) {
      const Event& event = recipe.events[i];
      group.slots.push_back({metrics.size(), event.data_type(), draft.instant[i]});
      metrics.push_back({.name = event.name(),
                         .units = describe({event, site_.where()}).units,
                         .scope = event.scope(),
                         .instant = draft.instant[i],
                         .multiplexed = recipe.multiplex != Multiplex::off});
      if (recipe.component == cpu_component)
        metrics.back().domain = domain_of(event, recipe.domain);
    }
    SetAccess::start(site_, draft.set);
    profiler_.metrics = std::move(metrics);
    profiler_.logs.front()->adopt(std::move(draft.set), group.slots);
    // Any other event would read the same on every thread, so only this one counts it.
    if (recipe.events.front().scope() == EventScope::thread) {
      profiler_.per_thread.push_back(std::move(group));
    }
  }

  ProfilerState& profiler_;
  ProfilerOptions options_;
  Site site_;
  std::vector<Draft> drafts_;
};

}  // namespace papiary::detail
