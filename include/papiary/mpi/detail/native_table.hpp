#pragma once

// MPI's own table of errors. MPI_Error_string aborts or crashes on many ints, so this file's job
// is to know which ones it can be asked about. Callers hold the lock of the ErrorTable.

#include <mpi.h>

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "papiary/detail/text.hpp"
#include "papiary/mpi/detail/entry.hpp"
#include "papiary/mpi/detail/handler_loan.hpp"
#include "papiary/mpi/detail/runtime.hpp"

namespace papiary::detail {

/// The fields of an error value in MPICH.
struct MpichValue {
  static constexpr int dynamic_bit = 0x40000000;
  static constexpr int last_class = 127;
  static constexpr int last_code = 2047;

  int value;

  [[nodiscard]] bool is_dynamic() const noexcept { return value >= dynamic_bit; }
  [[nodiscard]] int class_index() const noexcept { return value & last_class; }
  /// The number of an added code, or of one of MPICH's own messages.
  [[nodiscard]] int code_index() const noexcept { return (value >> 8) & last_code; }
  /// Set in the codes of failed calls. An added code that reaches them is past the last.
  [[nodiscard]] bool has_call_bits() const noexcept { return (value & 0x3ff80000) != 0; }
};

inline int last_used_code() noexcept {
  int* last = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, static_cast<void*>(&last), &found);
  return found != 0 ? *last : MPI_ERR_LASTCODE;
}

inline int mpich_classes_added() noexcept {
  const MpichValue last{last_used_code()};
  return last.is_dynamic() ? last.class_index() : 0;
}

/// Makes calls on MPI's table return their errors, which are raised on WORLD or on SELF.
class TableErrorsReturn {
 public:
  // MPICH 5 turns to WORLD's handler until SELF's is first set, even to its default. A program may
  // rely on that, so SELF is left in that state; NativeTable asks nothing that it expects to fail.
  TableErrorsReturn() {
    const HandlerOwner self = comm_owner(MPI_COMM_SELF);
    if (handler_loans().self_was_lent || !is_mpich() || !self.has(MPI_ERRORS_ARE_FATAL)) {
      self_.emplace(self);
    }
  }

 private:
  HandlerLoan world_{comm_owner(MPI_COMM_WORLD)};
  std::optional<HandlerLoan> self_;
};

/// Gives MPI as much of the text as it holds. Open MPI refuses more.
inline int set_native_text(int value, std::string_view text) {
  const std::string part{utf8_prefix(text, MPI_MAX_ERROR_STRING - 1)};
  return MPI_Add_error_string(value, part.c_str());
}

inline std::string native_text(int value) {
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  if (MPI_Error_string(value, text.data(), &length) != MPI_SUCCESS) return {};
  return text.substr(0, text.find('\0'));
}

inline int native_class(int value) noexcept {
  int error_class = MPI_ERR_UNKNOWN;
  MPI_Error_class(value, &error_class);
  return error_class;
}

/// What MPICH noted about the call that failed with `code`, or nothing.
inline std::string mpich_error_stack(MpichValue code) {
  // MPICH looks the index up without checking it. These are the table's sizes in 4.0.2 and 5.0.2.
  const int messages = mpich_major_version() < 5 ? 1033 : 1234;
  if (!code.has_call_bits() || code.code_index() > messages) return {};

  // The class's text comes first. A stack of "(unknown)" is what MPICH invents for any int.
  const std::string text = native_text(code.value);
  const auto end_of_class = text.find(", ");
  if (end_of_class == std::string::npos || text.find(":\n(unknown)") != std::string::npos)
    return {};
  return std::string{trimmed(std::string_view{text}.substr(end_of_class))};
}

/// Takes values from MPI's table and gives them back. MPICH 4 and 5 go on past their last code with
/// values that crash MPI_Error_string, and each request that they refuse adds to a double free in
/// MPI_Finalize. So a table that is known to be full is not asked.
class NativeTable {
 public:
  /// A new code of the class, or a new class. Nothing if MPI has no room.
  std::optional<int> add(std::optional<int> error_class, std::string_view text) {
    const TableErrorsReturn guard;
    const std::optional<int> value = error_class ? add_code(*error_class) : add_class();
    if (!value || set_native_text(*value, text) == MPI_SUCCESS) return value;
    remove_error_value(*value, !error_class);
    return std::nullopt;
  }

  /// Returns MPI's verdict. If it refuses, the entry stays whole.
  int remove(const Entry& entry) {
    const HandlerLoan world{comm_owner(MPI_COMM_WORLD)};
    const HandlerLoan self{comm_owner(MPI_COMM_SELF)};
    if (const int rc = remove_error_string(entry.value); rc != MPI_SUCCESS) return rc;
    if (const int rc = remove_error_value(entry.value, entry.is_class()); rc != MPI_SUCCESS) {
      set_native_text(entry.value, entry.text);
      return rc;
    }
    if (entry.is_class()) {
      ++removed_classes_;
    } else {
      removed_codes_.insert(MpichValue{entry.value}.code_index());
      out_of_codes_ = false;
    }
    return MPI_SUCCESS;
  }

  /// Whether MPICH has this added class. MPICH 5 has none in the callbacks of MPI_Finalize.
  bool mpich_has_class(int error_class) {
    const int index = MpichValue{error_class}.class_index();
    if (index == 0 || index > mpich_classes_added()) return false;
    return !mpi_can_remove || next_mpich_code_index(error_class) != 0;
  }

  /// Whether MPICH has given out a code with this index. False where that cannot be found out.
  bool mpich_has_code(int index) {
    return mpi_can_remove && index != 0 && !was_removed(index) &&
           index < next_mpich_code_index(MPI_ERR_OTHER);
  }

  [[nodiscard]] bool was_removed(int code_index) const {
    return removed_codes_.contains(code_index);
  }

 private:
  std::optional<int> add_class() {
    if (is_mpich() && removed_classes_ == 0 && mpich_classes_added() == MpichValue::last_class) {
      return std::nullopt;
    }
    int value = 0;
    const bool added = MPI_Add_error_class(&value) == MPI_SUCCESS;
    removed_classes_ = added ? std::max(removed_classes_ - 1, 0) : 0;
    return added ? std::optional{value} : std::nullopt;
  }

  std::optional<int> add_code(int error_class) {
    // A value past the last cannot be removed, and would keep its class from being removed.
    if (mpi_can_remove && is_mpich()) next_mpich_code_index(MPI_ERR_OTHER);
    const std::optional<int> value = take_code(error_class);
    if (value) removed_codes_.erase(MpichValue{*value}.code_index());
    return value;
  }

  std::optional<int> take_code(int error_class) {
    int value = 0;
    if (out_of_codes_ || MPI_Add_error_code(error_class, &value) != MPI_SUCCESS)
      return std::nullopt;
    out_of_codes_ = is_mpich() && MpichValue{value}.has_call_bits();
    return out_of_codes_ ? std::nullopt : std::optional{value};
  }

  // The index that a new code of the class would get, or 0 if MPICH has no such class.
  int next_mpich_code_index(int error_class) {
    const TableErrorsReturn guard;
    const std::optional<int> value = take_code(error_class);
    if (!value) return out_of_codes_ ? MpichValue::last_code + 1 : 0;
    remove_error_value(*value, false);
    return MpichValue{*value}.code_index();
  }

  int removed_classes_ = 0;      // How many of those that papiary removed are still free.
  std::set<int> removed_codes_;  // By MPICH's index. Asking for the text of one would crash.
  bool out_of_codes_ = false;
};

}  // namespace papiary::detail
