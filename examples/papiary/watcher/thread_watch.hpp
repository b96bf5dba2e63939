#pragma once

// Where the time of a process went: whether it has run, waited for a CPU or for files, or slept.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "watcher/glimpses.hpp"
#include "watcher/rate_limit.hpp"
#include "watcher/team.hpp"

namespace command {

class ThreadWatch {
 public:
  // It covers the process and its children from now on.
  explicit ThreadWatch(pid_t process, std::set<pid_t> helpers = {})
      : process_{process}, ledger_{process, std::move(helpers)} {
    count_bytes();
    transfers_at_zero_ = transfers_;
  }

  [[nodiscard]] ThreadWatch restarted() const { return ThreadWatch{process_, ledger_.helpers()}; }

  // A new watch, in which the threads that are not among the `earlier` ones are MPI's own, and do
  // not count.
  [[nodiscard]] ThreadWatch after_mpi_start(const std::vector<int>& earlier) const {
    const std::vector<int> all = threads_of_process(process_);
    std::set<pid_t> helpers{all.begin(), all.end()};
    for (const pid_t thread : earlier) helpers.erase(thread);
    return ThreadWatch{process_, std::move(helpers)};
  }

  void look(Sampler& sampler) {
    for_glimpses_.if_due([&] { glimpses_.take(process_, ledger_.helpers(), sampler); });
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

  // The report ends at `end`. The time since the last update is taken to be divided as the rest
  // was. The wait for a CPU is left out if much of the work was in threads that were never seen.
  void put_in(ReportData& data, Nanoseconds end, const SamplesByThread& samples) const {
    const OpenMpTeam team{ledger_, samples};
    put_placement_in(data, std::max(team.size(), data.regions.participants));
    if (transfers_ && transfers_at_zero_) {
      data.bytes_read = single(transfers_->read - transfers_at_zero_->read, 0);
      data.bytes_written = single(transfers_->written - transfers_at_zero_->written, 0);
    }
    const Scheduled& all = ledger_.of_all();
    const auto first = ledger_.threads().find(process_);
    const double seconds = in_seconds(end - ledger_.began());
    if (!(ledger_.seconds() > seconds / 2) || first == ledger_.threads().end()) return;
    const double scale = seconds / ledger_.seconds();
    const Sleep sleep = glimpses_.sleep_of_process(
        first->second, first->second.scheduled.awake() > 0.9 * all.awake());
    if (!ledger_.has_missed_work() && all.awake() > 0) {
      const double asleep = sleep.all - sleep.beside_others;
      const double awake = scale * std::min(ledger_.seconds() - asleep, all.awake());
      data.running_time = single(awake * all.running / all.awake(), 0);
      data.cpu_wait_time = single(awake * all.waiting / all.awake(), 0);
    }
    if (glimpses_.are_permitted()) put_parts_in(data, sleep, team, scale);
  }

 private:
  // A process's threads are those of its OpenMP team, or those that were awake for 5% of the run.
  void put_placement_in(ReportData& data, int least_threads) const {
    const double notable = std::max(ledger_.seconds() / 20, 0.02);
    std::vector<const ThreadEntry*> busy;
    for (const auto& [thread, entry] : ledger_.threads()) {
      // A first thread that only works before and after its workers needs no core of its own.
      const double awake =
          thread == process_ ? ledger_.first_beside_others() : entry.scheduled.awake();
      if (awake > notable) busy.push_back(&entry);
    }
    const int of_short_ones = ledger_.has_missed_work() ? glimpses_.threads_awake() : 0;
    const int threads = std::max({1, least_threads, most_at_once(busy), of_short_ones});
    data.facts["threads"] = decimal(threads);
    data.placement = Placement::of_one(
        {std::string{fact_of(data, "host")}, text_of_cpus(ledger_.cpus()), threads}, 0);
  }

  // Divides the useful time, in the ledger's seconds. `scale` takes those to the report's end.
  void put_parts_in(ReportData& data, const Sleep& sleep, const OpenMpTeam& team,
                    double scale) const {
    const auto in_report = [&](double seconds) { return single(scale * seconds, 0); };
    const double in_mpi = mpi_time_of_run(data).value_or(0) / scale;
    const double in_mpi_io = mean_of(data.mpi_io_time) / scale;
    const double useful = std::max(0.0, ledger_.seconds() - in_mpi);

    const auto on_files = [&](const ThreadEntry& own) {
      return glimpses_.sleep_of(own).on_file + kernel_time_for_files(own, in_mpi - in_mpi_io);
    };
    const double of_thread = most_beside_no_work(on_files, team, useful + in_mpi_io);
    const double files =
        std::clamp(std::max(files_of_others(sleep), of_thread) - in_mpi_io, 0.0, useful);
    const bool has_files = files + in_mpi_io > ledger_.seconds() / 20;
    if (has_files || !ledger_.has_missed_work()) data.file_time = in_report(files);
    if (has_files) {
      glimpses_.files.put_in(data.facts, fact::slowest_file);
      glimpses_.file_functions.put_in(data.facts, fact::file_function);
    }

    // An MPI that blocks, and does not spin, sleeps inside its calls. That is time in MPI.
    double asleep = sleep.on_timer + std::max(0.0, sleep.blocked - in_mpi);
    const auto on_timer = [&](const ThreadEntry& own) {
      return team.has(own) ? glimpses_.sleep_of(own).on_timer : 0;
    };
    asleep =
        std::min(std::max(asleep, most_beside_no_work(on_timer, team, useful)), useful - files);
    data.sleep_time = in_report(asleep);
    if (asleep > ledger_.seconds() / 10)
      glimpses_.sleep_functions.put_in(data.facts, fact::sleep_function);

    if (data.regions.lacks_mpi_time) return;
    const double computing = useful - files - asleep;
    team.put_in(data, scale * computing, scale);
    if (team.size() > 1 || ledger_.has_missed_work()) return;  // A team may spin in the kernel.
    const auto in_kernel = [](const ThreadEntry& own) {
      return own.in_kernel - own.in_kernel_for_files;
    };
    data.kernel_time = in_report(
        std::min(std::max(0.0, in_kernel(thread_with_most(in_kernel)) - in_mpi), computing));
  }

  // The ledger has at least the first thread.
  template <class Seconds>
  [[nodiscard]] const ThreadEntry& thread_with_most(Seconds seconds) const {
    return std::ranges::max_element(ledger_.threads(), {},
                                    [&](const auto& thread) { return seconds(thread.second); })
        ->second;
  }

  // The longest wait of any thread. A wait holds nothing up while another thread works, so the
  // result is at most the `available` time less the work of the busiest other thread.
  template <class Wait>
  [[nodiscard]] double most_beside_no_work(Wait wait, const OpenMpTeam& team,
                                           double available) const {
    const ThreadEntry& waiter = thread_with_most(wait);
    const auto work = [&](const ThreadEntry& own) {
      const double awake = own.lifetime() - glimpses_.sleep_of(own).all;
      return &own != &waiter ? team.working_share(own) * awake - own.in_kernel_for_files : 0;
    };
    return std::min(wait(waiter), std::max(0.0, available - work(thread_with_most(work))));
  }

  // While the first thread sleeps, others may take turns with the files, as a script's programs do.
  [[nodiscard]] double files_of_others(const Sleep& sleep) const {
    double awake = 0;
    double in_kernel = 0;
    for (const auto& [thread, entry] : ledger_.threads()) {
      if (thread == process_) continue;
      awake += entry.scheduled.awake();
      in_kernel += entry.in_kernel_for_files;
    }
    return sleep.on_file + (awake > 0 ? sleep.beside_others * in_kernel / awake : 0);
  }

  // An MPI that yields or uses sockets is in the kernel too, but stores no bytes.
  static double kernel_time_for_files(const ThreadEntry& thread, double in_mpi) noexcept {
    constexpr double stored_byte = 0.5e-9;  // The kernel's seconds for each.
    return std::min(thread.in_kernel_for_files,
                    std::max(thread.in_kernel - in_mpi, stored_byte * thread.bytes_stored));
  }

  pid_t process_;
  ThreadLedger ledger_;
  Descriptor transfers_file_{
      open(concat({"/proc/", decimal(process_), "/io"}).c_str(), O_RDONLY | O_CLOEXEC)};
  std::optional<Transfers> transfers_;
  std::optional<Transfers> transfers_at_zero_;
  Glimpses glimpses_;
  RateLimit for_glimpses_;
  RateLimit for_ledger_;
};

}  // namespace command
