#pragma once

/// @file
/// Error classes and codes of your own.

#include <mpi.h>

#include <concepts>
#include <cstddef>
#include <optional>
#include <source_location>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "papiary/mpi/check.hpp"
#include "papiary/mpi/detail/exception_type.hpp"
#include "papiary/mpi/detail/table_limits.hpp"
#include "papiary/mpi/detail/translated_type.hpp"
#include "papiary/mpi/error.hpp"
#include "papiary/mpi/error_code.hpp"
#include "papiary/mpi/exception_types.hpp"

namespace papiary {

/// A library's part of MPI's error table. The table belongs to the process, and a registry is only
/// a name for a part: registries of the same name have the same entries, translations and last
/// messages, however often the objects come and go.
///
/// Any thread that may call MPI may use a registry. Adding and removing need `MPI_Init`; the rest
/// works at any time. A call that throws leaves nothing half-registered.
///
/// A refusal has the class `MPI_ERR_ARG` for a wrong name, text, class, code or type;
/// `MPI_ERR_OTHER` if MPI's table is full or MPI is not running; and
/// `MPI_ERR_UNSUPPORTED_OPERATION` if this MPI cannot remove entries. MPICH has room for 127
/// classes and 2047 codes in a process. On Open MPI, each class also takes one code.
///
/// While papiary registers or removes an entry, or looks up another library's code, errors on
/// `MPI_COMM_WORLD` and `MPI_COMM_SELF` may return on other threads too. Its lock does not cover a
/// library that calls `MPI_Add_error_code` itself at the same time.
class MpiErrorRegistry {
 public:
  /// The longest name of a registry, class or code, in bytes.
  static constexpr std::size_t max_name_size = detail::max_error_name_size;

  /// The longest text, in bytes. Exceptions have the whole text; MPI gets as much as fits: 255
  /// bytes on Open MPI, and 511 on MPICH. A text may have no null character.
  static constexpr std::size_t max_text_size = detail::max_error_text_size;

  /// Calls no MPI function, so a registry may be a static. Throws `MpiError` for a name that is
  /// empty or too long, has a control character, or has a blank at either end; so do the `add`
  /// functions.
  explicit MpiErrorRegistry(std::string_view name,
                            std::source_location where = std::source_location::current());

  /// The registry's name.
  [[nodiscard]] std::string_view name() const noexcept { return name_; }

  /// Registers a class, or returns the class of this name. Checking a code of the class throws
  /// `Exception`, which derives from `MpiError` and inherits its constructors.
  ///
  /// Throws `MpiError` if the name has another text or exception type, or MPI has no room. Give the
  /// same type on every rank, or the ranks would take different `catch` blocks.
  template <MpiErrorType Exception = MpiError>
  MpiErrorClass add_class(std::string_view class_name, std::string_view text,
                          std::source_location where = std::source_location::current()) const {
    return add_class(class_name, text, detail::exception_type<Exception>(), where);
  }

  /// Registers a code in a registered or predefined class or in another library's, or returns the
  /// one of this name. Before 4.2, MPICH's `MPI_Error_string` gives a wrong text, or crashes, for a
  /// code in a predefined class. So give codes that C callers will see a class of their own.
  ///
  /// Throws `MpiError` if the name has another class or text, if `error_class` is no class, or if
  /// MPI has no room.
  MpiErrorCode add_code(const MpiErrorClass& error_class, std::string_view code_name,
                        std::string_view text,
                        std::source_location where = std::source_location::current()) const;

  /// The same for a class that is given by its number, such as `MPI_ERR_IO`.
  MpiErrorCode add_code(int error_class, std::string_view code_name, std::string_view text,
                        std::source_location where = std::source_location::current()) const;

  /// Makes this registry's `to_code` return `code` for `Exception` and the types derived from it.
  /// The most derived match wins. `Exception` may be any type, and need not know of papiary.
  ///
  /// `check` throws `Exception` again, if the code is this registry's own and the type is an
  /// `MpiErrorType` or is made from a `const char*`, whose text it must copy. Throws `MpiError` if
  /// the type has another code or a function, or `code` is no error.
  ///
  /// - Of two unrelated bases, the one translated first wins. Of several types with one code,
  ///   `check` throws the one translated first. That exception has only the message.
  /// - A translation of `std::exception`, `std::runtime_error` or `std::system_error` only replaces
  ///   `MPI_ERR_OTHER`. An `MpiError` changes its code only for a translated type that derives from
  ///   it.
  /// - Another registry, `check_mpi` and `collectively` do not use this code. For the same code on
  ///   every rank, translate the type on each, list it in `collectively`, and call that inside
  ///   `to_code`.
  template <class Exception>
  void translate(const MpiErrorCode& code,
                 std::source_location where = std::source_location::current()) const {
    add_translation(detail::translated_type<std::remove_cvref_t<Exception>>(), code, where);
  }

  /// The same for a code that is given by its number, such as `MPI_ERR_ARG`.
  template <class Exception>
  void translate(int code, std::source_location where = std::source_location::current()) const {
    translate<Exception>(MpiErrorCode{code}, where);
  }

  /// For a type that carries its own code, which `function` reads from the exception, as an `int`
  /// or an `MpiErrorCode`. If the function throws or gives no error, the exception counts as not
  /// translated. `collectively` asks the function too, so the code arrives on every rank.
  ///
  /// The function is kept until the process ends or the type is given another, and several threads
  /// may call it at once. Throws `MpiError` if the type has a fixed code.
  template <class Exception, std::invocable<const Exception&> Function>
    requires std::constructible_from<MpiErrorCode,
                                     std::invoke_result_t<const Function&, const Exception&>>
  void translate(Function function,
                 std::source_location where = std::source_location::current()) const {
    using Type = std::remove_cvref_t<Exception>;
    add_translation(detail::translated_type<Type>(),
                    detail::code_function<Type>(std::move(function)), where);
  }

  /// This registry's class of that name.
  [[nodiscard]] std::optional<MpiErrorClass> find_class(std::string_view class_name) const;

  /// This registry's class with that number.
  [[nodiscard]] std::optional<MpiErrorClass> find_class(int value) const;

  /// This registry's code of that name.
  [[nodiscard]] std::optional<MpiErrorCode> find_code(std::string_view code_name) const;

  /// This registry's code with that number.
  [[nodiscard]] std::optional<MpiErrorCode> find_code(int value) const;

  /// This registry's classes, by name.
  [[nodiscard]] std::vector<MpiErrorClass> classes() const;

  /// This registry's codes, by name.
  [[nodiscard]] std::vector<MpiErrorCode> codes() const;

  /// Whether this MPI can remove classes and codes, as MPI 4.1 can.
  [[nodiscard]] static constexpr bool can_remove() noexcept { return detail::mpi_can_remove; }

  /// Removes a code of this registry, or a class with its codes. MPI then reuses the numbers.
  ///
  /// Throws `MpiError` unless `can_remove()`, for an entry that is not in this registry, and for a
  /// class in which somebody else has a code. On MPICH 5 it also throws in a callback of
  /// `MPI_Finalize`.
  void remove(const MpiErrorCode& class_or_code,
              std::source_location where = std::source_location::current()) const;

  /// Throws unless `rc` is `MPI_SUCCESS`: the type that `translate` gave one of this registry's own
  /// codes, or else what `check_mpi` throws.
  void check(int rc, std::source_location where = std::source_location::current()) const {
    check(rc, std::string_view{}, where);
  }

  /// The same, with a message that starts with `context`.
  void check(int rc, std::string_view context,
             std::source_location where = std::source_location::current()) const {
    if (rc != MPI_SUCCESS) throw_code(rc, context, where);
  }

  /// Calls `function` where no exception may pass, as in a C interface or a callback of MPI.
  /// Returns the code of what the function threw, which is never `MPI_SUCCESS`. Otherwise returns
  /// the function's `int`, or `MPI_SUCCESS` if the function returns nothing. A failure of either
  /// kind is kept for `last_error_message`.
  ///
  /// docs/mpi-errors.md has the code of each exception. A `PapiError` gets a code in the class
  /// "PAPI" of the registry "papiary", which still satisfies `e.code() == PapiErrc::no_event`.
  template <std::invocable Function>
    requires std::is_void_v<std::invoke_result_t<Function>> ||
             std::same_as<std::invoke_result_t<Function>, int>
  [[nodiscard]] int to_code(Function&& function) const noexcept {
    try {
      if constexpr (std::is_void_v<std::invoke_result_t<Function>>) {
        std::forward<Function>(function)();
        return MPI_SUCCESS;
      } else {
        const int rc = std::forward<Function>(function)();
        if (rc != MPI_SUCCESS) note_returned_code(rc);
        return rc;
      }
    } catch (...) {
      return code_of_current_exception();
    }
  }

  /// The same, and a failure also goes to the error handler of `comm`, as in MPI's own functions.
  /// MPI's default handler ends the job. `MPI_COMM_NULL` stands for `MPI_COMM_WORLD`, and no
  /// handler is called when MPI is not running. The handler must not throw. It runs a second time
  /// if an MPI call in the function has called it already.
  template <std::invocable Function>
    requires std::is_void_v<std::invoke_result_t<Function>> ||
             std::same_as<std::invoke_result_t<Function>, int>
  [[nodiscard]] int to_code(MPI_Comm comm, Function&& function) const noexcept {
    const int rc = to_code(std::forward<Function>(function));
    if (rc != MPI_SUCCESS) call_error_handler(comm, rc);
    return rc;
  }

  /// The last failure of this registry's `to_code` on this thread: the exception's message with
  /// those of its causes, or the text of the code that the function returned. The message is empty
  /// before the first failure, and a call that succeeds does not clear it. A failure from
  /// `collectively` reads "rank 1 failed: zero pivot" on every rank, and another rank that failed
  /// adds its own.
  [[nodiscard]] std::string last_error_message() const;

 private:
  MpiErrorClass add_class(std::string_view class_name, std::string_view text,
                          const detail::ExceptionType& type, std::source_location where) const;
  [[nodiscard, gnu::cold]] int code_of_current_exception() const noexcept;
  [[gnu::cold]] void note_returned_code(int rc) const noexcept;
  [[gnu::cold]] static void call_error_handler(MPI_Comm comm, int rc) noexcept;
  [[noreturn, gnu::cold]] void throw_code(int rc, std::string_view context,
                                          std::source_location where) const;
  void add_translation(const detail::TranslatedType& type, const MpiErrorCode& code,
                       std::source_location where) const;
  void add_translation(const detail::TranslatedType& type, const detail::CodeFunction& function,
                       std::source_location where) const;

  std::string name_;
};

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/mpi/error_registry.ipp"
#endif
