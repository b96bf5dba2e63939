// Defines each wrapped call under both its names, since some Fortran bindings call PMPI_Send and
// not MPI_Send. The call goes on through the wrappers if they are loaded. Where one name calls the
// other, they count only the outer call.
//
// The program may have another MPI, whose handles are pointers where this mpi.h has ints. But each
// argument of these calls fits a register, so it is passed on as a word.

#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <papiary/cluster/detail/mpi_calls.hpp>
#include <papiary/profile/detail/summary/mpi_time.hpp>
#include <type_traits>

#include "preload/core.hpp"

namespace command::core {
namespace {

using Word = std::uint64_t;
static_assert(sizeof(Word) == sizeof(void*), "An MPI_Count must fit a register");

// Where one call goes: to its wrapper once that is loaded, and then to the definition that the core
// hides.
class Route {
 public:
  constexpr Route(const char* name, const char* wrapper_name) noexcept
      : name_{name}, wrapper_name_{wrapper_name} {}

  template <class... Words>
  [[gnu::always_inline]] int pass_on(Words... words) {
    void* const wrapper = wrapper_.load(std::memory_order_acquire);
    void* next = next_.load(std::memory_order_relaxed);
    if (wrapper != nullptr) [[likely]]
      return reinterpret_cast<int (*)(void*, Words...)>(wrapper)(next, words...);
    if (next == nullptr) next_ = next = required_definition(name_);
    return reinterpret_cast<int (*)(Words...)>(next)(words...);
  }

  [[nodiscard]] bool exists() noexcept {
    return next_.load(std::memory_order_relaxed) != nullptr ||
           (next_ = hidden_definition(name_)) != nullptr;
  }

  void lead_through(void* wrappers, NoteDiverted& diverted) {
    if (!exists()) return;
    wrapper_ = dlsym(wrappers, wrapper_name_);
    const void* const first = dlsym(RTLD_DEFAULT, name_);
    if (first == nullptr) dlerror();
    if (first == nullptr || first == next_ || is_wrapper(first)) return;
    diverted.calls.emplace_back(name_);
    diverted.tool = file_of(first);
  }

 private:
  std::atomic<void*> wrapper_{nullptr};
  std::atomic<void*> next_{nullptr};
  const char* name_;
  const char* wrapper_name_;
};

// Whether the arguments of a large-count call, such as MPI_Send_c, also fit its plain call. Arrays
// of counts never do.
template <class Large, class Plain>
struct Narrowing;

template <class... Large, class... Plain>
struct Narrowing<int(Large...), int(Plain...)> {
  template <class... Words>
  static bool fits(Words... words) noexcept {
    return ((std::is_same_v<Large, Plain> ||
             (std::is_integral_v<Large> && words == static_cast<Word>(static_cast<int>(words)))) &&
            ...);
  }
};

}  // namespace
}  // namespace command::core

#define WORD(call, i) command::core::Word a##i
#define WORDS(parameters) PAPIARY_DETAIL_LIST_##parameters(WORD, )
#define ARGUMENTS(parameters) PAPIARY_DETAIL_LIST_##parameters(PAPIARY_DETAIL_ARGUMENT, )

#define ROUTE(name, call)                                                           \
  static constinit command::core::Route route_##name{#name, "papiary_wrap_" #call}; \
  EXPORT_AS(own_##name, name)

#define FORWARD_AS(name, call, parameters) \
  ROUTE(name, call)                        \
  int own_##name(WORDS(parameters)) { return route_##name.pass_on(ARGUMENTS(parameters)); }

// A library that is loaded after MPI_Init finds its weak reference to a large-count call bound to
// the core, even if its MPI lacks the call. So the plain call stands in where the counts fit.
#define FORWARD_LARGE_AS(name, call, parameters)                                               \
  ROUTE(name##_c, call##_c)                                                                    \
  int own_##name##_c(WORDS(parameters)) {                                                      \
    using Narrowing = command::core::Narrowing<decltype(P##call##_c), decltype(P##call)>;      \
    const bool narrows = !route_##name##_c.exists() && Narrowing::fits(ARGUMENTS(parameters)); \
    return (narrows ? route_##name : route_##name##_c).pass_on(ARGUMENTS(parameters));         \
  }

#define FORWARD(role, call, parameters, ...) \
  FORWARD_AS(call, call, parameters) FORWARD_AS(P##call, call, parameters)
#if MPI_VERSION >= 4
#define FORWARD_BOTH(role, call, parameters, ...) \
  FORWARD(role, call, parameters, )               \
  FORWARD_LARGE_AS(call, call, parameters) FORWARD_LARGE_AS(P##call, call, parameters)
#else
#define FORWARD_BOTH FORWARD
#endif

extern "C" {
PAPIARY_DETAIL_ALL_MPI_CALLS(FORWARD, FORWARD_BOTH)
PAPIARY_DETAIL_REQUEST_CALLS(FORWARD)
}

#define LIST(role, call, ...) &route_##call, &route_P##call,
#define LIST_BOTH(...) PAPIARY_DETAIL_WITH_LARGE(LIST, __VA_ARGS__)

namespace command::core {

// It looks all calls up at once, since a later call may come from a thread that cannot wait for the
// loader.
NoteDiverted route_calls_through(void* wrappers) {
  NoteDiverted diverted;
  for (Route* const route :
       {PAPIARY_DETAIL_ALL_MPI_CALLS(LIST, LIST_BOTH) PAPIARY_DETAIL_REQUEST_CALLS(LIST)})
    route->lead_through(wrappers, diverted);
  return diverted;
}

bool knows_large_count_calls() noexcept { return MPI_VERSION >= 4; }

}  // namespace command::core
