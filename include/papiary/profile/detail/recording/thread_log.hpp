#pragma once

// One thread's part of a profiler, and how other threads get at it.
//
// Its thread enters and leaves regions without a lock. Any other thread that wants something of the
// log sets a bit of `attention_`, under the lock, and the thread sees to it at its next region.

#include <sched.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "papiary/profile/detail/recording/cpu_use.hpp"
#include "papiary/profile/detail/recording/recorder.hpp"

namespace papiary::detail {

class ProfilerState;

// A thread's place in the teams of OpenMP, or 0. That of an outermost team's thread is its number.
using Seat = std::uint64_t;

class ThreadLog {
 public:
  ThreadLog(ProfilerState& owner, const Plan& plan, const Mark& functions, Seat seat)
      : recorder_{plan, *this, functions}, profiler_{owner}, seat_{seat} {}
  ThreadLog(const ThreadLog&) = delete;
  ThreadLog& operator=(const ThreadLog&) = delete;

  [[nodiscard]] ProfilerState& profiler() const noexcept { return profiler_; }
  [[nodiscard]] bool is_mine() const noexcept {
    return thread_.load(std::memory_order_relaxed) == known_thread_id;
  }

  // For its thread.

  // Null if the region is not recorded. Without a `parent`, it nests under what is open.
  [[gnu::always_inline]] Visit* enter(const Node* parent, std::string_view name) noexcept {
    const Busy busy{*this};
    try {
      if (attention_ != 0) [[unlikely]]
        return enter_with_care(parent, name);
      return recorder_.enter_plainly(parent, name);
    } catch (const std::bad_alloc&) {
      out_of_memory_ = true;
      return nullptr;
    }
  }

  // Any thread may call it, but only the visit's own ends it in good order.
  [[gnu::noinline]] static void leave(Mark& mark) noexcept {
    auto& visit = static_cast<Visit&>(mark);
    ThreadLog& log = *visit.log;
    if (!log.is_mine()) [[unlikely]]
      return leave_as_stranger(visit);
    const Busy busy{log};
    if (log.attention_ != 0 || !log.recorder_.leave_plainly(visit)) [[unlikely]]
      log.leave_with_care(visit);
  }

  // The same for a member of a team, whose visit is no call of its own.
  static void leave_for_team(Visit& visit) noexcept {
    ThreadLog& log = *visit.log;
    if (log.thread_ != thread_id()) return log.drop(visit, other_thread);
    const Busy busy{log};
    log.leave_with_care(visit);
  }

  void begin(std::string_view name) noexcept {
    Visit& top = recorder_.stack.top();
    // Its end was misnamed, or each turn of a loop would nest under the last.
    if (top.begun && (top.node->faults & maybe_misnamed) != 0 && top.node->name == name)
      drop_begun(top);
    Visit* const visit = enter(nullptr, name);
    if (visit != nullptr) {
      visit->begun = true;
    } else {
      unrecorded_begins_ = unrecorded_begins() + 1;
      unrecorded_above_ = recorder_.stack.top().depth;
    }
  }

  void end(std::string_view name) noexcept {
    unrecorded_begins_ = unrecorded_begins();
    if (unrecorded_begins_ > 0) return static_cast<void>(--unrecorded_begins_);
    Visit* const top = &recorder_.stack.top();
    for (Visit* visit = top; visit != nullptr; visit = visit->below) {
      if (!visit->begun || visit->node->name != name) continue;
      visit->begun = false;
      visit->node->faults &= ~maybe_misnamed;
      return leave(*visit);
    }
    if (top->begun) top->node->faults |= maybe_misnamed;
    note_stray_end(name);
  }

  // Calls `use(recorder)`, unless the profiler has ended.
  template <class Use>
  void with_recorder(Use use) {
    const Busy busy{*this};
    if (attend()) use(recorder_);
    choose_path();
  }

  // Under the lock.

  void occupy(const Lock& /*held*/, long long profiler_age) noexcept {
    thread_ = thread_id();
    cpu_.begin(profiler_age);
  }

  // Open visits that are parts of a team's are counted up to here: OpenMP ends threads at will.
  void vacate(const Lock& held, const std::shared_ptr<void>& profiler) noexcept {
    attention_ &= ~challenged;
    const bool recording = attend();
    VisitStack& stack = recorder_.stack;
    for (const auto& visit : stack.open()) {
      if (visit->begun) drop_begun(*visit);
    }
    for (stack.tidy(held, recorder_.tree); !stack.empty(); stack.release_top(held, profiler)) {
      if (!recording || !stack.top().for_team) continue;
      recorder_.count(stack.top());
      stack.top().node = nullptr;
    }
    recorder_.meter.stop();
    cpu_.end();
    unrecorded_begins_ = 0;
    thread_ = no_thread;
  }

  [[nodiscard]] bool is_vacant(const Lock& /*held*/) const noexcept {
    return thread_ == no_thread && process_ == getpid();
  }
  [[nodiscard]] Seat seat(const Lock& /*held*/) const noexcept { return seat_; }
  [[nodiscard]] bool has_forgotten(const Lock& /*held*/) const noexcept {
    return (attention_ & forgetting) != 0;
  }
  [[nodiscard]] long long cpu_nanoseconds(const Lock& /*held*/) const noexcept {
    return cpu_.nanoseconds();
  }
  [[nodiscard]] std::set<std::string> problems(const Lock& /*held*/) const {
    std::set<std::string> all = recorder_.meter.problems();
    all.insert(stray_ends_.begin(), stray_ends_.end());
    return all;
  }

  // Another thread has come to its seat. This one may be about to end; if not, it gives the seat
  // up.
  void challenge(const Lock& /*held*/) noexcept { attention_ |= challenged; }

  void forget(const Lock& /*held*/) noexcept {
    attention_ |= forgetting;
    out_of_memory_ = false;
    stray_ends_.clear();
    cpu_.reset();
  }

  // For any thread.

  [[nodiscard]] const Node& root() const noexcept { return recorder_.tree.root(); }
  [[nodiscard]] Groups incomplete() const noexcept { return recorder_.meter.incomplete(); }
  [[nodiscard]] pid_t process() const noexcept { return process_; }
  [[nodiscard]] bool out_of_memory() const noexcept { return out_of_memory_; }

  // Ends the counting for good. It waits for a read that is under way, so not under the lock.
  void close() noexcept {
    attention_ |= closed;
    while (busy_ && !is_mine() && process_ == getpid()) sched_yield();
    const Lock lock;
    recorder_.meter.stop();
  }

 private:
  enum Attention : unsigned {
    not_plain = 1,  // Only its own thread changes this one.
    closed = 2,
    untidy = 4,
    forgetting = 8,
    challenged = 16,
  };

  // The thread says so before it looks at `attention_`, and `close` does the reverse. Both are
  // sequentially consistent, so at least one of them sees the other.
  class Busy {
   public:
    explicit Busy(ThreadLog& log) noexcept : flag_{log.busy_} { flag_ = true; }
    ~Busy() { flag_.store(false, std::memory_order_release); }
    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;

   private:
    std::atomic<bool>& flag_;
  };

  // Returns false if the profiler has ended.
  bool attend() noexcept {
    constexpr unsigned requests = untidy | forgetting | challenged;
    if ((attention_ & closed) != 0) return false;
    if ((attention_ & requests) == 0) return true;
    const Lock lock;
    const unsigned asked = attention_.fetch_and(~requests);
    if ((asked & untidy) != 0) recorder_.stack.tidy(lock, recorder_.tree);
    if ((asked & challenged) != 0) seat_ = 0;
    if ((asked & forgetting) != 0) {
      recorder_.tree.forget_visits(recorder_.meter.counting());
      for (const auto& visit : recorder_.stack.open()) visit->spoil(across_reset);
    }
    return true;
  }

  void choose_path() noexcept {
    const bool plain = (attention_ & closed) == 0 && recorder_.meter.is_plain();
    if (plain == ((attention_ & not_plain) != 0)) attention_ ^= not_plain;
  }

  [[gnu::noinline]] Visit* enter_with_care(const Node* parent, std::string_view name) {
    if (!attend()) return nullptr;
    if (recorder_.meter.lacks_some()) recorder_.meter.retry();
    Visit* const visit = recorder_.enter(parent, name);
    choose_path();
    return visit;
  }

  // A plugin's copy of these headers may just not know this thread's id yet.
  [[gnu::noinline]] static void leave_as_stranger(Visit& visit) noexcept {
    if (visit.log->thread_ == thread_id()) return leave(visit);
    visit.log->drop(visit, other_thread);
  }

  [[gnu::noinline]] void leave_with_care(Visit& visit) noexcept {
    // Begun regions inside it have lost their ends, which must not cost this one its visit.
    Visit* inner = &recorder_.stack.top();
    while (inner->begun) inner = inner->below;
    for (Visit* lost = visit.above; inner == &visit && lost != nullptr && lost->begun;
         lost = lost->above) {
      drop_begun(*lost);
    }
    if (!attend() || !recorder_.leave(visit)) drop(visit, out_of_order);
    choose_path();
  }

  // They are forgotten once the visit that they were made in has ended.
  [[nodiscard]] std::size_t unrecorded_begins() const noexcept {
    return recorder_.stack.top().depth == unrecorded_above_ ? unrecorded_begins_ : 0;
  }

  void drop_begun(Visit& visit) noexcept {
    visit.begun = false;
    drop(visit, never_ended);
  }

  void note_stray_end(std::string_view name) noexcept {
    constexpr std::size_t more_than_a_report_lists = 101;
    try {
      const Lock lock;
      if (stray_ends_.size() < more_than_a_report_lists) {
        stray_ends_.insert(
            concat({"end_region(\"", name, "\") came with no such region begun, and was ignored"}));
      }
    } catch (const std::bad_alloc&) {
      out_of_memory_ = true;
    }
  }

  [[gnu::noinline]] void drop(Visit& visit, Fault fault) noexcept {
    // These two are destroyed after the lock is released, and may take the visit and this log
    // along.
    std::shared_ptr<void> profiler;
    std::unique_ptr<Visit> released;
    const Lock lock;
    if (visit.node != nullptr) {
      visit.context->faults |= visit.self ? other_thread : fault;
      ++visit.node->left_out;
    }
    visit.ended = true;
    attention_ |= untidy;
    profiler = std::move(visit.profiler);
    released = std::move(visit.self);
  }

  std::atomic<pid_t> thread_{no_thread};
  std::atomic<unsigned> attention_{not_plain};
  std::atomic<bool> busy_{false};
  std::atomic<bool> out_of_memory_{false};
  Recorder recorder_;
  ProfilerState& profiler_;
  const pid_t process_ = getpid();
  Seat seat_;
  std::set<std::string> stray_ends_;
  // Begins that got no visit, as they lay too deep, and the depth at which they came. Their ends
  // must end nothing.
  std::size_t unrecorded_begins_ = 0;
  std::size_t unrecorded_above_ = 0;
  CpuUse cpu_;
};

}  // namespace papiary::detail
