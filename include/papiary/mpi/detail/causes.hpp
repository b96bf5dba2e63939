#pragma once

// Reading any exception and its nested causes. Types are found by catching, since dynamic_cast and
// std::rethrow_if_nested need RTTI.

#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "papiary/detail/text.hpp"
#include "papiary/error.hpp"

namespace papiary::detail {

/// The result of `read` for the exception, or nothing if the exception is not an `Exception`.
template <class Exception, class Read>
auto read_as(const std::exception_ptr& thrown, Read read)
    -> std::optional<std::invoke_result_t<Read, const Exception&>> {
  try {
    std::rethrow_exception(thrown);
  } catch (const Exception& exception) {
    return read(exception);
  } catch (...) {
    return std::nullopt;
  }
}

template <class Exception>
bool is_a(const std::exception_ptr& thrown) noexcept {
  return read_as<Exception>(thrown, [](const Exception&) { return true; }).has_value();
}

inline std::exception_ptr nested_in(const std::exception_ptr& thrown) noexcept {
  const auto nested = [](const std::nested_exception& outer) { return outer.nested_ptr(); };
  return read_as<std::nested_exception>(thrown, nested).value_or(nullptr);
}

/// The exception that is being handled. An exception of another language has no exception_ptr, and
/// gets a placeholder, so the result is never null.
inline std::exception_ptr caught_exception() noexcept {
  struct Foreign {};
  const std::exception_ptr current = std::current_exception();
  return current ? current : std::make_exception_ptr(Foreign{});
}

/// Marks the exceptions that the ranks throw when they fail together. Such an exception only
/// repeats a failure. On a rank that failed, that rank's own exception is the nested cause; on the
/// other ranks the chain of causes ends without one.
struct [[gnu::visibility("default")]] Relayed {};

/// Marks a type from the caller's list. Its cause is the `CollectiveError`, which has the same
/// words and also the rank.
struct [[gnu::visibility("default")]] RelayedListedType : Relayed {};

/// The `CollectiveError` behind a listed type, or else `thrown` itself.
inline std::exception_ptr behind_listed_type(const std::exception_ptr& thrown) noexcept {
  const std::exception_ptr cause = is_a<RelayedListedType>(thrown) ? nested_in(thrown) : nullptr;
  return cause ? cause : thrown;
}

/// The first exception in the chain that is not `Relayed`, or null on a rank that did not fail.
inline std::exception_ptr behind_relays(std::exception_ptr thrown) noexcept {
  while (thrown && is_a<Relayed>(thrown)) thrown = nested_in(thrown);
  return thrown;
}

/// Whether this rank threw only because another rank failed.
inline bool is_second_hand(const std::exception_ptr& thrown) noexcept {
  for (std::exception_ptr link = thrown; link; link = nested_in(link)) {
    link = behind_relays(link);
    if (!link) return true;
  }
  return false;
}

/// This rank's own exception behind any `Relayed` ones, or else `thrown` itself.
inline std::exception_ptr own_exception(const std::exception_ptr& thrown) noexcept {
  const std::exception_ptr own = thrown ? behind_relays(thrown) : nullptr;
  return own ? own : thrown;
}

inline constexpr const char* not_a_std_exception = "an exception that is not a std::exception";
inline constexpr const char* no_memory_for_words = "no memory to describe the error";

/// The two parts of a `what()`.
struct Wording {
  std::string message;
  std::string place;  // " (at file:line)", or empty.
};

inline Wording wording_of(const std::exception_ptr& thrown) {
  const auto what = [](const std::exception& known) { return std::string{known.what()}; };
  Wording wording{read_as<std::exception>(thrown, what).value_or(not_a_std_exception), {}};
  const std::string place = read_as<Error>(thrown, ErrorAccess::place).value_or("");
  if (wording.message.ends_with(place)) {
    wording.message.resize(wording.message.size() - place.size());
    wording.place = place;
  }
  return wording;
}

/// "no checkpoint; caused by: quota exceeded", with the outermost place that is known. A failure of
/// this rank's own is told without the `Relayed` exceptions that repeat it.
inline Wording wording_with_causes(const std::exception_ptr& thrown) {
  std::exception_ptr link = behind_listed_type(own_exception(thrown));
  Wording all = wording_of(link);
  while (!is_a<Relayed>(link) && (link = nested_in(link))) {
    link = behind_listed_type(own_exception(link));
    const Wording cause = wording_of(link);
    all.message += concat({"; caused by: ", cause.message});
    if (all.place.empty()) all.place = cause.place;
  }
  return all;
}

/// The message and causes as a caller should see them: a failure that the ranks have agreed on
/// names its rank, on that rank too, and a second rank that failed adds its own words.
inline std::string message_for_caller(const std::exception_ptr& thrown) {
  std::exception_ptr link = behind_listed_type(thrown);
  std::string message = wording_of(link).message;
  while (!is_a<Relayed>(link) && nested_in(link)) {
    link = behind_listed_type(nested_in(link));
    message += concat({"; caused by: ", wording_of(link).message});
  }
  if (!nested_in(link)) return message;
  const std::string own = wording_with_causes(nested_in(link)).message;
  const bool is_told = message.find(concat({": ", own})) != std::string::npos;
  return is_told ? message : concat({message, "; on this rank: ", own});
}

}  // namespace papiary::detail
