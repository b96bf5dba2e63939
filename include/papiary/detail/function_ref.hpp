#pragma once

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

// Refers to a lambda, without its type, so that a template can hand it to a function that is no
// template. <functional> is slow to compile.
template <class... Parameter>
class FunctionRef {
 public:
  template <class Function>
  FunctionRef(const Function& function) noexcept
      : function_{&function}, call_{[](const void* erased, Parameter... argument) {
          (*static_cast<const Function*>(erased))(argument...);
        }} {}

  void operator()(Parameter... argument) const { call_(function_, argument...); }

 private:
  const void* function_;
  void (*call_)(const void*, Parameter...);
};

}  // namespace papiary::detail
