#pragma once

// From a name as it was typed to the event's record.

#include <papi.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "papiary/papi/detail/names/component_table.hpp"
#include "papiary/papi/detail/names/encoding.hpp"
#include "papiary/papi/detail/names/event_files.hpp"
#include "papiary/papi/detail/names/perf_names.hpp"
#include "papiary/papi/detail/names/preset_names.hpp"

namespace papiary::detail {

inline constexpr int any_component = -1;

// Whether the name could be a native event of a CPU that libpfm4 does not know.
inline bool is_beyond_libpfm4(std::string_view typed) {
  take_prefix(typed, ":::");
  const std::string name = upper_case(typed);
  return papi_lacks_cpu() && !name.starts_with("PERF") && !name.starts_with("PAPI_");
}

[[noreturn]] inline void fail_misspelt(const Call& call, int wanted, std::string_view typed) {
  if (wanted == any_component) require_enabled(call, cpu_component, typed);
  std::string names{wanted <= cpu_component ? listed_names(call, "PAPI_", Listing::presets()) : ""};
  for (int index = 0; index < PAPI_num_components(); ++index) {
    if (index == wanted || (wanted == any_component && can_count(index))) {
      names += native_names(call, index);
    }
  }
  const std::string_view nearest = nearest_name(typed, names);
  const bool list = typed.find_first_of(" \t\r\n,;") != std::string_view::npos;
  const bool may_be_native = wanted <= cpu_component && !list && is_beyond_libpfm4(typed);
  // A PMU's prefix, or a unit mask on a name that is like no other, leaves no doubt.
  if (may_be_native && typed.find(nearest.empty() ? ":" : "::") != std::string_view::npos) {
    fail_unknown_cpu(call, concat({"\"", typed, "\" is none of the kernel's events, and so"}));
  }
  const char* const pause = nearest.empty() || list ? ". " : " ";
  const std::string remarks =
      may_be_native
          ? concat(
                {pause,
                 "If it is a native event, it needs a newer PAPI: libpfm4 does not know this CPU",
                 forced_pmu_remark()})
          : forced_pmu_remark(pause);
  call.fail(PapiErrc::no_event,
            {"there is no event \"", typed, "\". ",
             nearest.empty() ? "papiary::presets() and native_events() list those that exist"
                             : concat({"Did you mean ", nearest, "?"}),
             list && nearest.empty() ? "." : "",
             list ? " Several names are separated by commas, and split by parse_event_list" : "",
             wanted <= cpu_component ? remarks : ""});
}

// An event of the component, or nothing. `typed` has no component prefix.
inline std::string spell_native(const Call& call, int index, std::string_view typed) {
  if (index == cpu_component && papi_lacks_cpu()) return spell_kernel_name(call, typed);
  if (is_perf(index)) return spell_perf_name(call, index, typed);
  std::string name = concat({component_at(index).name, ":::", typed});
  require_plain_name(call, name);
  // The sde component invents any event that it is asked for, which then reads -1.
  int code = 0;
  if (!is_sde(index) && PAPI_event_name_to_code(name.c_str(), &code) == PAPI_OK) {
    // PAPI takes most names in any letter case, and the table of components goes by its own.
    PAPI_event_info_t info{};
    PAPI_get_event_info(code, &info);
    std::string_view own = info.symbol;
    take_prefix(own, ":::");
    return same_ignoring_case(own, typed) ? concat({component_at(index).name, ":::", own}) : name;
  }
  std::string_view match;
  for (std::string_view names = native_names(call, index); !names.empty();) {
    std::string_view listed = take_until(names, "\n");
    take_prefix(listed, ":::");
    if (listed == typed) return name;
    if (match.empty() && same_ignoring_case(listed, typed)) match = listed;
  }
  return match.empty() ? std::string{} : concat({component_at(index).name, ":::", match});
}

// The event's one spelling, or nothing. `wanted` becomes the component that the name asks for.
inline std::string find_spelling(const Call& call, std::string_view typed, int& wanted) {
  std::string_view rest = typed;
  wanted = any_component;
  if (const std::string_view prefix = take_prefix(rest, ":::"); !prefix.empty()) {
    wanted = find_component(call, prefix);
    require_enabled(call, wanted, typed);
  }
  std::string name = wanted <= cpu_component ? spell_preset(call, rest) : "";
  for (int index = 0; name.empty() && index < PAPI_num_components(); ++index) {
    if (index == wanted || (wanted == any_component && can_count(index))) {
      name = spell_native(call, index, rest);
    }
  }
  return name;
}

inline std::string spell_event(const Call& call, std::string_view typed) {
  int wanted = any_component;
  std::string name = find_spelling(call, typed, wanted);
  if (!name.empty()) return name;
  if (const std::string bare = upper_case(without_prefixes(typed));
      !qualifier_of(bare, ":ZONE").empty()) {
    require_permission(call, powercap_file(bare));
  }
  fail_misspelt(call, wanted, typed);
}

// Whether the text names an event. No suggestion is looked for, so a no is quick.
inline bool is_event(const Site& site, std::string_view typed) {
  try {
    require_plain_name(site, trimmed(typed));
    int wanted = any_component;
    return !find_spelling(Call{site}, tidied(typed), wanted).empty();
  } catch (const PapiError&) {
    return false;
  }
}

// The kernel's event of that record, if PAPI has no code for it.
inline std::optional<NamedKernelEvent> unknown_to_papi(const EventRecord& record) {
  if (!papi_lacks_cpu() || !record.name.starts_with("perf")) return std::nullopt;
  return find_kernel_event(record.name);
}

// PAPI's code for the event. The code must not be kept: a forked child numbers its events anew, and
// listing libpfm4's events gives each alias, such as PAGE-FAULTS, another code and voids the old
// one.
inline int code_of(const Call& call, const EventRecord& record) {
  if (unknown_to_papi(record)) fail_unknown_cpu(call, "PAPI's code for " + record.name);
  if (record.name.starts_with("PAPI_")) restore_default_qualifiers(call, record.name);
  int code = 0;
  call.check(PAPI_event_name_to_code(record.name.c_str(), &code), "PAPI_event_name_to_code");
  return code;
}

// The kernel's event that is counted for a preset which PAPI does not define here; otherwise empty.
inline std::string_view stand_in_here(const Call& call, const std::string& preset) {
  const std::string_view generic = stand_in_for(preset);
  if (generic.empty() || papi_lacks_cpu()) return generic;
  int code = 0;
  PAPI_event_info_t info;
  const bool defined = PAPI_event_name_to_code(preset.c_str(), &code) == PAPI_OK &&
                       PAPI_get_event_info(code, &info) == PAPI_OK && info.count > 0;
  return defined || perf_code(call, lower_case(generic)) == 0 ? "" : generic;
}

// The code to add to a set. No event's own name is in lower case, so a stand-in has another code
// than the same event under its own name, and one set can hold both.
inline int code_to_count(const Call& call, const EventRecord& record) {
  if (record.in_kernel && !record.is_native()) {
    call.fail(PapiErrc::not_supported,
              {"PAPI would count a term of ", record.name,
               " outside the kernel, where it reads 0. Name its native events"});
  }
  if (record.in_kernel && qualifier_of(record.name, ":k=").empty()) {
    return perf_code(call, lower_case(record.name) + ":k=1");
  }
  const std::string_view generic = stand_in_here(call, record.name);
  return generic.empty() ? code_of(call, record) : perf_code(call, lower_case(generic));
}

// Software-defined events are the only ones that can end.
inline void require_existing(const Call& call, const EventRecord& record) {
  const bool may_have_ended = record.counter == nullptr || record.retired;
  if (is_sde(record.component) && may_have_ended) spell_event(call, record.name);
}

// Whether an event of the CPU, or one of its terms, happens only in the kernel. `info` has the
// terms of an event from PAPI_USER_EVENTS_FILE; no preset has such a term.
inline bool needs_kernel(const Call& call, const EventRecord& record,
                         const PAPI_event_info_t& info) {
  const auto in_kernel = [&](const std::string& native) {
    const std::optional<perf_event_attr> event = encoding_of(call, native);
    return event && happens_in_kernel(*event);
  };
  return record.is_native() ? in_kernel(record.name)
                            : std::ranges::any_of(term_names(info), in_kernel);
}

inline EventRecord& look_up(const Call& call, std::string_view typed) {
  require_plain_name(call, trimmed(typed));
  if (EventRecord* const known = find_record(call, typed); known != nullptr && known->described) {
    require_existing(call, *known);
    return *known;
  }
  EventRecord& record = record_for(call, spell_event(call, tidied(typed)));
  remember_spelling(call, record, typed);
  if (record.described) return record;
  PAPI_event_info_t info{};
  record.component = cpu_component;
  if (!unknown_to_papi(record)) {
    const int code = code_of(call, record);
    record.component = call.check(PAPI_get_event_component(code), "PAPI_get_event_component");
    const bool is_users = !record.is_native() && !record.name.starts_with("PAPI_");
    if (!is_perf(record.component) || is_users) PAPI_get_event_info(code, &info);
  }
  fill_traits(record, info);
  record.in_kernel = record.component == cpu_component && needs_kernel(call, record, info);
  record.described = true;
  return record;
}

}  // namespace papiary::detail
