#pragma once

#include "papiary/papi/event_set.hpp"

#include "papiary/papi/detail/sets/user_set.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE EventSet::EventSet(std::initializer_list<Name> names, Where where)
    : EventSet{} {
  open(detail::copied_names(names), where);
}

PAPIARY_DETAIL_INLINE EventSet::EventSet(Component component, Where where) : EventSet{} {
  const detail::Call call{"EventSet", where};
  user_set(where).bind(call, component.index(), "a set");
}

PAPIARY_DETAIL_INLINE EventSet& EventSet::operator=(EventSet&& other) noexcept {
  EventSet taken{std::move(other)};
  std::swap(counters_, taken.counters_);
  return *this;
}

PAPIARY_DETAIL_INLINE EventSet::~EventSet() { delete user_set(); }

PAPIARY_DETAIL_INLINE void EventSet::add(Name name) {
  const detail::Call call{"EventSet::add", name.where()};
  user_set(name.where()).add(call, detail::event_of(detail::look_up(call, name.text())));
}

PAPIARY_DETAIL_INLINE void EventSet::remove(Name name) {
  const detail::Call call{"EventSet::remove", name.where()};
  detail::Recipe recipe = user_set(name.where()).draft(call);
  const std::size_t position = detail::position_of(call, recipe.events, name.text());
  for (const auto& trigger : recipe.triggers) {
    if (trigger->event != recipe.events[position]) continue;
    call.fail(PapiErrc::conflict, {name.text(), " has an Overflow or a Sampler. End that first"});
  }
  recipe.events.erase(recipe.events.begin() + static_cast<std::ptrdiff_t>(position));
  user_set()->change(call, std::move(recipe));
}

PAPIARY_DETAIL_INLINE Counts EventSet::read(Where where) const {
  if (!user_set()) fail_to_read(PAPI_ENOTRUN, where);
  return {user_set()->events(), user_set()->checked_read({"EventSet::read", where})};
}

PAPIARY_DETAIL_INLINE void EventSet::reset(Where where) {
  if (user_set() && user_set()->was_started()) user_set()->reset({"EventSet::reset", where});
}

PAPIARY_DETAIL_INLINE void EventSet::accumulate(Counts& totals, Where where) {
  const detail::Site site{"EventSet::accumulate", where};
  user_set(where).require_running(site);
  if (totals.size() == 0) totals = {user_set()->events(), std::vector<long long>(size())};
  if (totals.events_ != user_set()->events()) {
    site.fail(PapiErrc::invalid_argument, {"the totals are those of other events"});
  }
  accumulate(totals.values_, where);
}

PAPIARY_DETAIL_INLINE void EventSet::accumulate(std::span<long long> totals, Where where) {
  user_set(where).accumulate({"EventSet::accumulate", where}, totals);
}

PAPIARY_DETAIL_INLINE void EventSet::write(std::span<const long long> values, Where where) {
  user_set(where).write({"EventSet::write", where}, values);
}

PAPIARY_DETAIL_INLINE std::span<const Event> EventSet::events() const& noexcept {
  return user_set() ? std::span<const Event>{user_set()->events()} : std::span<const Event>{};
}

PAPIARY_DETAIL_INLINE std::vector<UnavailableEvent> EventSet::unavailable() const {
  return user_set() ? user_set()->unavailable : std::vector<UnavailableEvent>{};
}

PAPIARY_DETAIL_INLINE bool EventSet::running() const noexcept {
  return user_set() && user_set()->running();
}

PAPIARY_DETAIL_INLINE int EventSet::native_handle() const {
  return user_set() ? user_set()->native_handle() : PAPI_NULL;
}

PAPIARY_DETAIL_INLINE void EventSet::open(const std::vector<std::string>& names, Where where) {
  const detail::Call call{"EventSet", where};
  detail::Recipe recipe{where};
  for (const std::string& name : names) detail::add_named(call, recipe, name);
  user_set(where).change(call, std::move(recipe));
}

PAPIARY_DETAIL_INLINE void EventSet::open(std::span<const int> codes, Where where) {
  std::vector<std::string> names;
  names.reserve(codes.size());
  for (const int code : codes) names.push_back(Event{code, where}.name());
  open(names, where);
}

PAPIARY_DETAIL_INLINE void EventSet::open_available(const std::vector<std::string>& names,
                                                    Where where) {
  detail::UserSet& set = user_set(where);
  set.may_be_empty = true;
  for (const std::string& name : names) {
    Availability availability = probe({name, where});
    try {
      if (availability) {
        const detail::Call call{"EventSet::of_available", where};
        const Event event = detail::event_of(detail::look_up(call, name));
        if (!set.recipe().has(event)) set.add(call, event);
      }
    } catch (const PapiError& error) {
      availability = Availability{error};
    }
    if (!availability) set.unavailable.push_back({name, availability});
  }
}

PAPIARY_DETAIL_INLINE void EventSet::set_option(
    detail::FunctionRef<const detail::Site&, detail::Recipe&> change, Where where) {
  user_set(where).set({"EventSet::set", where}, change);
}

PAPIARY_DETAIL_INLINE void EventSet::abandon() noexcept {
  if (user_set() != nullptr) user_set()->abandon();
}

PAPIARY_DETAIL_INLINE const detail::Recipe& EventSet::recipe() const {
  static const auto& empty = *new detail::Recipe;  // Never destroyed: sets may live in statics.
  return user_set() != nullptr ? user_set()->recipe() : empty;
}

PAPIARY_DETAIL_INLINE detail::UserSet* EventSet::user_set() const noexcept {
  return static_cast<detail::UserSet*>(counters_);
}

PAPIARY_DETAIL_INLINE detail::UserSet& EventSet::user_set(Where where) {
  if (counters_ == nullptr) counters_ = new detail::UserSet{"EventSet", where};
  return *user_set();
}

// An empty set that nobody expects to be empty would leave the buffer of a `read` as it was.
[[gnu::noinline]] PAPIARY_DETAIL_INLINE int EventSet::prepare_start(Where where) {
  const detail::Site site{"EventSet::start", where};
  if (size() == 0 && !user_set(where).may_be_empty) {
    site.fail(PapiErrc::invalid_argument, {"the set has no events"});
  }
  return user_set()->prepare_start(site);
}

[[gnu::noinline]] PAPIARY_DETAIL_INLINE int EventSet::prepare_measure(Where where) {
  return user_set(where).prepare_start({"EventSet::measure", where});
}

[[gnu::noinline]] PAPIARY_DETAIL_INLINE Counts EventSet::stop_slowly(const char* call,
                                                                     Where where) {
  const std::vector<long long>& values = user_set(where).stop({call, where});
  return {user_set()->events(), values};
}

[[gnu::noinline]] PAPIARY_DETAIL_INLINE Counts EventSet::finish_stop(int status, const char* call,
                                                                     Where where) {
  return {user_set()->events(), user_set()->finish_quick_stop({call, where}, status)};
}

PAPIARY_DETAIL_INLINE void EventSet::stop_slowly(std::span<long long> values, Where where) {
  const detail::Site site{"EventSet::stop", where};
  if (running() && values.size() < size()) user_set()->fail(site, PAPI_EBUF);
  for (std::size_t i = 0; const long long value : user_set(where).stop(site)) values[i++] = value;
}

PAPIARY_DETAIL_INLINE void EventSet::finish_stop(int status, std::span<long long> values,
                                                 Where where) {
  const std::vector<long long>& counts =
      user_set()->finish_quick_stop({"EventSet::stop", where}, status);
  for (std::size_t i = 0; i < counts.size(); ++i) values[i] = counts[i];
}

[[gnu::noinline]] PAPIARY_DETAIL_INLINE int EventSet::read_slowly(const detail::QuickPath& counters,
                                                                  std::span<long long> values,
                                                                  pid_t thread) {
  return detail::SetReader::read_slowly(counters, values, thread);
}

PAPIARY_DETAIL_INLINE std::error_code EventSet::cause_of(int status) const noexcept {
  return {user_set() != nullptr ? user_set()->cause_of(status) : status, detail::papi_category()};
}

[[gnu::noinline]] PAPIARY_DETAIL_INLINE void EventSet::start_another_way(int status,
                                                                         const char* call,
                                                                         Where where) {
  user_set()->start_another_way({call, where}, status);
}

PAPIARY_DETAIL_INLINE void EventSet::fail_to_read(int status, Where where) const {
  const detail::Site site{"EventSet::read", where};
  if (user_set() != nullptr) user_set()->fail(site, status, "PAPI_read");
  detail::fail_in_run(site, detail::Recipe{}, status, "", "");
}

}  // namespace papiary
