#pragma once

// The part of `measure_repeatedly` that is compiled with the caller's work.

#include <concepts>
#include <type_traits>

#include "papiary/detail/function_ref.hpp"
#include "papiary/detail/run_and_keep.hpp"

namespace papiary::detail {

// The two readings around one call.
class Readings {
 public:
  virtual void before() = 0;
  virtual void after() = 0;

 protected:
  ~Readings() = default;
};

// Never inlined, so that the same instructions surround any work.
template <class Work>
[[gnu::noinline]] void count_call(Readings& readings, Work& work) {
  readings.before();
  run_and_keep(work);
  readings.after();
  asm volatile("");  // A tail call would put the end of this function between the readings.
}

// Whether `work` takes what `set_up` returns: as an rvalue, as an lvalue, or nothing for void.
template <class Work, class SetUp, class Input = std::invoke_result_t<SetUp&>>
concept TakesResultOf =
    (std::is_void_v<Input> && std::invocable<Work&>) || std::invocable<Work&, Input> ||
    std::invocable<Work&, std::add_lvalue_reference_t<Input>>;

// The input is made before the first reading, and destroyed after the second.
template <class SetUp, class Work>
void count_call(Readings& readings, SetUp& set_up, Work& work) {
  using Input = std::invoke_result_t<SetUp&>;
  if constexpr (std::is_void_v<Input>) {
    set_up();
    count_call(readings, work);
  } else {
    Input input = set_up();
    using Argument = std::conditional_t<std::invocable<Work&, Input>, Input&&, Input&>;
    const auto call = [&]() -> decltype(auto) { return work(static_cast<Argument>(input)); };
    count_call(readings, call);
  }
}

// Two functions that call `count_call`: with the caller's work, and with none. Both are compiled in
// the caller's file, with the same options.
struct CountedCall {
  FunctionRef<Readings&> work;
  void (*nothing)(Readings&) = [](Readings& readings) {
    const auto empty = [] {};
    count_call(readings, empty);
  };
};

}  // namespace papiary::detail
