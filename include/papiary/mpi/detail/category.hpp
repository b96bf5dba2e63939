#pragma once

// MPI's codes as std::error_codes, and the names under which other categories' errors are MPI
// codes.

#include <string>
#include <string_view>
#include <system_error>

#include "papiary/detail/process_wide.hpp"
#include "papiary/detail/text.hpp"
#include "papiary/mpi/detail/error_table.hpp"

namespace papiary::detail {

/// The registry with a class for each category, such as "PAPI".
inline constexpr std::string_view own_registry = "papiary";

/// "PAPI(-7)"
inline std::string own_code_name(const std::error_category& category, int value) {
  return concat({category.name(), "(", decimal(value), ")"});
}

class [[gnu::visibility("default")]] MpiCategory final : public std::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return mpi_category_name.data(); }

  [[nodiscard]] std::string message(int value) const override {
    return sentence(*error_table().describe(value), {});
  }

  // Keeps `e.code() == PapiErrc::no_event` true of a PapiError that has become an MPI code.
  using std::error_category::equivalent;
  [[nodiscard]] bool equivalent(int value,
                                const std::error_condition& condition) const noexcept override {
    if (condition.category().name() == mpi_category_name) return condition.value() == value;
    const EntryPtr entry = error_table().find(value);
    return entry && entry->registry == own_registry &&
           entry->name == own_code_name(condition.category(), condition.value());
  }
};

inline const std::error_category& mpi_category() {
  return process_wide<MpiCategory>("MPI category");
}

}  // namespace papiary::detail
