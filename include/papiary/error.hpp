#pragma once

/// @file
/// The base of every exception that papiary throws.

#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

#include "papiary/detail/text.hpp"

/// Performance counters through PAPI, and errors through MPI.
namespace papiary {

namespace detail {
struct ErrorAccess;
}

/// The base of `PapiError` and `MpiError`. It is complete when thrown, so it can still be read
/// after PAPI or MPI has ended.
class [[gnu::visibility("default")]] Error : public std::system_error {
 public:
  /// `message` names the call, its subject, the cause and, where one is known, the remedy.
  [[gnu::cold, gnu::noinline]] Error(std::error_code code, std::string_view message,
                                     std::source_location where = std::source_location::current())
      : std::system_error{code},
        text_{where.line() == 0 ? std::string{message}
                                : detail::concat({message, " (at ", where.file_name(), ":",
                                                  detail::decimal(where.line()), ")"})},
        message_size_{message.size()},
        where_{where} {}

  /// The message, followed by the caller's file and line if they are known.
  [[nodiscard]] const char* what() const noexcept override { return text_.what(); }

  /// The message alone.
  [[nodiscard]] std::string_view message() const noexcept { return {what(), message_size_}; }

  /// The place in the caller's code where the failing call was made. Its line is 0 if the call
  /// was an operator, which cannot know its caller.
  [[nodiscard]] const std::source_location& where() const noexcept { return where_; }

 private:
  friend detail::ErrorAccess;
  std::runtime_error text_;  // A string whose copy cannot throw.
  std::size_t message_size_;
  std::source_location where_;
};

namespace detail {

/// Lets an error that has crossed ranks keep its words and its place.
struct ErrorAccess {
  /// " (at file:line)"
  static std::string place(const Error& error) {
    const std::string_view text = error.text_.what();
    // A null character in the message ends the text early.
    return std::string{text.size() < error.message_size_ ? "" : text.substr(error.message_size_)};
  }

  static void reword(Error& error, std::string_view message, std::string_view place) {
    error.text_ = std::runtime_error{concat({message, place})};
    error.message_size_ = message.size();
  }
};

}  // namespace detail
}  // namespace papiary
