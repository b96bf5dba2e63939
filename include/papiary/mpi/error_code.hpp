#pragma once

/// @file
/// MPI's error classes and codes, as values.

#include <compare>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "papiary/printing.hpp"

namespace papiary {

namespace detail {
struct Entry;
struct EntryAccess;
}  // namespace detail

/// A kind of error: predefined, such as `MPI_ERR_IO`, or registered. The object can still be read
/// after MPI has ended, and `<<` prints its text and name.
class [[gnu::visibility("default")]] MpiErrorClass {
 public:
  /// The class with this number. Any number is accepted here; `add_code` refuses one that is no
  /// class.
  explicit MpiErrorClass(int value);

  /// A copy. There is no move, so no `MpiErrorClass` is ever empty.
  MpiErrorClass(const MpiErrorClass&) = default;

  /// Becomes a copy.
  MpiErrorClass& operator=(const MpiErrorClass&) = default;

  /// MPI's number for the class. A registered class may have other numbers on other ranks.
  [[nodiscard]] int value() const noexcept;

  /// The registered name, or a name such as "MPI_ERR_IO". Empty for another library's class.
  [[nodiscard]] std::string_view name() const noexcept;

  /// The class's whole text.
  [[nodiscard]] std::string_view message() const noexcept;

  /// Whether both are the same class.
  bool operator==(const MpiErrorClass& other) const noexcept { return value() == other.value(); }

  /// Whether the number is this class, as in `e.error_class() == MPI_ERR_RANK`, or is what
  /// `to_code` returns for this class. On Open MPI that is a code which stands in for the class, so
  /// test `rc == error_class`, and not `rc == error_class.value()`.
  bool operator==(int number) const noexcept;

 private:
  friend detail::EntryAccess;
  explicit MpiErrorClass(std::shared_ptr<const detail::Entry> entry) noexcept
      : entry_{std::move(entry)} {}

  std::shared_ptr<const detail::Entry> entry_;
};

/// One error within a class. As in MPI, a class is a code too. The object can still be read after
/// MPI has ended, `<<` prints its text and names, and it can be the key of any map.
class [[gnu::visibility("default")]] MpiErrorCode {
 public:
  /// `MPI_SUCCESS`.
  MpiErrorCode();

  /// The meaning of a return code. A number that means nothing is in the class `MPI_ERR_UNKNOWN`.
  ///
  /// The text is
  /// - for a predefined class, papiary's own, which is the same on every MPI;
  /// - for the code of a failed call, that of its class, with MPICH's error stack while MPICH still
  ///   has it. With a statically linked MPICH, some errors lose their stack;
  /// - for another library's code, MPI's while MPI runs. Before 4.2, MPICH has none for a code that
  ///   was added to a predefined class.
  ///
  /// To identify another library's number, papiary may add a code of its own: on Open MPI one for
  /// each class that is checked, and on an MPICH that cannot remove codes (3.4, and Intel MPI
  /// 2021.13) 32 at most. Later codes then get other numbers on that rank. After those 32, codes
  /// that another library adds to papiary's classes show no text, and a junk number in that
  /// library's own class can crash MPICH.
  explicit MpiErrorCode(int value);

  /// A class, as the code that says no more than the class does.
  MpiErrorCode(const MpiErrorClass& error_class) noexcept;

  /// A copy. There is no move, so no `MpiErrorCode` is ever empty.
  MpiErrorCode(const MpiErrorCode&) = default;

  /// Becomes a copy.
  MpiErrorCode& operator=(const MpiErrorCode&) = default;

  /// MPI's number for the code. A registered code may have other numbers on other ranks.
  [[nodiscard]] int value() const noexcept;

  /// The class that the code belongs to.
  [[nodiscard]] MpiErrorClass error_class() const noexcept;

  /// The registered name, or the name of a predefined class. Otherwise empty.
  [[nodiscard]] std::string_view name() const noexcept;

  /// The code's whole text. Empty if no text is known.
  [[nodiscard]] std::string_view message() const noexcept;

  /// Whether both are the same code.
  bool operator==(const MpiErrorCode& other) const noexcept { return value() == other.value(); }

  /// Whether a return code is this code, as in `rc == diverged`.
  bool operator==(int number) const noexcept;

  /// Whether an exception carries this code, as in `e.code() == diverged`, whichever shared library
  /// threw the exception.
  bool operator==(const std::error_code& code) const noexcept;

  /// Orders by `value()`, so the order of registered codes may differ between ranks.
  std::strong_ordering operator<=>(const MpiErrorCode& other) const noexcept {
    return value() <=> other.value();
  }

  /// What `code()` gives for an `MpiError` with this code. It is false only for `MPI_SUCCESS`.
  operator std::error_code() const noexcept;

 private:
  friend detail::EntryAccess;
  explicit MpiErrorCode(std::shared_ptr<const detail::Entry> entry) noexcept
      : entry_{std::move(entry)} {}

  std::shared_ptr<const detail::Entry> entry_;
};

namespace detail {

[[nodiscard]] std::string description(const MpiErrorCode& code);

template <>
inline std::string text_of(const MpiErrorCode& value) {
  return description(value);
}

template <>
inline std::string text_of(const MpiErrorClass& value) {
  return description(value);
}

}  // namespace detail
}  // namespace papiary

/// @cond
template <>
struct std::hash<papiary::MpiErrorCode> {
  std::size_t operator()(const papiary::MpiErrorCode& code) const noexcept {
    return static_cast<std::size_t>(code.value());
  }
};
/// @endcond

#ifndef PAPIARY_COMPILED
#include "papiary/mpi/error_code.ipp"
#endif
