// Compiles as it is. Each macro swaps one line for its wrong twin, which must not compile. The
// comment beside it matches the reason.

#include <stdexcept>
#include <vector>

#include "papiary/mpi.hpp"

template <class Base>
struct WithStep : Base {
  using Base::Base;
  int step = 0;
};

struct WithHistory : std::runtime_error {
  using runtime_error::runtime_error;
  std::vector<double> residuals;
};

template <>
inline constexpr auto papiary::exception_members<WithHistory> = std::tuple{&WithHistory::residuals};

template <>
inline constexpr auto papiary::exception_members<WithStep<std::range_error>> = std::tuple{};

void step(MPI_Comm comm) {
#if defined(ON_A_RUNTIME_ERROR)  // would be lost.*exception_members
  papiary::collectively<WithStep<std::runtime_error>>(comm, [] {});
#elif defined(ON_A_LOGIC_ERROR)    // would be lost.*exception_members
  papiary::DeferredFailure{}.check<WithStep<std::invalid_argument>>(comm);
#elif defined(ON_AN_MPI_ERROR)     // would be lost.*exception_members
  papiary::collectively<WithStep<papiary::MpiError>>(comm, [] {});
#elif defined(THAT_CANNOT_TRAVEL)  // numbers, enums or std::strings
  papiary::collectively<WithHistory>(comm, [] {});
#else
  papiary::collectively<WithStep<std::range_error>>(comm, [] {});
#endif
}
