#pragma once

// PAPI's enumeration of events.

#include <papi.h>

#include <forward_list>
#include <string>
#include <string_view>
#include <utility>

#include "papiary/papi/detail/names/event_records.hpp"
#include "papiary/papi/detail/names/kernel_events.hpp"
#include "papiary/papi/detail/names/libpfm_names.hpp"
#include "papiary/papi/detail/runtime/components.hpp"

namespace papiary::detail {

inline bool is_native(int code) noexcept { return IS_NATIVE(code); }

// A cursor. PAPI keeps the position among qualifiers in a global, so finish one before the next.
class Listing {
 public:
  static Listing presets() noexcept { return {cpu_component, PAPI_PRESET_MASK, PAPI_ENUM_EVENTS}; }
  static Listing natives(int index) noexcept { return {index, PAPI_NATIVE_MASK, PAPI_ENUM_EVENTS}; }
  static Listing qualifiers(int index, int code) noexcept {
    return {index, code, PAPI_NTV_ENUM_UMASKS};
  }

  // Each version and kind of list ends with another error code, so any error is the end.
  bool next(const Call& call, PAPI_event_info_t& info) {
    while (advance()) {
      if (PAPI_get_event_info(code_, &info) != PAPI_OK) continue;
      const EventRecord* const record = is_sde(index_) ? find_record(call, info.symbol) : nullptr;
      if (record == nullptr || !record->retired) return true;
    }
    return false;
  }

 private:
  Listing(int index, int code, int step) noexcept : index_{index}, code_{code}, step_{step} {}

  bool advance() noexcept {
    // PAPI lists no presets for a component that it has disabled, but it still describes them.
    if (!is_native(code_) && papi_lacks_cpu()) {
      if (std::exchange(started_, true)) ++code_;
      return (code_ & PAPI_PRESET_AND_MASK) < PAPI_MAX_PRESET_EVENTS;
    }
    if (!started_) {
      started_ = true;
      if (step_ == PAPI_ENUM_EVENTS) {
        return PAPI_enum_cmp_event(&code_, PAPI_ENUM_FIRST, index_) == PAPI_OK;
      }
      int first = PAPI_NATIVE_MASK;  // Nothing else rewinds the position among qualifiers.
      PAPI_enum_cmp_event(&first, PAPI_ENUM_FIRST, index_);
    }
    return PAPI_enum_cmp_event(&code_, step_, index_) == PAPI_OK;
  }

  int index_;
  int code_;
  int step_;
  bool started_ = false;
};

struct SavedListing {
  std::string key;
  std::string names;
};

inline SavedListing& saved_listing(const Lock& /*held*/, std::string_view key) {
  auto& all = process_wide<std::forward_list<SavedListing>>("listings", this_papi);
  for (SavedListing& saved : all) {
    if (saved.key == key) return saved;
  }
  return all.emplace_front(SavedListing{std::string{key}, {}});
}

// The listed names, a line each. The names are kept under `key`, because PAPI leaks what it lists
// twice; a listing that can change is made again.
inline std::string_view listed_names(const Call& call, std::string_view key, Listing listing,
                                     bool changes = false) {
  SavedListing& saved = saved_listing(call, key);
  if (changes || saved.names.empty()) {
    std::string names;
    for (PAPI_event_info_t info; listing.next(call, info);) names += concat({info.symbol, "\n"});
    saved.names.swap(names);
  }
  return saved.names;
}

// The names among which to look for a misspelt one. PAPI takes seconds to list the thousands of a
// server's uncore or of a GPU, so such a component gives none.
inline std::string_view native_names(const Call& call, int index) {
  constexpr int most = 500;
  const PAPI_component_info_t& info = component_at(index);
  if (index == cpu_component) {
    std::string& names = saved_listing(call, info.name).names;
    if (names.empty() && !papi_lacks_cpu()) names = libpfm_names(call);
    if (!names.empty()) return names;
    for_each_kernel_event([&](const auto& event) { names += concat({event.name, "\n"}); });
    return names;
  }
  if (!is_sde(index) && info.num_native_events > most) return {};
  return listed_names(call, info.name, Listing::natives(index), is_sde(index));
}

}  // namespace papiary::detail
