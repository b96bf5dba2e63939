#pragma once

// The caller's overflow handler, without its type.

#include <utility>

#include "papiary/detail/prelude.hpp"

namespace papiary {
struct OverflowSample;
}

namespace papiary::detail {

class OverflowHandler {
 public:
  virtual ~OverflowHandler() = default;
  virtual void handle(const OverflowSample& sample) noexcept = 0;
};

template <class Function>
class OverflowHandlerOf final : public OverflowHandler {
 public:
  explicit OverflowHandlerOf(Function function) : function_{std::move(function)} {}
  void handle(const OverflowSample& sample) noexcept override { function_(sample); }

 private:
  Function function_;
};

}  // namespace papiary::detail
