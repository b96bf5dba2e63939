#pragma once

#include "papiary/sde.hpp"

#include <papi.h>
#include <sde_lib.h>

#include <memory>
#include <string_view>
#include <utility>

#include "papiary/papi/detail/names/lookup.hpp"

namespace papiary::detail {

inline std::string sde_name_part(const Site& site, Name part) {
  const std::string_view text = trimmed(part.text());
  require_plain_name(site, text);
  if (text.find_first_of(":=,;\r\n") != std::string_view::npos) {
    site.fail(PapiErrc::invalid_argument,
              {"\"", text, "\" holds a line end or one of : = , ; which separate event names"});
  }
  return std::string{text};
}

// libsde frees an unregistered counter under the sets that read it. So a name stays registered, its
// value stays allocated, and the next counter of that name takes both over.
template <SdeValue T>
EventRecord& claim_sde(const Site& site, Name library, Name counter, bool instant,
                       const SdeOptions& options) {
  const std::string library_name = sde_name_part(site, library);
  const std::string counter_name = sde_name_part(site, counter);
  const std::string name = concat({"sde:::", library_name, "::", counter_name});
  require_plain_name(site, name);
  if (options.scope == EventScope::thread) {
    site.fail(PapiErrc::invalid_argument, {name, " has one value for all threads"});
  }
  const Call call{site};
  const int component = find_component(call, "sde");
  require_enabled(call, component, name);
  for (std::string_view names = native_names(call, component); !names.empty();) {
    if (same_ignoring_case(take_until(names, "\n"), name)) {
      call.fail(PapiErrc::conflict, {name, " exists already"});
    }
  }

  constexpr bool real = std::same_as<T, double>;
  constexpr DataType type = real ? DataType::floating_point : DataType::signed_integer;
  const Kind kind = instant ? Kind::level : Kind::sum;
  EventRecord& record = record_for(call, name);
  if (record.described && (record.counter == nullptr || record.type != type ||
                           record.kind != kind || record.scope != options.scope)) {
    call.fail(PapiErrc::conflict, {name, " has existed with another type, kind or scope"});
  }
  void* const handle = papi_sde_init(library_name.c_str());
  if (record.counter == nullptr) {
    auto value = std::make_unique<T>();
    const int mode = PAPI_SDE_RW | (instant ? PAPI_SDE_INSTANT : PAPI_SDE_DELTA);
    if (handle == nullptr ||
        papi_sde_register_counter(handle, counter_name.c_str(), mode,
                                  real ? PAPI_SDE_double : PAPI_SDE_long_long, value.get()) != 0) {
      call.fail(PapiErrc::component, {"libsde refused ", name});
    }
    record.counter = value.release();
    record.component = component;
    record.type = type;
    record.scope = options.scope;
    record.kind = kind;
    record.described = true;
  }
  papi_sde_describe_counter(handle, counter_name.c_str(), options.description.c_str());
  record.retired = false;
  return record;
}

// What a counter and a gauge share.
template <SdeValue T>
class SdeRegistration {
 public:
  SdeRegistration(const char* call, Name library, Name name, bool instant,
                  const SdeOptions& options)
      : record_{&claim_sde<T>({call, name.where()}, library, name, instant, options)},
        owner_{record_} {}

  [[nodiscard]] std::atomic_ref<T> value() const noexcept {
    return std::atomic_ref<T>{*static_cast<T*>(record_->counter)};
  }
  [[nodiscard]] Event event() const noexcept { return event_of(*record_); }

 private:
  struct Retire {
    void operator()(EventRecord* record) const noexcept {
      const Lock lock;
      record->retired = true;
    }
  };

  EventRecord* record_;
  std::unique_ptr<EventRecord, Retire> owner_;
};

}  // namespace papiary::detail
