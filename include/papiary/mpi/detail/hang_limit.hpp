#pragma once

// How long a rank that has failed waits for the others.

#include <atomic>
#include <chrono>
#include <mutex>
#include <new>
#include <optional>

#include "papiary/detail/period.hpp"
#include "papiary/detail/process_wide.hpp"
#include "papiary/mpi/detail/known_rank.hpp"
#include "papiary/mpi/detail/last_words.hpp"

namespace papiary::detail {

using Seconds = std::chrono::duration<double>;

class HangLimit {
 public:
  static constexpr Seconds by_default = std::chrono::minutes{10};

  void set_by_program(Seconds limit) noexcept { of_program_ = limit.count(); }

  [[nodiscard]] bool is_set_by_program() const noexcept { return of_program_ > 0; }

  /// PAPIARY_HANG_LIMIT, or else the program's limit, or else the default. Empty for no limit.
  [[nodiscard]] std::optional<Seconds> get() noexcept {
    read_environment();
    if (of_environment_ == 0) return std::nullopt;
    if (of_environment_) return std::chrono::nanoseconds{*of_environment_};
    return is_set_by_program() ? Seconds{of_program_} : by_default;
  }

  /// Only the first call does anything. Rank 0 prints what is wrong with the variable.
  void read_environment() noexcept {
    const int rank = known_rank();
    std::call_once(was_read_, [&] {
      try {
        const Period limit = period_in_environment("PAPIARY_HANG_LIMIT");
        of_environment_ = limit.nanoseconds;
        if (!limit.problem.empty() && rank <= 0) print_line(-1, limit.problem.c_str(), "papiary: ");
      } catch (const std::bad_alloc&) {
        print_line(rank, "there is no memory to read PAPIARY_HANG_LIMIT, so it is ignored");
      }
    });
  }

 private:
  std::atomic<double> of_program_{0};  // In seconds.
  std::once_flag was_read_;
  std::optional<long long> of_environment_;  // In nanoseconds; 0 for "off".
};

inline HangLimit& hang_limit() noexcept { return process_wide<HangLimit>("hang limit"); }

}  // namespace papiary::detail
