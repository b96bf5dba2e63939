#pragma once

/// @file
/// One visit to a named part of the program.

#include <papi.h>

#include <atomic>
#include <string_view>
#include <utility>

#include "papiary/papi/name.hpp"
#include "papiary/profile/detail/recording/profiler_state.hpp"

namespace papiary {
namespace detail {

struct RegionAccess;

[[gnu::noinline]] inline Node* switch_and_open(ProfilerState& profiler, const Node* parent,
                                               std::string_view name) noexcept {
  ThreadLog* const log = profiler.switch_log();
  return log != nullptr ? log->open(parent, name) : nullptr;
}

[[gnu::noinline]] inline Node* open_region(ProfilerState& profiler, const Node* parent,
                                           std::string_view name) noexcept {
  if (profiler.was_used_last()) [[likely]]
    return last_membership.log->open(parent, name);
  return switch_and_open(profiler, parent, name);
}

}  // namespace detail

/// One visit to a region, from `Profiler::region` until it is destroyed. It must not outlive its
/// profiler. A visit that ends before one inside it, or on another thread, is left out and listed
/// in `Report::problems`; no other visit is affected.
class [[nodiscard]] Region {
 public:
  /// Takes over the visit. There is no assignment: the new visit would begin inside the old one.
  Region(Region&& other) noexcept : node_{std::exchange(other.node_, nullptr)} {}
  Region& operator=(Region&&) = delete;

// GCC cannot see that a std::optional<Region> which was reset destroys nothing.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
  // The two reads stand here, inline, because whatever lies between them is counted.
  [[gnu::always_inline]] ~Region() {
    if (node_ == nullptr) return;
    detail::Node& node = *node_;
    if (node.gate->reader.get() == detail::this_thread.id) [[likely]] {
      detail::ThreadLog::close_plain(node, PAPI_read(node.gate->id, node.log->exit_values()));
    } else {
      detail::ThreadLog::close_general(node);
    }
  }
#pragma GCC diagnostic pop

  /// Enters a region inside this one, on any thread. Its values count toward this one too.
  [[gnu::always_inline]] Region region(Name name) const noexcept {
    return node_ != nullptr ? Region{node_->log->profiler, node_, name.text()} : Region{};
  }

 private:
  friend class Profiler;
  friend struct detail::RegionAccess;

  Region() = default;

  [[gnu::always_inline]] Region(detail::ProfilerState& profiler, const detail::Node* parent,
                                std::string_view name) noexcept
      : node_{detail::open_region(profiler, parent, name)} {
    if (node_ == nullptr) return;
    detail::Node& node = *node_;
    const bool read = node.gate->reader.get() != detail::Gate::nobody
                          ? PAPI_read(node.gate->id, node.entry.get()) == PAPI_OK
                          : node.log->read(node.entry.get());
    if (!read) [[unlikely]] {
      node.visit.store(detail::Visit::unread, std::memory_order_relaxed);
    }
  }

  detail::Node* node_ = nullptr;
};

namespace detail {

struct RegionAccess {
  [[gnu::always_inline]] static Region enter(ProfilerState& profiler, Name name) noexcept {
    return {profiler, nullptr, name.text()};
  }
};

}  // namespace detail
}  // namespace papiary
