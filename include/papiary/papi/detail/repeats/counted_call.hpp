#pragma once

// The part of `measure_repeatedly` that is compiled with the caller's work.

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

// It is never inlined, so that the same instructions surround any work.
template <class Work>
[[gnu::noinline]] void count_call(Readings& readings, Work& work) {
  readings.before();
  run_and_keep(work);
  readings.after();
  asm volatile("");  // A tail call would put the end of this function between the readings.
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
