#pragma once

// One entry to a region, until it ends.

#include <cstddef>
#include <memory>
#include <vector>

#include "papiary/detail/marker.hpp"
#include "papiary/papi/detail/runtime/lock.hpp"
#include "papiary/profile/detail/recording/node.hpp"
#include "papiary/profile/detail/recording/thread_clocks.hpp"

namespace papiary::detail {

class ThreadLog;
class Visit;

// The reading at a visit's start.
struct EntryReading {
  Groups groups = 0;  // What was read, and has counted since. If nothing, `fault` says why.
  Fault fault = no_fault;
  std::vector<long long> values;

  void spoil(Fault why) noexcept {
    groups = 0;
    fault = why;
  }
};

// The other threads of a team region.
struct TeamVisits {
  struct Member {
    pid_t thread = no_thread;
    Visit* visit = nullptr;
    Node* counted_in = nullptr;  // Once the visit has ended, unless it was left out.
  };

  Team openmp{};
  std::vector<Member> members;  // Empty unless the visit is a team's.

  // At the start of the visit. A team of one thread has these too, since a loop may ask for more.
  pid_t first_thread = no_thread;
  ThreadClocks clocks;
  std::size_t arrivals = 0;  // The profiler's count.
  long long began = 0;

  // A thread's CPU time in the visit; 0 if either reading lacks the thread.
  [[nodiscard]] long long cpu_of(pid_t thread, const ThreadClocks& now) const noexcept {
    const auto before = clocks.of(thread);
    return before ? now.of(thread).value_or(*before) - *before : 0;
  }
};

// How a visit ends when its thread does not take it off the top of the stack.
struct LateEnd {
  bool ended = false;  // The visit has ended in the middle of the stack, and waits to be taken off.
  // A visit that outlives its thread owns itself, and keeps the profiler's state alive.
  std::unique_ptr<Visit> self;
  std::shared_ptr<void> profiler;
};

// What a `Region` points to.
class Visit : public Mark {
 public:
  enum class Kind {
    scoped,       // A `Region` ends it.
    begun,        // `end_region` ends it.
    team_member,  // This thread's part of another thread's team region.
  };

  Visit(const Mark& functions, ThreadLog& owner) noexcept : Mark{functions}, log{owner} {}

  // The place in the stack. The bottom, of depth 0, stands for no region.
  [[nodiscard]] Visit* below() const noexcept { return below_; }
  [[nodiscard]] std::size_t depth() const noexcept { return depth_; }

  // What later regions nest under: `node`, unless a visit around this one has ended first.
  [[nodiscard]] Node& context() const noexcept { return *context_; }

  [[nodiscard]] LateEnd& late_end(const Lock& /*held*/) noexcept { return late_end_; }

  ThreadLog& log;
  Node* node = nullptr;  // Where the visit's values go.
  Kind kind = Kind::scoped;
  EntryReading entry;
  TeamVisits team;
  long long idle_since = 0;  // When a poll has left this place on the stack, and the wait goes on.
  bool continues_wait = false;  // Of a poll: whether it follows such a poll at once.

 private:
  friend class VisitStack;

  Node* context_ = nullptr;
  Visit* below_ = nullptr;
  Visit* above_ = nullptr;
  std::size_t depth_ = 0;
  LateEnd late_end_;
};

}  // namespace papiary::detail
