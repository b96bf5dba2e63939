#pragma once

// What the program's OpenMP run time says of its threads, such as their numbers, which reports use.

#include <dlfcn.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "papiary/detail/switch.hpp"
#include "papiary/detail/text.hpp"

namespace papiary::detail {

// 0 for a thread that is no worker of a team. In a nested team, it includes the ancestors' numbers.
using OmpNumber = std::uint64_t;

// GCC's and Clang's run times both let an idle thread spin for a while, unless they are told not
// to.
inline bool idle_threads_spin() noexcept {
  const auto value_of = [](const char* variable) { return trimmed(environment_value(variable)); };
  const auto overrides = [&](const char* variable) {
    return !value_of(variable).empty() && value_of(variable) != "0";
  };
  return !same_ignoring_case(value_of("OMP_WAIT_POLICY"), "passive") ||
         overrides("GOMP_SPINCOUNT") || overrides("KMP_BLOCKTIME");
}

// The variables that set the run time up, as "OMP_NUM_THREADS=4 OMP_PROC_BIND=true".
inline std::string openmp_settings() {
  constexpr std::size_t longest = 2000;
  std::set<std::string_view> entries;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("OMP_") || text.starts_with("GOMP_") || text.starts_with("KMP_"))
      entries.insert(text);
  }
  std::string settings;
  for (const std::string_view entry : entries) add_to_list(settings, " ", entry);
  return settings.size() > longest ? settings.substr(0, longest) + " ..." : settings;
}

// Whichever OpenMP run time the program has, if any. The functions are looked up once: dlsym on a
// worker would wait for ever if the thread that waits for the worker is loading a library.
class OpenMp {
 public:
  // Only omp_get_thread_num is harmless on a thread that OpenMP does not know.
  [[nodiscard]] OmpNumber number_of_this_thread() const noexcept {
    const int number = thread_number_ != nullptr ? thread_number_() : 0;
    if (number == 0 || level_ == nullptr || ancestor_ == nullptr) return 0;
    OmpNumber team = 0;
    for (int level = 1; level < level_(); ++level) {
      team = (team + static_cast<OmpNumber>(ancestor_(level)) + 1) << 16U;
    }
    return team + static_cast<OmpNumber>(number);
  }

  // Whether a parallel section inside another gets a team.
  [[nodiscard]] bool nests() const noexcept {
    return most_levels_ != nullptr && most_levels_() > 1;
  }

  [[nodiscard]] bool spins() const noexcept { return spins_; }

 private:
  template <class Function>
  static Function* find(const char* name) noexcept {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  }

  int (*thread_number_)() = find<int()>("omp_get_thread_num");
  int (*level_)() = find<int()>("omp_get_level");
  int (*ancestor_)(int) = find<int(int)>("omp_get_ancestor_thread_num");
  int (*most_levels_)() = find<int()>("omp_get_max_active_levels");
  bool spins_ = idle_threads_spin();
};

inline constexpr OmpNumber first_nested_number = OmpNumber{1} << 16U;

}  // namespace papiary::detail
