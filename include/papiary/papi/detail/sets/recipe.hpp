#pragma once

// What a set is to count, and the rules for what goes together.

#include <sys/types.h>

#include <atomic>
#include <memory>
#include <source_location>
#include <string>
#include <vector>

#include "papiary/papi/detail/names/lookup.hpp"
#include "papiary/papi/detail/names/position.hpp"
#include "papiary/papi/event.hpp"
#include "papiary/papi/settings.hpp"

namespace papiary::detail {

// An overflow subscription, as far as a set needs to know it.
struct Trigger {
  Trigger(Event on, bool by_timer) noexcept : event{on}, timer_driven{by_timer} {}
  Trigger(const Trigger&) = delete;
  Trigger& operator=(const Trigger&) = delete;
  virtual ~Trigger() = default;

  // `set` is PAPI's number for it.
  virtual void arm(const Call& call, int set) = 0;

  Event event;
  bool timer_driven;
  std::atomic<bool> cancelled{false};
};

struct Settings {
  static constexpr long long none = -1;

  Domain domain{};            // Empty until chosen, or copied from the component.
  Granularity granularity{};  // Likewise.
  Multiplex multiplex = Multiplex::off;
  bool inherit = false;
  bool all_threads = false;
  long long attach = none;
  long long cpu = none;
  AddressRange data_range;
  AddressRange instruction_range;
  bool bypasses_papi = false;  // Count the CPU's events directly, even after PAPI's shutdown.

  [[nodiscard]] bool counts_children() const noexcept { return inherit || all_threads; }

  bool operator==(const Settings&) const = default;
};

struct Recipe : Settings {
  explicit Recipe(std::source_location where = {}, const char* kind = "EventSet") noexcept
      : made_by{kind}, made_at{where} {}

  int component = any_component;
  std::vector<Event> events;
  std::vector<std::shared_ptr<Trigger>> triggers;
  bool stands_aside = false;  // For one run, since another set holds the thread's counters.

  // The class that made the recipe, and where, for the message that says who holds the counters.
  const char* made_by;
  std::source_location made_at;

  [[nodiscard]] std::string description() const {
    return concat(
        {"the ", made_by, " made at ", made_at.file_name(), ":", decimal(made_at.line())});
  }

  // The position of the event, or the number of events if it is not among them.
  [[nodiscard]] std::size_t position(const Event& event) const noexcept {
    std::size_t at = 0;
    while (at < events.size() && events[at] != event) ++at;
    return at;
  }

  [[nodiscard]] bool has(const Event& event) const noexcept {
    return position(event) < events.size();
  }

  [[nodiscard]] bool has(Kind kind) const noexcept {
    bool found = false;
    for (const Event& event : events) found = found || record_of(event).kind == kind;
    return found;
  }

  void forget_cancelled_triggers() {
    std::erase_if(triggers, [](const auto& trigger) { return trigger->cancelled.load(); });
  }

  [[nodiscard]] bool takes_signals() const noexcept {
    return !triggers.empty() || multiplex == Multiplex::software;
  }

  [[nodiscard]] bool needs_papi() const noexcept {
    return component != cpu_component || takes_signals();
  }

  // Whether papiary opens the CPU's events itself, because PAPI would refuse or count wrongly.
  [[nodiscard]] bool counts_directly() const noexcept {
    if (component != cpu_component) return false;
    if (bypasses_papi || stands_aside || papi_lacks_cpu()) return true;
    // With these, PAPI does not report a failed read, an event without a turn, or a child that has
    // lost the PMU.
    if (counts_children() || multiplex == Multiplex::kernel) return true;
    // PAPI tries these on a hardware counter, even for software events.
    if ((attach != none || cpu != none) && lacks_pmu()) return true;
    if (needs_papi()) return false;
    // PAPI cannot count just one term in the kernel, and misses the other kind of core.
    bool has_hardware = false;
    for (const Event& event : events) {
      const EventRecord& record = record_of(event);
      if (record.in_kernel && !record.is_native()) return true;
      has_hardware = has_hardware || !is_software_event(record.name);
    }
    return has_hardware && is_hybrid_cpu();
  }

  // Whether the set takes counters that the thread's other sets may want: PAPI's one running set,
  // or a direct one that others can share.
  [[nodiscard]] bool holds_thread() const noexcept {
    return attach == none && cpu == none && (exclusive_feature() == nullptr || !counts_directly());
  }

  [[nodiscard]] bool counts_own_thread() const noexcept {
    return attach == none && cpu == none && !counts_children() &&
           granularity != Granularity::system;
  }

  [[nodiscard]] bool uses_timer() const noexcept {
    return multiplex == Multiplex::software || (!triggers.empty() && triggers[0]->timer_driven);
  }

  // What keeps others from counting through the same handle; null if nothing does.
  [[nodiscard]] const char* exclusive_feature() const noexcept {
    if (!triggers.empty()) return "an overflow";
    if (multiplex != Multiplex::off) return "multiplexing";
    if (inherit) return "opt::inherit";
    if (all_threads) return "opt::all_threads";
    if (attach != none) return "opt::attach";
    if (cpu != none) return "opt::cpu";
    if (component == cpu_component && granularity == Granularity::system) {
      return "Granularity::system";
    }
    return has(Kind::whole_run) ? "an event that describes a whole run" : nullptr;
  }

  // These carry state from one run into the next: inherited children, the list of threads, the
  // times that scale a multiplexed count, overflow deadlines, and the CPU of the first run. An
  // attached set would read 0 once its thread has ended.
  [[nodiscard]] bool needs_fresh_handle() const noexcept {
    return counts_children() || attach != none || multiplex != Multiplex::off ||
           !triggers.empty() || (component == cpu_component && granularity == Granularity::system);
  }
};

// PAPI accepts most of these pairs, and then ignores one of the two or counts wrongly.
inline void require_compatible(const Site& site, const Recipe& recipe) {
  const auto refuse = [&](bool both, const char* first, const char* second) {
    if (both) site.fail(PapiErrc::bad_combination, {first, " cannot be combined with ", second});
  };
  const bool system = recipe.granularity == Granularity::system;
  const bool follows_tasks = recipe.attach != Recipe::none || recipe.counts_children();
  const char* const others =
      "opt::attach, opt::inherit, opt::all_threads, opt::cpu or Granularity::system";
  refuse(follows_tasks && (system || recipe.cpu != Recipe::none),
         "opt::attach, opt::inherit or opt::all_threads", "opt::cpu or Granularity::system");
  refuse(recipe.multiplex == Multiplex::software && !recipe.counts_own_thread(),
         "Multiplex::software", others);
  refuse(!recipe.triggers.empty() && !recipe.counts_own_thread(), "an overflow", others);
  refuse(!recipe.triggers.empty() && recipe.multiplex != Multiplex::off, "an overflow",
         "multiplexing");
}

// Gives the recipe its component, and copies the defaults that a later rebuild must not lose.
inline void bind_component(const Call& call, Recipe& recipe, int index, std::string_view subject) {
  require_enabled(call, index, subject);
  const PAPI_component_info_t& info = component_at(index);
  // Binding to such a component leaves a freed set in PAPI's table.
  if (info.num_mpx_cntrs <= 0) {
    call.fail(PapiErrc::component, {"the component ", info.name, " has no counters"});
  }
  recipe.component = index;
  if (recipe.domain == Domain{}) recipe.domain = static_cast<Domain>(info.default_domain);
  if (recipe.granularity == Granularity{}) {
    recipe.granularity = static_cast<Granularity>(info.default_granularity);
  }
}

// The CPU's events open as one group, which the kernel keeps on one CPU. Uncore events open alone.
inline bool differ_in_cpu(const Event& a, const Event& b) noexcept {
  return record_of(a).component == cpu_component &&
         qualifier_of(a.name(), ":cpu=") != qualifier_of(b.name(), ":cpu=");
}

inline void add_event(const Call& call, Recipe& recipe, Event event) {
  const int index = record_of(event).component;
  if (recipe.component == any_component) bind_component(call, recipe, index, event.name());
  if (index != recipe.component) {
    call.fail(
        PapiErrc::mixed_components,
        {event.name(), " belongs to the component ", component_at(index).name, " and this set to ",
         component_at(recipe.component).name, ". Use one set for each component, or a Profiler"});
  }
  for (const Event& present : recipe.events) {
    if (present == event) call.fail(PapiErrc::conflict, {event.name(), " is in the set already"});
    if (differ_in_cpu(present, event)) {
      call.fail(PapiErrc::bad_combination, {event.name(), " and ", present.name(),
                                            " differ in :cpu=, which a set's events must share"});
    }
  }
  recipe.events.push_back(event);
}

inline void add_named(const Site& site, Recipe& recipe, std::string_view name) {
  const Call call{site};
  add_event(call, recipe, event_of(look_up(call, name)));
}

}  // namespace papiary::detail
