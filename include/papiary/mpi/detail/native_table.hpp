#pragma once

// MPI's own table of errors. MPI_Error_string aborts or crashes on many ints, so this file finds
// out which ints are safe to ask about. Callers hold the lock of the ErrorTable.

#include <mpi.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "papiary/mpi/detail/entry.hpp"
#include "papiary/mpi/detail/handler_loan.hpp"
#include "papiary/mpi/detail/mpich_codes.hpp"
#include "papiary/mpi/detail/mpich_value.hpp"
#include "papiary/mpi/detail/runtime.hpp"

namespace papiary::detail {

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
  // MPICH 5 raises these errors on WORLD until the handler of SELF is first set, even if set to the
  // default. A program may rely on WORLD's handler, so an untouched SELF stays untouched. That is
  // safe, because NativeTable makes no call that is expected to fail.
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

/// Gives MPI as much of the text as fits. Open MPI refuses a longer text.
inline int set_native_text(int value, std::string_view text) {
  const std::string part{utf8_prefix(text, MPI_MAX_ERROR_STRING - 1)};
  return MPI_Add_error_string(value, part.c_str());
}

/// MPI must be running.
inline int native_class(int value) noexcept {
  int error_class = MPI_ERR_UNKNOWN;
  MPI_Error_class(value, &error_class);
  return error_class;
}

/// Takes values from MPI's table, gives them back, and finds out which exist. MPI must be running.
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

  /// A return code for which MPI_Error_class gives this added class. By the standard the class
  /// itself will do, but Open MPI 4 and 5 answer MPI_ERR_UNKNOWN, so there a code stands in. No
  /// code stands in on an MPI that can remove classes, since the code would block the removal.
  int return_code_for(int error_class, std::string_view text) {
    if (mpi_can_remove || native_class(error_class) == error_class) return error_class;
    return add(error_class, text).value_or(error_class);
  }

  /// Returns MPI's return code. If MPI refuses, the entry stays whole.
  int remove(const Entry& entry) {
    const HandlerLoan world{comm_owner(MPI_COMM_WORLD)};
    const HandlerLoan self{comm_owner(MPI_COMM_SELF)};
    if (is_mpich()) mpich_codes_.try_one(MPI_ERR_OTHER);  // A free index would hide the highest.
    if (const int rc = remove_error_string(entry.value); rc != MPI_SUCCESS) return rc;
    if (const int rc = remove_error_value(entry.value, entry.is_class()); rc != MPI_SUCCESS) {
      set_native_text(entry.value, entry.text);
      return rc;
    }
    if (entry.is_class()) {
      ++removed_classes_;
    } else if (is_mpich()) {
      mpich_codes_.note_removed(entry.value);
    }
    return MPI_SUCCESS;
  }

  /// Whether MPICH has this added class. During MPI_Finalize, MPICH 5 has no added classes.
  bool mpich_has_class(int error_class) {
    const int index = MpichValue{error_class}.class_index();
    if (index == 0 || index > mpich_classes_added()) return false;
    const TableErrorsReturn guard;
    return mpich_codes_.try_one(error_class);
  }

  /// Whether MPICH has this added code. Nothing if that cannot be found out.
  std::optional<bool> mpich_has_code(MpichValue code) {
    const TableErrorsReturn guard;
    return mpich_codes_.exists(code.code_index());
  }

  /// Whether an added value that Open MPI puts in MPI_ERR_UNKNOWN is a class. Versions 4 and 5 put
  /// every added class there, and the only test for a class is to add a code to the value.
  bool open_mpi_takes_as_class(int value) {
    const auto [answer, is_new] = open_mpi_classes_.try_emplace(value, false);
    if (is_new) {
      const TableErrorsReturn guard;
      answer->second = add_code(value).has_value();
    }
    return answer->second;
  }

 private:
  // MPICH is not asked when its table is full, for the reason that MpichCodes gives.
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
    if (is_mpich()) {
      // First learn whether the table is full. A code past the last index cannot be removed, and
      // would block the removal of its class.
      if (mpi_can_remove) mpich_codes_.try_one(MPI_ERR_OTHER);
      return mpich_codes_.take(error_class);
    }
    int value = 0;
    if (MPI_Add_error_code(error_class, &value) != MPI_SUCCESS) return std::nullopt;
    return value;
  }

  int removed_classes_ = 0;  // How many classes papiary has removed and not yet reused.
  MpichCodes mpich_codes_;
  std::map<int, bool> open_mpi_classes_;
};

}  // namespace papiary::detail
