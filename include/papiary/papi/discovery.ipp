#pragma once

#include "papiary/papi/discovery.hpp"

#include <papi.h>

#include <string_view>

#include "papiary/papi/detail/names/hybrid.hpp"
#include "papiary/papi/detail/names/lookup.hpp"

namespace papiary {
namespace detail {

inline EventInfo to_event_info(const Call& call, const PAPI_event_info_t& from) {
  // The program's own counters know more about themselves than PAPI does.
  const EventRecord* const known = find_record(call, from.symbol);
  const bool described = known != nullptr && known->described;
  EventRecord listed;
  if (!described) {
    listed.name = from.symbol;
    listed.component = from.component_index;
    fill_traits(listed, from);
  }
  const EventRecord& traits = described ? *known : listed;
  EventInfo info;
  info.name = from.symbol;
  info.description = from.long_descr;
  info.units = units_of(from.symbol, from.units);
  info.data_type = traits.type;
  info.scope = traits.scope;
  info.instant = traits.kind == Kind::level;
  if (!is_native(static_cast<int>(from.event_code))) {
    info.terms = term_names(from);
    if (std::string_view{from.derived} != "NOT_DERIVED") info.derivation = from.derived;
    info.formula = from.postfix;
    const std::string_view generic = stand_in_here(call, info.name);
    if (!generic.empty()) info.terms = {std::string{generic}};
  }
  return info;
}

inline EventInfo to_event_info(const NamedKernelEvent& from) {
  EventInfo info;
  info.name = from.name;
  info.description = from.description;
  info.units = units_of(from.name, "");
  info.data_type = DataType::signed_integer;
  info.scope = EventScope::thread;
  return info;
}

inline EventInfo describe_record(const Call& call, const EventRecord& record) {
  if (const auto known = unknown_to_papi(record)) {
    return to_event_info(*known);
  }
  PAPI_event_info_t from;
  call.check(PAPI_get_event_info(code_of(call, record), &from), "PAPI_get_event_info");
  return to_event_info(call, from);
}

inline std::vector<EventInfo> list_kernel_events(const Call& call) {
  std::vector<EventInfo> events;
  for (const NamedKernelEvent& event : open_kernel_events()) events.push_back(to_event_info(event));
  if (!events.empty()) return events;
  if (lacks_descriptors(1)) fail_no_descriptors(call, "the list of events");
  fail_not_permitted(call, "the list of events");
}

// `listed` ends in "=0" for a modifier.
inline QualifierInfo to_qualifier_info(std::string_view listed, std::string_view description) {
  const std::string_view key = take_until(listed, "=");
  return {std::string{key}, std::string{description}, !listed.empty()};
}

// For a CPU that PAPI does not know. Its presets take no qualifier.
inline std::vector<QualifierInfo> list_kernel_qualifiers(const EventRecord& record) {
  std::vector<QualifierInfo> found;
  if (const auto event = unknown_to_papi(record)) {
    for (const KernelQualifier& each : event->qualifiers()) {
      found.push_back(to_qualifier_info(each.listed, each.description));
    }
  }
  return found;
}

// Unlike look_up, this also finds an event of libpfm4 that needs a qualifier.
inline int code_of_listed(const Call& call, std::string_view typed) {
  require_plain_name(call, trimmed(typed));
  const std::string tidy = tidied(typed);
  std::string_view rest = tidy;
  const std::string_view prefix = take_prefix(rest, ":::");
  const int wanted = prefix.empty() ? any_component : find_component(call, prefix);
  const std::string_view pmu = take_prefix(rest, "::");
  for (int index = 0; index < PAPI_num_components(); ++index) {
    if (!is_perf(index) || (wanted != any_component && wanted != index)) continue;
    std::string_view qualified = rest;
    const std::string event = spell_perf_event(call, index, pmu, take_until(qualified, ":."));
    if (!event.empty()) return perf_code(call, event);
  }
  return code_of(call, look_up(call, typed));
}

inline std::vector<EventInfo> list_events(const Call& call, Listing listing) {
  std::vector<EventInfo> events;
  for (PAPI_event_info_t info; listing.next(call, info);) {
    events.push_back(to_event_info(call, info));
  }
  return events;
}

}  // namespace detail

PAPIARY_DETAIL_INLINE std::vector<EventInfo> presets(std::source_location where) {
  const detail::Call call{"presets", where};
  detail::require_enabled(call, detail::cpu_component, "the list of presets");
  return detail::list_events(call, detail::Listing::presets());
}

PAPIARY_DETAIL_INLINE std::vector<EventInfo> native_events(Component component,
                                                           std::source_location where) {
  const detail::Call call{"native_events", where};
  detail::require_enabled(call, component.index(), "the list of events");
  if (component.index() == detail::cpu_component && detail::papi_lacks_cpu()) {
    return detail::list_kernel_events(call);
  }
  return detail::list_events(call, detail::Listing::natives(component.index()));
}

PAPIARY_DETAIL_INLINE EventInfo describe(Name name) {
  const detail::Call call{"describe", name.where()};
  detail::EventRecord& record = detail::look_up(call, name.text());
  EventInfo info = detail::describe_record(call, record);
  info.name = record.name;
  if (record.component == detail::cpu_component && detail::counts_on_one_kind_of_core(info.name)) {
    info.description += detail::concat({". It", detail::one_kind_of_core});
  }
  return info;
}

PAPIARY_DETAIL_INLINE std::vector<QualifierInfo> qualifiers(Name name) {
  const detail::Call call{"qualifiers", name.where()};
  if (detail::papi_lacks_cpu()) {
    const detail::EventRecord& record = detail::look_up(call, name.text());
    if (record.component == detail::cpu_component) return detail::list_kernel_qualifiers(record);
  }
  const int code = detail::code_of_listed(call, name.text());
  std::vector<QualifierInfo> found;
  if (!detail::is_native(code)) return found;
  auto listing = detail::Listing::qualifiers(PAPI_get_event_component(code), code);
  for (PAPI_event_info_t info; listing.next(call, info);) {
    std::string_view entry = info.symbol;
    entry.remove_prefix(entry.rfind(':') + 1);
    std::string_view description = info.long_descr;
    detail::take_prefix(description, "masks:");
    found.push_back(detail::to_qualifier_info(entry, description));
  }
  return found;
}

}  // namespace papiary
