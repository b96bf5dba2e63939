#pragma once

// One thread's part of a profiler. The log lets its thread into the recorder, acts on other
// threads' requests, and leaves out the visits that end in the wrong order or place.

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <ctime>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "papiary/detail/clock.hpp"
#include "papiary/profile/detail/recording/openmp.hpp"
#include "papiary/profile/detail/recording/recorder.hpp"
#include "papiary/profile/detail/recording/requests.hpp"

namespace papiary::detail {

class ProfilerState;

// The CPU time that a log's threads have used since the profiler was made or reset.
class CpuUse {
 public:
  // The calling thread takes the log. The thread's CPU time so far counts too, up to the profiler's
  // age: the rest must have been used before the profiler was made.
  void begin(long long profiler_age) noexcept {
    occupied_ = pthread_getcpuclockid(pthread_self(), &clock_) == 0;
    if (occupied_) zero_ = std::max(0LL, nanoseconds_of(clock_) - profiler_age);
  }

  void end() noexcept {
    constexpr long long to_exit = 200'000;  // Ample for what the thread still has to do.
    earlier_ = nanoseconds() + to_exit;
    occupied_ = false;
  }

  void reset() noexcept {
    earlier_ = 0;
    if (is_live()) zero_ = nanoseconds_of(clock_);
  }

  [[nodiscard]] long long nanoseconds() const noexcept {
    return earlier_ + (is_live() ? nanoseconds_of(clock_) - zero_ : 0);
  }

 private:
  // A forked child does not have its parent's threads.
  [[nodiscard]] bool is_live() const noexcept {
    return occupied_ && clock_getres(clock_, nullptr) == 0;
  }

  bool occupied_ = false;
  clockid_t clock_{};
  long long zero_ = 0;
  long long earlier_ = 0;
};

// What a report reads of a log without the lock. It lies in the log's memory, as the nodes do.
struct LogRecord {
  const Node* root = nullptr;
  const long long* skipped = nullptr;  // As `Meter::skipped`.
  std::atomic<OmpNumber> omp_number{0};
  std::atomic<bool> is_forgotten{false};  // After a reset, until the thread has cleared its nodes.
  std::atomic<bool> out_of_memory{false};
  std::atomic<const LogRecord*> next{nullptr};  // That of the profiler's next log.
};

// Calls of `begin_region` that lay too deep to get a visit. Their ends must end nothing.
struct SkippedBegins {
  std::size_t count = 0;
  std::size_t depth = 0;  // Of the visit in which they came.
};

class ThreadLog {
  LogMemory memory_;  // Before all that lies in it.

 public:
  ThreadLog(ProfilerState& owner, const Plan& plan, const Mark& functions, OmpNumber number)
      : memory_{plan.log_blocks}, recorder_{plan, memory_, *this, functions}, profiler_{owner} {
    record.root = &recorder_.tree.root();
    record.skipped = recorder_.meter.skipped();
    record.omp_number = number;
  }
  ThreadLog(const ThreadLog&) = delete;
  ThreadLog& operator=(const ThreadLog&) = delete;

  // For the log's thread.

  // Null if the region is not recorded. Without a `parent`, the region nests under the open one.
  [[gnu::always_inline]] Visit* enter(const Node* parent, std::string_view name,
                                      RegionKind kind = RegionKind::work) noexcept {
    const Requests::Busy busy{requests_};
    try {
      if (requests_.any()) [[unlikely]]
        return enter_slowly(parent, name, kind);
      return recorder_.enter_plainly(parent, name, kind);
    } catch (const std::bad_alloc&) {
      record.out_of_memory = true;
      return nullptr;
    }
  }

  // On any thread but the visit's own, this leaves the visit out.
  [[gnu::noinline]] static void leave(Mark& mark) noexcept {
    auto& visit = static_cast<Visit&>(mark);
    ThreadLog& log = visit.log;
    if (log.thread_.load(std::memory_order_relaxed) != known_thread_id) [[unlikely]]
      return leave_on_other_thread(visit);
    const Requests::Busy busy{log.requests_};
    if (log.requests_.any() || !log.recorder_.leave_plainly(visit)) [[unlikely]]
      log.leave_slowly(visit);
  }

  // The same for a member of a team, whose visit the fast way would count as a call.
  static void leave_for_team(Visit& visit) noexcept {
    ThreadLog& log = visit.log;
    if (!log.is_mine()) return log.drop(visit, other_thread);
    const Requests::Busy busy{log.requests_};
    log.leave_slowly(visit);
  }

  // Leaves out a visit of `begin_region` whose end will never come.
  void drop_begun(Visit& visit) noexcept {
    visit.kind = Visit::Kind::scoped;
    visit.node->lose_end();
    drop(visit, never_ended);
  }

  [[nodiscard]] Visit& top() const noexcept { return recorder_.stack.top(); }
  [[nodiscard]] Visit* last_idle_poll() const noexcept { return recorder_.stack.last_idle_poll(); }
  [[nodiscard]] SkippedBegins& skipped_begins() noexcept { return skipped_begins_; }

  // Whether the caller is a signal's handler that has stopped the thread inside the recorder.
  [[nodiscard]] bool is_interrupted() const noexcept { return requests_.is_busy(); }

  // Calls `use(recorder)`, unless the profiler has ended.
  template <class Use>
  void with_recorder(Use use) {
    const Requests::Busy busy{requests_};
    if (serve_requests()) use(recorder_);
    choose_path();
  }

  // The same, and quicker, for a `use` that reads no counter.
  template <class Use>
  [[gnu::always_inline]] void with_clock_alone(Use use) {
    if (requests_.has(~Requests::slow_path)) [[unlikely]]
      return with_recorder(use);
    const Requests::Busy busy{requests_, std::memory_order_relaxed};
    use(recorder_);
  }

  // Drops all nodes, while nothing is open and nobody else reads them.
  void start_over() {
    recorder_.tree = NodeTree{memory_, recorder_.plan.slots.size()};
    recorder_.stack.restart(recorder_.tree.root());
    record.root = &recorder_.tree.root();
  }

  // Under the lock.

  void occupy(const Lock& /*held*/, long long profiler_age) noexcept {
    thread_ = thread_id();
    has_arrived = false;
    cpu_.begin(profiler_age);
  }

  // OpenMP ends its threads at will, so a team member's open visits are counted up to here.
  void vacate(const Lock& held, const std::shared_ptr<void>& profiler) noexcept {
    requests_.take(Requests::release_number);
    const bool recording = serve_requests();
    VisitStack& stack = recorder_.stack;
    for (const auto& visit : stack.open()) {
      if (visit->kind == Visit::Kind::begun) drop_begun(*visit);
    }
    for (stack.tidy(held, recorder_.tree); !stack.empty(); stack.release_top(held, profiler)) {
      if (!recording || top().kind != Visit::Kind::team_member) continue;
      recorder_.count(top());
      top().node = nullptr;
    }
    recorder_.meter.stop();
    cpu_.end();
    skipped_begins_ = {};
    thread_ = no_thread;
  }

  [[nodiscard]] bool is_vacant(const Lock& /*held*/) const noexcept {
    return thread_ == no_thread && process_ == getpid();
  }
  [[nodiscard]] CpuUse& cpu(const Lock& /*held*/) noexcept { return cpu_; }
  [[nodiscard]] const std::set<std::string>& counting_problems(const Lock& held) const noexcept {
    return recorder_.meter.problems(held);
  }

  void request(const Lock& /*held*/, Requests::Bit bit) noexcept { requests_.add(bit); }

  void reset(const Lock& /*held*/) noexcept {
    record.is_forgotten = true;
    record.out_of_memory = false;
    requests_.add(Requests::forget);
    cpu_.reset();
  }

  // For any thread.

  [[nodiscard]] bool is_mine() const noexcept { return thread_ == thread_id(); }
  [[nodiscard]] ProfilerState& profiler() const noexcept { return profiler_; }
  [[nodiscard]] Groups incomplete() const noexcept { return recorder_.meter.incomplete(); }
  [[nodiscard]] pid_t process() const noexcept { return process_; }

  // Ends the counting for good. Do not hold the lock: this waits for a read that is under way.
  void close() noexcept {
    requests_.add(Requests::close);
    if (!is_mine() && process_ == getpid()) requests_.wait_while_busy();
    const Lock lock;
    recorder_.meter.stop();
  }

  LogRecord& record = memory_.make<LogRecord>();
  bool has_arrived = false;  // For the log's thread: whether it is among the profiler's `arrivals`.
  ThreadClocks last_clocks;  // For the log's thread. It saves each team region listing the threads.

 private:
  // Returns false if the profiler has ended.
  bool serve_requests() noexcept {
    constexpr unsigned served = Requests::tidy | Requests::forget | Requests::release_number;
    if (requests_.has(Requests::close)) return false;
    if (!requests_.has(served)) return true;
    const Lock lock;
    const unsigned asked = requests_.take(served);
    if ((asked & Requests::tidy) != 0) recorder_.stack.tidy(lock, recorder_.tree);
    if ((asked & Requests::release_number) != 0) record.omp_number = 0;
    if ((asked & Requests::forget) != 0) {
      recorder_.tree.forget_visits(recorder_.meter.counting());
      for (const auto& visit : recorder_.stack.open()) visit->entry.spoil(across_reset);
      record.is_forgotten = false;
    }
    return true;
  }

  void choose_path() noexcept {
    // A closing thread may be stopping the meter.
    const bool slow = requests_.has(Requests::close) || !recorder_.meter.is_plain();
    if (slow == requests_.has(Requests::slow_path)) return;
    if (slow) return requests_.add(Requests::slow_path);
    requests_.take(Requests::slow_path);
  }

  [[gnu::noinline]] Visit* enter_slowly(const Node* parent, std::string_view name,
                                        RegionKind kind) {
    if (!serve_requests()) return nullptr;
    if (recorder_.meter.lacks_some()) recorder_.meter.retry();
    Visit* const visit = recorder_.enter(parent, name, kind);
    choose_path();
    return visit;
  }

  // The thread may be the right one after all: each module's `known_thread_id` starts at 0.
  [[gnu::noinline]] static void leave_on_other_thread(Visit& visit) noexcept {
    if (visit.log.is_mine()) return leave(visit);
    visit.log.drop(visit, other_thread);
  }

  [[gnu::noinline]] void leave_slowly(Visit& visit) noexcept {
    // If only begun regions are open inside `visit`, they have lost their ends, and `visit` is
    // good.
    Visit* inner = &top();
    while (inner->kind == Visit::Kind::begun) inner = inner->below();
    for (Visit* lost = &top(); inner == &visit && lost != inner; lost = lost->below())
      drop_begun(*lost);
    if (!serve_requests() || !recorder_.leave(visit)) drop(visit, out_of_order);
    choose_path();
  }

  [[gnu::noinline]] void drop(Visit& visit, Fault fault) noexcept {
    LateEnd owned;  // Destroyed after the lock is released. It may own the visit and this log.
    const Lock lock;
    LateEnd& end = visit.late_end(lock);
    if (visit.node != nullptr) {
      visit.context().faults |= end.self ? other_thread : fault;
      ++visit.node->left_out;
    }
    requests_.add(Requests::tidy);
    owned = std::exchange(end, {true, nullptr, nullptr});
  }

  std::atomic<pid_t> thread_{no_thread};
  Requests requests_;
  Recorder recorder_;
  ProfilerState& profiler_;
  const pid_t process_ = getpid();
  CpuUse cpu_;
  SkippedBegins skipped_begins_;
};

}  // namespace papiary::detail
