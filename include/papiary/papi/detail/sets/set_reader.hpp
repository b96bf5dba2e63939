#pragma once

// Reads one user's counts from a running handle. The reader knows which of the handle's values are
// the user's, and its zero: what those values were at the user's start or last reset.

#include <papi.h>

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "papiary/papi/detail/sets/handle.hpp"
#include "papiary/papi/detail/sets/quick_path.hpp"
#include "papiary/papi/detail/sets/raw_value.hpp"

namespace papiary::detail {

// A status of papiary's own: the reading is whole, but the PMU has missed a part of the work.
inline constexpr int work_was_missed = -1000;

// A `RunningSet` begins and ends the reader. The thread that is counted reads without a lock.
class SetReader : public QuickPath {
 public:
  enum class State {
    stopped,
    running,
    orphaned,  // The thread ended during the run.
    lost,      // The handle failed during the run.
  };

  explicit SetReader(Recipe recipe) noexcept : recipe_{std::move(recipe)} {}
  SetReader(const SetReader&) = delete;
  SetReader& operator=(const SetReader&) = delete;

  [[nodiscard]] const Recipe& recipe() const noexcept { return recipe_; }
  [[nodiscard]] State state() const noexcept { return state_; }

  // The handle of this user's recipe alone, which runs when this user is the first. May be null.
  [[nodiscard]] const std::shared_ptr<Handle>& own_handle() const noexcept { return own_; }

  // The reader must be stopped.
  void set_recipe(Recipe recipe, std::shared_ptr<Handle> own) noexcept {
    recipe_ = std::move(recipe);
    own_ = std::move(own);
  }

  // PAPI_OK if this thread may read, because the reader runs on this thread.
  [[nodiscard]] int status() const noexcept {
    const State now = state_;
    if (now == State::stopped) return PAPI_ENOTRUN;
    if (now == State::lost) return PAPI_ECLOST;
    const bool here = now == State::running && thread_ == thread_id();
    return here ? PAPI_OK : static_cast<int>(PapiErrc::wrong_thread);
  }

  // Returns PAPI's status. A read allocates nothing, and for the CPU's events takes no lock.
  [[gnu::noinline]] int read(std::span<long long> values) const {
    return read_or(values, read_slowly);
  }

  // The rest of a read, for values that are not simply PAPI's. `path` is the base of a `SetReader`.
  static int read_slowly(const QuickPath& path, std::span<long long> values, pid_t thread) {
    const auto& self = static_cast<const SetReader&>(path);
    const bool exact = self.exact_reader_.load(std::memory_order_relaxed) == thread;
    return exact && self.size_ <= values.size() ? self.read_shifted(values.data())
                                                : self.read_whole(values);
  }

  // As `read`, for a caller that is on the reader's thread and has room for the values.
  [[gnu::always_inline]] int read_here(long long* values) const {
    if (plain_reader_.load(std::memory_order_relaxed) != no_thread) [[likely]]
      return PAPI_read(id_.get(), values);
    return read({values, size_});
  }

  // A group whose counters the kernel has taken reads as empty, which PAPI calls a system error.
  [[nodiscard]] int cause_of(int failure) const noexcept {
    if (failure == work_was_missed) return PAPI_ECLOST;
    if (failure != PAPI_ESYS || status() != PAPI_OK || !handle_->counters().exact()) return failure;
    errno = 0;
    return handle_->read() == PAPI_ESYS && errno == 0 ? PAPI_ECLOST : failure;
  }

  // Starts to run on this thread, with the handle's last reading as its zero.
  void begin(Handle& handle) {
    slots_.assign(recipe_.events.size(), {});
    thread_ = thread_id();
    state_ = State::running;
    follow(handle);
    take_zero();
  }

  void end(State next) noexcept {
    plain_reader_.store(no_thread, std::memory_order_relaxed);
    exact_reader_.store(no_thread, std::memory_order_relaxed);
    set_alone(false);
    state_ = next;
  }

  // A user that is alone stops the handle itself. Another thread calls this when that thread ends
  // the last of the other users.
  void set_alone(bool alone) noexcept {
    alone_on_.store(alone ? thread_ : no_thread, std::memory_order_relaxed);
    const bool quick = alone && exact_reader_.load(std::memory_order_relaxed) != no_thread;
    quick_stopper_.store(quick ? thread_ : no_thread, std::memory_order_relaxed);
  }

  // Later reads give `values`, or zeros, plus what is counted after the handle's last reading.
  void take_zero(const long long* values = nullptr) noexcept {
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      const EventRecord& event = record_of(recipe_.events[i]);
      const bool moves =
          event.kind == Kind::sum || (event.kind == Kind::unstated && values != nullptr);
      Slot& slot = slots_[i];
      slot.zero = moves ? raw_sum(now_[slot.index], -1, values ? values[i] : 0, event.type) : 0;
    }
    missed_at_zero_ = handle_->counters().missed();
    choose_path();
  }

  // Keeps the user's counts, up to the last reading of a handle that is about to start anew.
  void fold() noexcept { shift_zero(-1); }

  // Counts on from the first reading of that handle, or of the one that has taken its place.
  void unfold(Handle& handle) noexcept {
    follow(handle);
    shift_zero(1);
  }

 protected:
  [[nodiscard]] Handle& handle() const noexcept { return *handle_; }
  [[nodiscard]] bool is_alone_here() const noexcept {
    return alone_on_.load(std::memory_order_relaxed) == thread_id();
  }

  // Unlike the short cuts, this read leaves the reading with the handle, for `take_zero`.
  [[gnu::always_inline]] int read_with_every_check(std::span<long long> values) const noexcept {
    if (const int refusal = status()) return refusal;
    if (values.size() < size_) return PAPI_EBUF;
    if (const int failure = handle_->read()) return failure;
    convert(values.data());
    return PAPI_OK;
  }

  // As `read_with_every_check`, but fails too if the values leave some of the work out.
  [[gnu::noinline]] int read_whole(std::span<long long> values) const noexcept {
    const int status = read_with_every_check(values);
    return status != PAPI_OK ? status : shortfall();
  }

  // PAPI_OK, or what the handle's last reading leaves out since the user's zero.
  [[nodiscard]] int shortfall() const noexcept {
    if (handle_->counters().missed() != missed_at_zero_) return work_was_missed;
    return handle_->counters().lacks_turn() ? static_cast<int>(PapiErrc::run_too_short) : PAPI_OK;
  }

  // The user's values at the handle's last reading.
  void convert(long long* values) const noexcept {
    if (handle_->counters().starts_from_zero()) return shift(values);
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      values[i] = raw_sum(now_[slots_[i].index], -1, slots_[i].zero, recipe_.events[i].data_type());
    }
  }

 private:
  struct Slot {
    std::size_t index = 0;  // Among the handle's values.
    long long zero = 0;
  };

  [[gnu::always_inline]] int read_shifted(long long* values) const {
    if (const int failure = PAPI_read(id_.get(), now_)) return failure;
    shift(values);
    return PAPI_OK;
  }

  // As `convert`, for the CPU's events, which are all integers.
  [[gnu::always_inline]] void shift(long long* values) const noexcept {
    const long long* const now = now_;
    for (const Slot& slot : slots_) *values++ = now[slot.index] - slot.zero;
  }

  void follow(Handle& handle) noexcept {
    handle_ = &handle;
    id_ = handle.number();
    now_ = handle.values();
    size_ = static_cast<unsigned>(slots_.size());
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      slots_[i].index = handle.recipe().position(recipe_.events[i]);
    }
  }

  void shift_zero(int sign) noexcept {
    missed_at_zero_ += sign * handle_->counters().missed();
    const bool sums_go_on = traits_of(recipe_.component).reading == Reading::absolute;
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      const EventRecord& event = record_of(recipe_.events[i]);
      if (event.kind == Kind::unstated || (event.kind == Kind::sum && !sums_go_on)) {
        slots_[i].zero = raw_sum(slots_[i].zero, sign, now_[slots_[i].index], event.type);
      }
    }
    choose_path();
  }

  void choose_path() noexcept {
    const bool exact = handle_->counters().exact();
    bool plain = exact && handle_->recipe().events.size() == slots_.size();
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      plain = plain && slots_[i].index == i && slots_[i].zero == 0;
    }
    plain_reader_.store(plain ? thread_ : no_thread, std::memory_order_relaxed);
    exact_reader_.store(exact ? thread_ : no_thread, std::memory_order_relaxed);
  }

  // Like the words of `QuickPath`, each holds one thread. `exact_reader_` may use PAPI's values
  // once they are picked and shifted.
  std::atomic<pid_t> exact_reader_{no_thread};
  std::atomic<pid_t> alone_on_{no_thread};

  pid_t thread_ = no_thread;
  std::atomic<State> state_{State::stopped};
  Handle* handle_ = nullptr;
  std::vector<Slot> slots_;
  long long missed_at_zero_ = 0;
  Recipe recipe_;
  std::shared_ptr<Handle> own_;
};

}  // namespace papiary::detail
