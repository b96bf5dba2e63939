#pragma once

/// @file
/// An event that PAPI knows.

#include <compare>
#include <cstddef>
#include <source_location>
#include <string>

#include "papiary/papi/component.hpp"
#include "papiary/papi/detail/names/event_record.hpp"
#include "papiary/papi/event_traits.hpp"
#include "papiary/papi/name.hpp"

namespace papiary {
namespace detail {
inline Event event_of(EventRecord& record) noexcept;
inline const EventRecord& record_of(const Event& event) noexcept;
}  // namespace detail

/// An event that PAPI knows by name. It is a small value that can be printed, ordered and hashed.
/// To learn whether this machine can count it, use `probe`.
class Event {
  using Where = std::source_location;

 public:
  /// By name, in any letter case. Throws `PapiError` if there is none, and suggests a close one. On
  /// a CPU that PAPI does not know, a native event gives `PapiErrc::unknown_cpu`, or `no_event` if
  /// its name could also be a misspelling.
  ///
  /// It suggests none from a component with more than 500 events, other than the CPU's and sde,
  /// since PAPI takes seconds to list them; nor from the CPU's native events with a static PAPI.
  ///
  /// Names that would crash PAPI or kill the process are refused: one that is empty, has a NUL byte
  /// or is longer than 1023 bytes; a preset of the CPU with a qualifier; and one with the sampling
  /// qualifier `period`, `freq`, `precise` or `hw_smpl`. From PAPI 7.2, a GPU's presets take
  /// qualifiers, as in `PAPI_CUDA_FP32_FMA:device=1`.
  explicit Event(Name name);

  /// By PAPI's code, such as `PAPI_TOT_INS`. Throws `PapiError` if there is none.
  explicit Event(int code, Where where = Where::current());

  /// The name in its one spelling, with its prefix and qualifiers.
  [[nodiscard]] const std::string& name() const noexcept { return record_->name; }

  /// PAPI's code for it, for calls to the C interface. Listing the events can change it. Throws
  /// `PapiError` for a `perf::` event on a CPU that PAPI does not know.
  [[nodiscard]] int code(Where where = Where::current()) const;

  /// The component that counts it.
  [[nodiscard]] Component component(Where where = Where::current()) const {
    return Component{record_->component, where};
  }

  /// How its counts are to be read.
  [[nodiscard]] DataType data_type() const noexcept { return record_->type; }

  /// Whom its counts belong to.
  [[nodiscard]] EventScope scope() const noexcept { return record_->scope; }

  /// Whether a value is a reading at one moment, such as power, and not a running sum.
  [[nodiscard]] bool instant() const noexcept { return record_->kind == detail::Kind::level; }

  /// Equal when the names are.
  friend bool operator==(const Event& a, const Event& b) noexcept { return a.name() == b.name(); }

  /// Ordered by name.
  friend std::strong_ordering operator<=>(const Event& a, const Event& b) noexcept {
    return a.name() <=> b.name();
  }

 private:
  friend Event detail::event_of(detail::EventRecord& record) noexcept;
  friend const detail::EventRecord& detail::record_of(const Event& event) noexcept;

  explicit Event(detail::EventRecord& record) noexcept : record_{&record} {}

  detail::EventRecord* record_;
};

namespace detail {

inline Event event_of(EventRecord& record) noexcept { return Event{record}; }
inline const EventRecord& record_of(const Event& event) noexcept { return *event.record_; }

template <>
inline std::string text_of(const Event& value) {
  return value.name();
}

}  // namespace detail
}  // namespace papiary

/// @cond
template <>
struct std::hash<papiary::Event> {
  std::size_t operator()(const papiary::Event& event) const noexcept {
    return std::hash<std::string>{}(event.name());
  }
};
/// @endcond

#ifndef PAPIARY_COMPILED
#include "papiary/papi/event.ipp"
#endif
