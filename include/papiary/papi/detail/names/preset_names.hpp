#pragma once

// The names of presets. From PAPI 7.2 on, those of a GPU take qualifiers such as :device=1.

#include <papi.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/papi/detail/names/listing.hpp"
#include "papiary/papi/detail/names/spelling.hpp"

namespace papiary::detail {

// The native events behind a preset, or behind an event from PAPI_USER_EVENTS_FILE.
inline std::vector<std::string> term_names(const PAPI_event_info_t& info) {
  return {info.name, info.name + std::min<unsigned>(info.count, PAPI_MAX_INFO_TERMS)};
}

// The preset's default qualifiers, as in ":stat=sum:device=0". PAPI overwrites the defaults at each
// look-up, so the first answer is kept.
inline std::string_view default_qualifiers([[maybe_unused]] const Call& call,
                                           [[maybe_unused]] const std::string& preset) {
#ifdef PAPI_MAX_COMP_QUALS
  std::string& defaults = saved_listing(call, preset).names;
  int code = 0;
  PAPI_event_info_t info;
  if (defaults.empty() && PAPI_event_name_to_code(preset.c_str(), &code) == PAPI_OK &&
      PAPI_get_event_info(code, &info) == PAPI_OK) {
    for (int i = 0; i < info.num_quals; ++i) defaults += info.quals[i];
  }
  return defaults;
#else
  return {};
#endif
}

// A qualifier that a name leaves out would otherwise keep the value of the last look-up.
inline void restore_default_qualifiers(const Call& call, std::string_view name) {
  const std::string preset{take_until(name, ":")};
  const std::string_view defaults = default_qualifiers(call, preset);
  int code = 0;
  if (!defaults.empty()) PAPI_event_name_to_code(concat({preset, defaults}).c_str(), &code);
}

// PAPI ignores a qualifier that the preset lacks, and crashes on more than it has or a long one.
inline std::string spell_preset_qualifiers(const Site& site, std::string_view preset,
                                           std::string_view defaults, std::string_view typed) {
  if (defaults.empty()) {
    site.fail(
        PapiErrc::bad_qualifier,
        {"the preset ", preset, " takes no qualifier. Set opt::domain, or name a native event"});
  }
  std::string spelt;
  while (!typed.empty()) {
    const std::string qualifier = concat({":", lower_case(take_until(typed, ":"))});
    const std::string key = qualifier.substr(0, qualifier.find('=') + 1);
    if (key.empty() || defaults.find(key) == std::string_view::npos ||
        spelt.find(key) != std::string::npos || qualifier.size() >= PAPI_MAX_STR_LEN) {
      site.fail(PapiErrc::bad_qualifier, {preset, " cannot take the qualifier ", qualifier,
                                          ". It takes one of each of ", defaults});
    }
    spelt += qualifier;
  }
  return spelt;
}

// A preset, or an event from PAPI_USER_EVENTS_FILE; otherwise nothing.
inline std::string spell_preset(const Call& call, std::string_view typed) {
  const bool preset = upper_case(typed).starts_with("PAPI_");
  if (!preset && std::getenv("PAPI_USER_EVENTS_FILE") == nullptr) return {};
  std::string name = upper_case(take_until(typed, preset ? ":" : ""));
  int code = 0;
  if (PAPI_event_name_to_code(name.c_str(), &code) != PAPI_OK || is_native(code)) return {};
  if (typed.empty()) return name;
  name += spell_preset_qualifiers(call, name, default_qualifiers(call, name), typed);
  if (PAPI_event_name_to_code(name.c_str(), &code) != PAPI_OK) {
    call.fail(PapiErrc::bad_qualifier, {"a qualifier of ", name, " has a value that PAPI refuses"});
  }
  return name;
}

}  // namespace papiary::detail
