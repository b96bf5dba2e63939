#pragma once

#include "papiary/papi/overflow.hpp"

#include <papi.h>
#include <sched.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <span>
#include <string>

#include "papiary/papi/detail/sets/user_set.hpp"

namespace papiary {
namespace detail {

class Subscription final : public Trigger {
 public:
  Subscription(Event on, int threshold, OverflowMode mode,
               std::unique_ptr<OverflowHandler> handler) noexcept
      : Trigger{on, mode == OverflowMode::software},
        threshold_{threshold},
        handler_{std::move(handler)} {
    keep_loaded(reinterpret_cast<const void*>(dispatch));
  }

  void arm(const Call& call, int set) override {
    own_sets();  // The first look-up in a module must not come in a signal handler.
    if (!timer_driven) require_free_signal(call, component_at(cpu_component).hardware_intr_sig);
    const int flags = timer_driven ? PAPI_OVERFLOW_FORCE_SW : 0;
    const int status =
        PAPI_overflow(set, code_to_count(call, record_of(event)), threshold_, flags, dispatch);
    if (status == PAPI_ENOSUPP) {
      call.fail(PapiErrc::not_supported,
                {event.name(), " cannot interrupt on this machine. Use OverflowMode::software"});
    }
    call.check(status, "PAPI_overflow");
  }

  // Afterwards the handler has been destroyed. The set keeps the subscription until its next
  // rebuild.
  void cancel() noexcept {
    cancelled = true;
    while (calls_in_flight_ != 0) sched_yield();
    handler_.reset();
  }

 private:
  // PAPI keeps one handler for a whole set, and passes it only the set's number.
  static void dispatch(int id, void* address, long long bits, void* /*context*/) noexcept {
    const int saved_errno = errno;
    int indices[64];
    int count = std::size(indices);
    const auto* const set = static_cast<const Handle*>(
        id > 0 && id < max_handles ? own_sets()[static_cast<std::size_t>(id)] : nullptr);
    if (set != nullptr && PAPI_get_overflow_event_index(id, bits, indices, &count) == PAPI_OK) {
      for (const int index : std::span{indices, static_cast<std::size_t>(count)}) {
        const Event& event = set->recipe().events[static_cast<std::size_t>(index)];
        for (const auto& trigger : set->recipe().triggers) {
          if (trigger->event != event) continue;
          static_cast<Subscription&>(*trigger).deliver(address);
        }
      }
    }
    errno = saved_errno;
  }

  void deliver(const void* address) noexcept {
    ++calls_in_flight_;
    if (!cancelled) handler_->handle({event, address});
    --calls_in_flight_;
  }

  int threshold_;
  std::unique_ptr<OverflowHandler> handler_;
  std::atomic<int> calls_in_flight_{0};
};

// The event of the recipe that `name` stands for, if it can take this overflow.
inline Event overflow_event(const Call& call, const Recipe& recipe, Name name, long long threshold,
                            OverflowMode mode) {
  const Event event = recipe.events[position_of(call, recipe.events, name.text())];
  if (threshold < 1 || threshold > INT_MAX) {
    call.fail(PapiErrc::invalid_argument,
              {"the threshold is ", threshold, "; it must be from 1 to ", INT_MAX});
  }
  // The sde component, for one, takes a lock in its signal handler that a read may be holding.
  if (recipe.component != cpu_component) {
    call.fail(PapiErrc::not_supported, {"only the CPU component's events can overflow, and ",
                                        event.name(), " is not among them"});
  }
  if (papi_lacks_cpu()) fail_unknown_cpu(call, "an Overflow or a Sampler");
  PAPI_event_info_t info;
  const int code = code_of(call, record_of(event));
  if (!is_native(code) && PAPI_get_event_info(code, &info) == PAPI_OK && info.count > 1) {
    call.fail(PapiErrc::not_supported, {event.name(), " is derived from several events and cannot ",
                                        "overflow. Use one of them, such as ", info.name[0]});
  }
  for (const auto& other : recipe.triggers) {
    if (other->event == event) {
      call.fail(PapiErrc::conflict, {event.name(), " has an Overflow or a Sampler already"});
    }
    if (other->timer_driven != (mode == OverflowMode::software)) {
      call.fail(PapiErrc::bad_combination, {"all overflows of one set need the same OverflowMode"});
    }
    // The kernel keeps each clock apart from other events, and would not resume the second.
    if (!other->timer_driven &&
        (is_kernel_clock(event.name()) || is_kernel_clock(other->event.name()))) {
      call.fail(PapiErrc::bad_combination,
                {"a clock must be the only event of its set that overflows"});
    }
  }
  return event;
}

}  // namespace detail

PAPIARY_DETAIL_INLINE Overflow::Overflow(std::unique_ptr<detail::OverflowHandler> handler,
                                         EventSet& set, Name event, long long threshold,
                                         OverflowMode mode) {
  const detail::Call call{"Overflow", event.where()};
  detail::UserSet& user = set.user_set(event.where());
  detail::Recipe recipe = user.draft(call);
  const Event checked = detail::overflow_event(call, recipe, event, threshold, mode);
  const auto subscription = std::make_shared<detail::Subscription>(
      checked, static_cast<int>(threshold), mode, std::move(handler));
  recipe.triggers.push_back(subscription);
  user.change(call, std::move(recipe));
  subscription_ = {subscription.get(), Cancel{subscription}};
}

PAPIARY_DETAIL_INLINE void Overflow::Cancel::operator()(
    detail::Subscription* subscription) const noexcept {
  subscription->cancel();
}

}  // namespace papiary
