// Takes each wrapped call under both its names, since some Fortran bindings call PMPI_Send and not
// MPI_Send. The call goes on through the wrappers if they are loaded, which count the outer one.
//
// The program may have another MPI, whose handles are pointers where this mpi.h has ints. But each
// argument of these calls fits a register, so it is passed on as a word.

#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <papiary/cluster/detail/mpi_calls.hpp>

#include "preload/core.hpp"

namespace {

using Word = std::uint64_t;
static_assert(sizeof(Word) == sizeof(void*), "An MPI_Count must fit a register");

class Route {
 public:
  constexpr Route(const char* name, const char* wrapper_name) noexcept
      : name_{name}, wrapper_name_{wrapper_name} {}

  template <class... Words>
  [[gnu::always_inline]] int pass_on(Words... words) {
    if (wrapper_.load(std::memory_order_acquire) == nullptr) [[unlikely]]
      look_up();
    void* const wrapper = wrapper_.load(std::memory_order_acquire);
    void* const next = next_.load(std::memory_order_relaxed);
    if (wrapper == nullptr) return reinterpret_cast<int (*)(Words...)>(next)(words...);
    return reinterpret_cast<int (*)(void*, Words...)>(wrapper)(next, words...);
  }

 private:
  [[gnu::noinline]] void look_up() noexcept {
    if (next_ == nullptr) next_ = command::core::required_definition(name_);
    if (void* const wrappers = command::core::wrappers()) wrapper_ = dlsym(wrappers, wrapper_name_);
  }

  std::atomic<void*> wrapper_{nullptr};
  std::atomic<void*> next_{nullptr};
  const char* name_;
  const char* wrapper_name_;
};

}  // namespace

#define WORD(call, i) Word a##i

// The label gives the function its name, for which mpi.h has declared other types.
#define FORWARD_AS(name, call, parameters)                                             \
  int forward_##name(PAPIARY_DETAIL_LIST_##parameters(WORD, )) __asm__(#name);         \
  int forward_##name(PAPIARY_DETAIL_LIST_##parameters(WORD, )) {                       \
    static constinit Route route{#name, "papiary_wrap_" #call};                        \
    return route.pass_on(PAPIARY_DETAIL_LIST_##parameters(PAPIARY_DETAIL_ARGUMENT, )); \
  }
#define FORWARD(role, call, parameters, ...) \
  FORWARD_AS(call, call, parameters) FORWARD_AS(P##call, call, parameters)
#define FORWARD_BOTH(...) PAPIARY_DETAIL_WITH_LARGE(FORWARD, __VA_ARGS__)

PAPIARY_DETAIL_ALL_MPI_CALLS(FORWARD, FORWARD_BOTH)
PAPIARY_DETAIL_REQUEST_CALLS(FORWARD)
