#pragma once

// A thread's number in OpenMP's teams, which reports use too.

#include <dlfcn.h>

#include <cstdint>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

// 0 for a thread that is no worker of a team. In a nested team, it includes the ancestors' numbers.
using OmpNumber = std::uint64_t;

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

 private:
  template <class Function>
  static Function* find(const char* name) noexcept {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  }

  int (*thread_number_)() = find<int()>("omp_get_thread_num");
  int (*level_)() = find<int()>("omp_get_level");
  int (*ancestor_)(int) = find<int(int)>("omp_get_ancestor_thread_num");
};

inline constexpr OmpNumber first_nested_number = OmpNumber{1} << 16U;

}  // namespace papiary::detail
