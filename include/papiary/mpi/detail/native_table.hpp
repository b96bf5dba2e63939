#pragma once

// MPI's own table of errors. MPI_Error_string aborts or crashes on many ints, so this file's job
// is to know which ones it can be asked about. Callers hold the lock of the ErrorTable.

#include <mpi.h>

#include <cstddef>
#include <optional>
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
  // rely on that, so SELF is left in that state unless the call is likely to fail.
  explicit TableErrorsReturn(bool likely_to_fail) {
    const HandlerOwner self = comm_owner(MPI_COMM_SELF);
    if (likely_to_fail || handler_loans().self_was_lent || !is_mpich() ||
        !self.has(MPI_ERRORS_ARE_FATAL)) {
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

/// The index that MPICH would give a new code of the class, or 0 if it has no such class. This
/// costs nothing lasting only where codes can be removed.
inline int next_mpich_code_index(int error_class) {
  const TableErrorsReturn guard{false};
  MpichValue code{};
  if (MPI_Add_error_code(error_class, &code.value) != MPI_SUCCESS) return 0;
  if (code.has_call_bits()) return MpichValue::last_code + 1;  // Removal would hit another code.
  remove_error_value(code.value, false);
  return code.code_index();
}

/// Whether MPICH has the class, which is not predefined. After its table has gone, which is before
/// the callbacks of MPI_Finalize in MPICH 5, it has none.
inline bool mpich_has_class(int error_class) {
  const MpichValue fields{error_class};
  if (fields.class_index() == 0 || fields.class_index() > mpich_classes_added()) return false;
  return !mpi_can_remove || next_mpich_code_index(error_class) != 0;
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

}  // namespace papiary::detail
