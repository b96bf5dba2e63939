#pragma once

// Which added codes exist in MPICH. MPI_Error_string crashes on a code that does not exist, and the
// only evidence is the index of the next code that MPICH gives out. Callers must have made MPI's
// errors return.

#include <dlfcn.h>
#include <mpi.h>

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "papiary/mpi/detail/mpich_value.hpp"
#include "papiary/mpi/detail/runtime.hpp"

namespace papiary::detail {

/// MPICH gives out the indices of removed codes first, and then counts up. Past the last index,
/// MPICH gives out values that crash MPI_Error_string, and each refused request adds to a double
/// free in MPI_Finalize. So MPICH is not asked for a code once its table is known to be full.
class MpichCodes {
 public:
  /// A new code of the class. Nothing if there is no room, or MPICH refuses the class.
  std::optional<int> take(int error_class) {
    MpichValue code{0};
    if (full_ || MPI_Add_error_code(error_class, &code.value) != MPI_SUCCESS) return std::nullopt;
    full_ = code.has_call_bits();
    const int index = full_ ? MpichValue::last_code + 1 : code.code_index();
    if (index > highest_) free_.clear();
    free_.erase(index);
    highest_ = std::max(highest_, index);
    return full_ ? std::nullopt : std::optional{code.value};
  }

  void note_removed(int value) {
    free_.insert(MpichValue{value}.code_index());
    full_ = false;
  }

  /// Takes a code of the class and gives the code back, if this MPICH can remove codes. False if
  /// MPICH refuses the class.
  bool try_one(int error_class) {
    if (remove_ == nullptr) return true;
    const std::optional<int> value = take(error_class);
    if (value) give_back(*value);
    return value || full_;
  }

  /// Whether a code has this index. Nothing if that cannot be found out.
  std::optional<bool> exists(int index) {
    if (is_known(index)) return true;
    if (remove_ == nullptr) {
      if (spare_codes_ == 0) return std::nullopt;
      --spare_codes_;
    }
    survey();
    return is_known(index);
  }

 private:
  using Remove = int (*)(int);

  // The library may be newer than the header. MPICH 4.0 and 4.1 have removal under another name.
  static Remove find_remove() noexcept {
    if (mpi_can_remove) return [](int value) { return remove_error_value(value, false); };
    void* const standard = dlsym(RTLD_DEFAULT, "MPI_Remove_error_code");
    return reinterpret_cast<Remove>(
        standard != nullptr ? standard : dlsym(RTLD_DEFAULT, "MPIX_Delete_error_code"));
  }

  [[nodiscard]] bool is_known(int index) const {
    return index != 0 && index <= highest_ && !free_.contains(index);
  }

  void give_back(int value) {
    if (remove_ != nullptr && remove_(value) == MPI_SUCCESS) note_removed(value);
  }

  // Learns which codes other libraries have added: an index that was free, and that MPICH does not
  // give out now, has been taken.
  void survey() {
    std::vector<int> taken;
    while (const std::optional<int> value = take(MPI_ERR_OTHER)) {
      taken.push_back(*value);
      if (free_.empty()) break;
    }
    for (const int value : taken) give_back(value);
  }

  Remove remove_ = find_remove();
  int highest_ = 0;     // Every index up to this has been given out.
  std::set<int> free_;  // The indices that have been given back.
  bool full_ = false;
  int spare_codes_ = 32;  // Without removal a survey uses up a code, and junk must not use up all.
};

}  // namespace papiary::detail
