#pragma once

// The exception types that a caller lists for `collectively`, and how each rank makes such an
// exception again from the code, the message and the members.

#include <concepts>
#include <exception>
#include <optional>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "papiary/error.hpp"
#include "papiary/mpi/detail/causes.hpp"
#include "papiary/mpi/detail/listed_members.hpp"
#include "papiary/mpi/exception_types.hpp"

namespace papiary::detail {

/// What travels of an exception of a listed type.
struct ListedContent {
  Wording wording;
  std::string members;
};

template <ListableException Exception>
std::optional<ListedContent> content_as(const std::exception_ptr& thrown) {
  return read_as<Exception>(thrown, [&](const Exception& exception) -> ListedContent {
    if constexpr (std::derived_from<Exception, Error>) {
      return {wording_of(thrown), packed_members(exception)};
    } else {
      return {{std::string{exception.what()}, {}}, packed_members(exception)};
    }
  });
}

template <ListableException Exception>
Exception constructed(const MpiErrorCode& code, const std::string& message,
                      std::source_location where) {
  if constexpr (MpiErrorType<Exception>) {
    return Exception(code, message, where);
  } else {
    // NOLINTNEXTLINE(readability-redundant-string-cstr): the type may take nothing else.
    return Exception(message.c_str());
  }
}

// A constructor may add words to the message, such as a prefix, that the message has already. So
// the base class that holds the message is overwritten afterwards.
template <ListableException Exception>
Exception remade(const MpiErrorCode& code, const ListedContent& content,
                 std::source_location where) {
  const Wording& wording = content.wording;
  auto exception = constructed<Exception>(code, wording.message, where);
  unpack_members(content.members, exception, code);
  if constexpr (std::derived_from<Exception, MpiError>) {
    static_cast<MpiError&>(exception) = MpiError{code, {}, where};
  }
  if constexpr (std::derived_from<Exception, Error>) {
    ErrorAccess::reword(exception, wording.message, wording.place);
  } else if constexpr (std::derived_from<Exception, std::runtime_error>) {
    static_cast<std::runtime_error&>(exception) = std::runtime_error{wording.message};
  } else if constexpr (std::derived_from<Exception, std::logic_error>) {
    static_cast<std::logic_error&>(exception) = std::logic_error{wording.message};
  }
  return exception;
}

template <class Exception, class Mark>
struct RelayedAs : Exception, Mark {
  explicit RelayedAs(const Exception& base) : Exception(base) {}
};

/// Throws the exception, with the mark, and with `nested` as its cause unless `nested` is null. A
/// final type can have neither the mark nor the cause.
template <std::derived_from<Relayed> Mark, class Exception>
[[noreturn]] void relay(const Exception& exception, const std::exception_ptr& nested) {
  if constexpr (std::is_final_v<Exception>) {
    throw Exception(exception);
  } else {
    if (!nested) throw RelayedAs<Exception, Mark>{exception};
    try {
      std::rethrow_exception(nested);
    } catch (...) {
      std::throw_with_nested(RelayedAs<Exception, Mark>{exception});
    }
  }
}

/// One type of the caller's list. Only the position in the list travels, since all ranks have the
/// same list.
struct ListedType {
  /// Empty unless the exception is of this type.
  std::optional<ListedContent> (*content)(const std::exception_ptr&);
  /// Throws this type, with the exception that is being handled as the cause.
  void (*raise)(const MpiErrorCode&, const ListedContent&, std::source_location);
};

template <ListableException Exception>
constexpr ListedType listed_type() noexcept {
  return {content_as<Exception>,
          [](const MpiErrorCode& code, const ListedContent& content, std::source_location where) {
            relay<RelayedListedType>(remade<Exception>(code, content, where),
                                     std::current_exception());
          }};
}

}  // namespace papiary::detail
