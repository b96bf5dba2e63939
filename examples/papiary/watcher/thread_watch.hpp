#pragma once

// Whether a process runs, waits for a CPU or for files, or sleeps. The scheduler tells for how long
// the first thread was not awake, and a glimpse at each tick tells why.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "watcher/pace.hpp"
#include "watcher/team.hpp"

namespace command {

// Which of some names has come up for the longest time.
class Commonest {
 public:
  void add(const std::string& name, double seconds) {
    constexpr std::size_t most_names = 100;
    if (seconds_.size() < most_names || seconds_.contains(name)) seconds_[name] += seconds;
  }

  // An empty name stands for what is not known, and gives no fact.
  void put_in(Texts& facts, const char* fact) const {
    const auto most =
        std::ranges::max_element(seconds_, {}, [](const auto& one) { return one.second; });
    if (most != seconds_.end() && !most->first.empty()) facts[fact] = most->first;
  }

 private:
  std::map<std::string, double> seconds_;
};

class ThreadWatch {
 public:
  // It covers the process and its children from now on.
  explicit ThreadWatch(pid_t process, std::set<pid_t> helpers = {})
      : process_{process}, ledger_{process, std::move(helpers)} {
    count_bytes();
    transfers_at_zero_ = transfers_;
  }

  [[nodiscard]] ThreadWatch restarted() const { return ThreadWatch{process_, ledger_.helpers()}; }

  // The threads that have started since that listing are MPI's own.
  [[nodiscard]] ThreadWatch after_mpi_start(const std::vector<int>& earlier) const {
    const std::vector<int> all = threads_of_process(process_);
    std::set<pid_t> helpers{all.begin(), all.end()};
    for (const pid_t thread : earlier) helpers.erase(thread);
    return ThreadWatch{process_, std::move(helpers)};
  }

  void look(Sampler& sampler) {
    for_glimpses_.if_due([&] { take_glimpse(sampler); });
    for_ledger_.if_due([&] { update(); });
  }

  // This also works on a process that has ended, until it is reaped.
  void count_bytes() {
    char text[512];
    const ssize_t size = pread(transfers_file_.get(), text, sizeof text, 0);
    if (size > 0) transfers_ = Transfers::in({text, static_cast<std::size_t>(size)});
  }

  void update() {
    ledger_.update();
    count_bytes();
  }

  // The report ends at `end`. What follows the last update is taken to be as the rest was.
  void put_in(ReportData& data, Nanoseconds end, const SamplesByThread& samples) const {
    const OpenMpTeam team{ledger_, samples};
    const int threads = std::max({ledger_.busy_threads(), team.size(), data.regions.participants});
    data.facts["threads"] = decimal(threads);
    data.placement = Placement::of_one(
        {std::string{fact_of(data, "host")}, text_of_cpus(ledger_.cpus()), threads}, 0);
    if (transfers_ && transfers_at_zero_) {
      data.bytes_read = single(transfers_->read - transfers_at_zero_->read, 0);
      data.bytes_written = single(transfers_->written - transfers_at_zero_->written, 0);
    }
    const Scheduled& all = ledger_.of_all();
    const double seconds = in_seconds(end - ledger_.began());
    if (!(ledger_.seconds() > seconds / 2) || !(all.awake() > 0)) return;
    const double scale = seconds / ledger_.seconds();
    const auto [on_file, on_timer, blocked] = sleep_of_process(scale);
    const double awake = std::min(seconds - on_file - on_timer - blocked, scale * all.awake());
    data.running_time = single(awake * all.running / all.awake(), 0);
    data.cpu_wait_time = single(awake * all.waiting / all.awake(), 0);
    if (!may_look_) return;

    const double in_mpi = mpi_time_of_run(data).value_or(0);
    const double in_mpi_io = mean_of(data.mpi_io_time);
    const double useful = std::max(0.0, seconds - in_mpi);
    const double files = std::clamp(
        on_file + scale * kernel_time_for_files((in_mpi - in_mpi_io) / scale) - in_mpi_io, 0.0,
        useful);
    // An MPI that does not spin blocks, and that is the call's time.
    const double asleep = std::min(on_timer + std::max(0.0, blocked - in_mpi), useful - files);
    data.file_time = single(files, 0);
    data.sleep_time = single(asleep, 0);
    // Of a job, the report keeps the facts of the first rank that has them.
    if (files + in_mpi_io > seconds / 20) {
      files_.put_in(data.facts, fact::slowest_file);
      file_functions_.put_in(data.facts, fact::file_function);
    }
    if (asleep > seconds / 10) sleep_functions_.put_in(data.facts, fact::sleep_function);
    if (!data.regions.lacks_mpi_time) team.put_in(data, useful - files - asleep, scale);
  }

 private:
  struct Sleep {
    double on_file;
    double on_timer;
    double blocked;
  };

  // While the first thread waits for others, the process does what they do.
  void take_glimpse(Sampler& sampler) {
    const Nanoseconds time = now();
    const double weight = in_seconds(time - std::exchange(last_glimpse_, time));
    std::optional<Glimpse> best = glimpse_of({process_, process_});
    may_look_ = may_look_ || best;
    if (!best || best->activity == Activity::running) return;
    if (best->activity != Activity::on_file) {
      any_thread_under(process_, [&](ThreadId id) {
        if (id.thread == process_ || ledger_.helpers().contains(id.thread)) return false;
        if (auto own = glimpse_of(id); own && own->activity < best->activity) best = std::move(own);
        return best->activity == Activity::running;
      });
    }
    glimpses_[best->activity] += weight;
    if (best->activity == Activity::running) return;
    const bool is_on_file = best->activity == Activity::on_file;
    if (is_on_file && !best->file.empty()) files_.add(best->file, weight);
    (is_on_file ? file_functions_ : sleep_functions_).add(sampler.function_of(best->place), weight);
  }

  // Time in which a virtual machine was stopped passes for sleep, but no glimpse confirms that.
  [[nodiscard]] Sleep sleep_of_process(double scale) const {
    const auto first = ledger_.threads().find(process_);
    double all = 0;
    for (const auto& [activity, weight] : glimpses_) all += weight;
    if (first == ledger_.threads().end() || !(all > 0)) return {};
    const double asleep =
        scale * std::max(0.0, ledger_.seconds() - first->second.times().scheduled.awake());
    const auto part = [&](Activity activity) {
      const auto found = glimpses_.find(activity);
      return found != glimpses_.end() ? asleep * found->second / all : 0;
    };
    return {part(Activity::on_file), part(Activity::on_timer), part(Activity::blocked)};
  }

  // The kernel does not say what it has worked on. So a thread's time there counts as far as its
  // reads and writes can have taken, and as MPI cannot have. Stored bytes are none of MPI's.
  [[nodiscard]] double kernel_time_for_files(double in_mpi) const {
    constexpr double slowest_byte = 5e-9;
    constexpr double slowest_call = 20e-6;
    constexpr double stored_byte = 1e-9;
    double most = 0;
    for (const auto& [thread, entry] : ledger_.threads()) {
      const auto [scheduled, in_kernel, moved] = entry.times();
      const double possible =
          slowest_byte * (moved.read + moved.written) + slowest_call * moved.calls;
      most = std::max({most, std::min(in_kernel - in_mpi, possible),
                       std::min(in_kernel, stored_byte * moved.stored)});
    }
    return most;
  }

  pid_t process_;
  ThreadLedger ledger_;
  Descriptor transfers_file_{
      open(concat({"/proc/", decimal(process_), "/io"}).c_str(), O_RDONLY | O_CLOEXEC)};
  std::optional<Transfers> transfers_;
  std::optional<Transfers> transfers_at_zero_;
  std::map<Activity, double> glimpses_;  // Those at which the first thread was asleep.
  Commonest files_;
  Commonest file_functions_;
  Commonest sleep_functions_;
  bool may_look_ = false;
  Nanoseconds last_glimpse_ = now();
  Pace for_glimpses_;
  Pace for_ledger_;
};

}  // namespace command
