#pragma once

/// @file
/// PAPI as a whole. It starts by itself on first use.
///
/// papiary then calls `PAPI_thread_init`, and PAPI ignores any later call. So an application that
/// wants its own thread ids must make that call first.
///
/// The application may shut PAPI down and start it again between two uses of papiary. A run that
/// was under way then throws, and any other thread that had used papiary gets an error, since PAPI
/// would crash there. For that reason papiary never restarts PAPI itself, except in a forked child.
/// It throws if the application has already done so there.
///
/// PAPI keeps about 400 bytes for each thread that has used it. papiary leaves those of the first
/// 256 threads that end, and frees those of all later ones while it is PAPI's one known user.
/// Freeing them would crash a `PAPI_shutdown` at that moment. So shut a PAPI that papiary has
/// started down with `library::shutdown`, or not while threads are ending.

#include <source_location>

#include "papiary/papi/detail/runtime/site.hpp"
#include "papiary/papi/name.hpp"
#include "papiary/papi/option.hpp"
#include "papiary/papi/scoped_option.hpp"

/// What belongs to PAPI as a whole.
namespace papiary::library {

/// Reads an option. Throws `PapiError` if PAPI cannot be started.
template <class T, OptionAccess Access>
  requires ReadableOption<OptionTag<OptionScope::library, T, Access>>
[[nodiscard]] T get(OptionTag<OptionScope::library, T, Access> option,
                    std::source_location where = std::source_location::current()) {
  return option.read({"library::get", where}, {});
}

/// Writes an option. Throws `PapiError` for a value that PAPI would not survive.
template <class T, OptionAccess Access, ValueFor<T> Given = T>
  requires WritableOption<OptionTag<OptionScope::library, T, Access>>
void set(OptionTag<OptionScope::library, T, Access> option, const Given& value,
         std::source_location where = std::source_location::current()) {
  option.write({"library::set", where}, {}, value);
}

/// Writes an option as `set` does, and puts the old value back when the result is destroyed. If a
/// set is using PAPI's timer then, the old timer is back once that set has stopped. `opt::itimer`
/// and `opt::multiplex_interval` are one option in this.
template <class T, ValueFor<T> Given = T>
[[nodiscard]] ScopedOption<T> scoped(
    OptionTag<OptionScope::library, T, OptionAccess::read_write> option, const Given& value,
    std::source_location where = std::source_location::current()) {
  const detail::Site site{"library::scoped", where};
  const auto write = [&] { option.write(site, {}, value); };
  return ScopedOption<T>{detail::begin_option_loan(site, 0, option.constant, write)};
}

/// Keeps a component from starting, such as one that is slow to. Throws `PapiError` if there is no
/// such component, or if PAPI has started already.
void disable_component(Name name);

/// Closes every set and shuts PAPI down, for good: any later use throws. No program has to call
/// it. Throws `PapiError`, and changes nothing, while a set is running on another thread.
void shutdown(std::source_location where = std::source_location::current());

}  // namespace papiary::library

#ifndef PAPIARY_COMPILED
#include "papiary/papi/library.ipp"
#endif
