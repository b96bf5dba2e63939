#pragma once

// What an error value holds in MPICH and the MPIs that derive from it.

#include <dlfcn.h>
#include <mpi.h>

#include <string>
#include <string_view>

#include "papiary/detail/text.hpp"
#include "papiary/mpi/detail/runtime.hpp"

namespace papiary::detail {

/// The fields of an error value.
struct MpichValue {
  static constexpr int dynamic_bit = 0x40000000;
  static constexpr int last_class = 127;
  static constexpr int last_code = 2047;

  int value;

  [[nodiscard]] bool is_dynamic() const noexcept { return value >= dynamic_bit; }
  [[nodiscard]] int class_index() const noexcept { return value & last_class; }
  /// The number of an added code, or of one of MPICH's own messages.
  [[nodiscard]] int code_index() const noexcept { return (value >> 8) & last_code; }
  /// Of a code in an added class, that class.
  [[nodiscard]] int without_code() const noexcept { return value & ~(last_code << 8); }
  /// These bits are set in the codes of failed calls. An added code has them only when MPICH has
  /// run past its last index.
  [[nodiscard]] bool has_call_bits() const noexcept { return (value & 0x3ff80000) != 0; }
};

/// The highest index that is known to be in MPICH's table of messages. Each version has another
/// size, and MPICH looks up a code's index without checking the bounds. The table is sorted by
/// name, so this function has MPICH make a code for a message that is late in the alphabet.
inline int mpich_last_message() noexcept {
  using CreateCode = int (*)(int, int, const char*, int, int, const char*, const char*, ...);
  constexpr int smallest_table = 893;  // The size in MPICH 3.2.
  const auto create = reinterpret_cast<CreateCode>(dlsym(RTLD_DEFAULT, "MPIR_Err_create_code"));
  if (create == nullptr) return smallest_table;
  const MpichValue late{create(MPI_SUCCESS, 0, "papiary", 0, MPI_ERR_OTHER, "**winnull", nullptr)};
  return late.code_index() == 0 ? smallest_table : late.code_index();
}

/// What MPICH noted about the call that failed with `code`, or nothing.
inline std::string mpich_error_stack(MpichValue code) {
  if (!code.has_call_bits() || mpi_finalized() || !mpi_describes_errors()) return {};
  static const int last_message = mpich_last_message();
  if (code.code_index() > last_message) return {};

  // The class's text comes first. A stack of "(unknown)" is what MPICH invents for any int.
  const std::string text = native_text(code.value);
  const auto end_of_class = text.find(", ");
  if (end_of_class == std::string::npos || text.find(":\n(unknown)") != std::string::npos)
    return {};
  return std::string{trimmed(std::string_view{text}.substr(end_of_class))};
}

}  // namespace papiary::detail
