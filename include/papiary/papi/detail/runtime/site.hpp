#pragma once

#include <cerrno>
#include <cstring>
#include <initializer_list>
#include <source_location>
#include <string>
#include <string_view>

#include "papiary/detail/text.hpp"
#include "papiary/papi/error.hpp"

namespace papiary::detail {

// One piece of a message. Numbers are spelt only once the message is needed, which keeps the code
// at each place that can fail small and quick to compile.
class Piece {
 public:
  Piece(const char* text) noexcept : text_{text} {}
  Piece(std::string_view text) noexcept : text_{text} {}
  Piece(const std::string& text) noexcept : text_{text} {}
  template <class Number>
    requires std::is_integral_v<Number>
  Piece(Number number) noexcept : number_{static_cast<long long>(number)}, is_number_{true} {}

  void append_to(std::string& message) const {
    if (is_number_) {
      message += decimal(number_);
    } else {
      message += text_;
    }
  }

 private:
  std::string_view text_;
  long long number_ = 0;
  bool is_number_ = false;
};

// A call into papiary, as the user wrote it: what every error message starts and ends with.
class Site {
 public:
  constexpr Site(const char* name, std::source_location where) noexcept
      : name_{name}, where_{where} {}

  [[noreturn, gnu::cold]] void fail(PapiErrc cause, std::initializer_list<Piece> pieces) const {
    std::string message = concat({name_, ": "});
    for (const Piece& piece : pieces) piece.append_to(message);
    throw PapiError{cause, message, where_};
  }

  // For a failure that papiary knows no better cause for than PAPI's own.
  [[noreturn, gnu::cold]] void fail(int status, const char* function) const {
    const bool system = status == PAPI_ESYS;
    fail(static_cast<PapiErrc>(status), {function, " failed: ", papi_error_text(status),
                                         system ? ": " : "", system ? std::strerror(errno) : ""});
  }

  int check(int status, const char* function) const {
    if (status < 0) fail(status, function);
    return status;
  }

  [[nodiscard]] std::source_location where() const noexcept { return where_; }

 private:
  const char* name_;
  std::source_location where_;
};

}  // namespace papiary::detail
