#pragma once

// The part of `collectively` that depends on the type of the caller's function.

#include <mpi.h>

#include <source_location>
#include <span>
#include <type_traits>
#include <utility>

#include "papiary/mpi/detail/listed_type.hpp"

namespace papiary::detail {

/// One call of `collectively`. The members are defined in collectively.ipp.
class Step {
 public:
  /// Refuses a communicator on which the ranks cannot agree.
  Step(MPI_Comm comm, std::span<const ListedType> listed, std::source_location where);

  /// For a rank that threw nothing. Returns if no rank threw.
  void succeed() const;

  /// For a rank that is handling the exception of its function.
  [[noreturn, gnu::cold]] void fail() const;

 private:
  MPI_Comm comm_;
  std::span<const ListedType> listed_;
  std::source_location where_;
};

template <class Function>
decltype(auto) call_or_fail(const Step& step, Function&& function) {
  try {
    return std::forward<Function>(function)();
  } catch (...) {
    step.fail();
  }
}

// A separate function, so that the result is built in place: a move could throw on one rank.
template <class Function>
std::invoke_result_t<Function> agreed_result(const Step& step, Function&& function) {
  std::invoke_result_t<Function> result = call_or_fail(step, std::forward<Function>(function));
  step.succeed();
  return result;
}

template <class Function>
std::invoke_result_t<Function> run_step(MPI_Comm comm, Function&& function,
                                        std::span<const ListedType> listed,
                                        std::source_location where) {
  const Step step{comm, listed, where};
  if constexpr (std::is_void_v<std::invoke_result_t<Function>>) {
    call_or_fail(step, std::forward<Function>(function));
    step.succeed();
  } else {
    return agreed_result(step, std::forward<Function>(function));
  }
}

}  // namespace papiary::detail
