#pragma once

// The part of `collectively` that depends on the type of the caller's function.

#include <mpi.h>

#include <exception>
#include <memory>
#include <source_location>
#include <span>
#include <type_traits>
#include <utility>

#include "papiary/mpi/detail/listed_type.hpp"

namespace papiary::detail {

struct PrivateComm;

/// One call of `collectively` or of `DeferredFailure::check`. The members are defined in
/// collectively.ipp.
class Step {
 public:
  /// When the program's own code runs.
  enum class Work { follows, is_done };

  /// Refuses a communicator on which the ranks cannot agree. The first step on a communicator is
  /// collective from here on. `failure` is what this rank has thrown in work that is done.
  Step(Work work, MPI_Comm comm, std::span<const ListedType> listed, std::source_location where,
       const std::exception_ptr& failure = {});
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  ~Step();

  /// Returns if no rank has failed. For a rank that has, the caller keeps a `HangWatch`.
  void end(const std::exception_ptr& failure = {}) const;

  /// For a rank that is handling the exception of its function.
  [[noreturn, gnu::cold]] void fail() const;

 private:
  MPI_Comm comm_;  // Where the ranks agree.
  std::span<const ListedType> listed_;
  std::source_location where_;
  std::shared_ptr<PrivateComm> private_comm_;  // Null for a communicator of one rank.
  int depth_ = 0;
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
  step.end();
  return result;
}

template <class Function>
std::invoke_result_t<Function> run_step(MPI_Comm comm, Function&& function,
                                        std::span<const ListedType> listed,
                                        std::source_location where) {
  const Step step{Step::Work::follows, comm, listed, where};
  if constexpr (std::is_void_v<std::invoke_result_t<Function>>) {
    call_or_fail(step, std::forward<Function>(function));
    step.end();
  } else {
    return agreed_result(step, std::forward<Function>(function));
  }
}

}  // namespace papiary::detail
