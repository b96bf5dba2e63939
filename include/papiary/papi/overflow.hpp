#pragma once

/// @file
/// A call each time an event has occurred so many times.

#include <memory>
#include <type_traits>
#include <utility>

#include "papiary/papi/event_set.hpp"
#include "papiary/printing.hpp"

namespace papiary {

struct OverflowSample;

namespace detail {

class Subscription;

// The caller's handler, without its type.
class OverflowHandler {
 public:
  virtual ~OverflowHandler() = default;
  virtual void handle(const OverflowSample& sample) noexcept = 0;
};

template <class Function>
class OverflowHandlerOf final : public OverflowHandler {
 public:
  explicit OverflowHandlerOf(Function function) : function_{std::move(function)} {}
  void handle(const OverflowSample& sample) noexcept override { function_(sample); }

 private:
  Function function_;
};

}  // namespace detail

/// What raises an overflow.
enum class OverflowMode {
  hardware,  ///< The counter itself, or the kernel for a software event: once for each threshold.
  software,  ///< `opt::itimer`: at most once for each tick, however many thresholds have passed.
};

/// What an overflow handler is told.
struct OverflowSample {
  Event event;          ///< The event that reached its threshold.
  const void* address;  ///< Where the program was.
};

/// While it lives, a handler is called each time an event of a set has occurred `threshold` more
/// times in a run. It follows the set through changes and moves, and either may end first.
///
/// The handler runs in a signal handler, on the thread that is counted. It may use lock-free
/// atomics, memory that exists already and async-signal-safe functions. It may not allocate, lock,
/// use streams, or call papiary.
///
/// Each event can have one. Once the destructor has returned, the handler has been destroyed too.
/// The set needs PAPI's one set of its thread, so its start throws while PAPI runs another set of
/// the CPU there.
///
/// With two overflowing events in a set, PAPI loses about 1% of the second event's count. If either
/// is a clock such as `perf::TASK-CLOCK`, it can lose most, so `hardware` mode refuses that pair.
/// The kernel may throttle the interrupts. In `software` mode a tick that reaches another thread is
/// lost, so use `hardware` in a program with threads.
class [[nodiscard]] Overflow {
 public:
  /// Subscribes to an event of a stopped set. Throws `PapiError`, and leaves the set as it was, if
  /// the event is not in the set or cannot overflow. Only the CPU's events can, and no preset that
  /// is derived from several. The threshold is from 1 to 2,147,483,647, and all overflows of a set
  /// have one mode. It also throws if the thread blocks PAPI's signal, or the application has a
  /// handler for it, which PAPI would replace. In `software` mode, the set's start throws for that.
  template <class Handler>
    requires std::is_nothrow_invocable_v<Handler&, const OverflowSample&>
  Overflow(EventSet& set, Name event, long long threshold, Handler handler,
           OverflowMode mode = OverflowMode::hardware)
      : Overflow{std::make_unique<detail::OverflowHandlerOf<Handler>>(std::move(handler)), set,
                 event, threshold, mode} {}

 private:
  Overflow(std::unique_ptr<detail::OverflowHandler> handler, EventSet& set, Name event,
           long long threshold, OverflowMode mode);

  // The set shares the subscription.
  struct Cancel {
    std::shared_ptr<detail::Subscription> owner;
    void operator()(detail::Subscription* subscription) const noexcept;
  };

  std::unique_ptr<detail::Subscription, Cancel> subscription_;
};

namespace detail {

template <>
inline std::string text_of(const OverflowMode& value) {
  using enum OverflowMode;
  return name_among(value, {{hardware, "hardware"}, {software, "software"}});
}

}  // namespace detail
}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/papi/overflow.ipp"
#endif
