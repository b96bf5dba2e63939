#pragma once

/// @file
/// Software-defined events: a program's own counters, readable as PAPI's are. This header needs
/// libsde, which the CMake target `papiary::sde` adds; no other header includes it.

#include <papi.h>
#include <sde_lib.h>

#include <atomic>
#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "papiary/papi/event.hpp"

namespace papiary {

/// What else is known about a software-defined event.
struct SdeOptions {
  std::string description{};  ///< For `describe` and papi_native_avail.
  EventScope scope =
      EventScope::process;  ///< `node` if every process of a node has the same value.
};

/// What a software-defined event can hold: a signed 64-bit integer or a `double`.
template <class T>
concept SdeValue =
    std::same_as<T, double> || (std::signed_integral<T> && sizeof(T) == sizeof(long long));

namespace detail {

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

}  // namespace detail

/// A running sum of `long long` or `double` that the program keeps, such as iterations. While it
/// lives it is the event "sde:::library::name". A set that is running when it ends keeps what it
/// has counted.
template <SdeValue T = long long>
class SdeCounter {
 public:
  /// Registers it. Throws `PapiError` if the name is taken, or if PAPI has no sde component.
  SdeCounter(Name library, Name name, const SdeOptions& options = {})
      : registration_{"SdeCounter", library, name, false, options} {}

  /// Counts, on any thread.
  void add(T amount = 1) noexcept {
    registration_.value().fetch_add(amount, std::memory_order_relaxed);
  }

  /// A fraction would be lost: it needs an `SdeCounter<double>`.
  void add(std::floating_point auto amount)
    requires std::integral<T>
  = delete;

  /// Its event.
  [[nodiscard]] Event event() const noexcept { return registration_.event(); }

 private:
  detail::SdeRegistration<T> registration_;
};

/// A level that the program sets, such as a residual: an instantaneous event, otherwise like
/// `SdeCounter`.
template <SdeValue T = long long>
class SdeGauge {
 public:
  /// Registers it, at zero. Throws as `SdeCounter` does.
  SdeGauge(Name library, Name name, const SdeOptions& options = {})
      : registration_{"SdeGauge", library, name, true, options} {
    set(0);
  }

  /// Sets the level, on any thread.
  void set(T level) noexcept { registration_.value().store(level, std::memory_order_relaxed); }

  /// A fraction would be lost: it needs an `SdeGauge<double>`.
  void set(std::floating_point auto level)
    requires std::integral<T>
  = delete;

  /// Its event.
  [[nodiscard]] Event event() const noexcept { return registration_.event(); }

 private:
  detail::SdeRegistration<T> registration_;
};

}  // namespace papiary
