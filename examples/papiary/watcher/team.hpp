#pragma once

// How well a process's OpenMP threads were used. The scheduler gives each thread's CPU time, and
// the samples divide that into work and spinning.

#include <algorithm>
#include <papiary/profile/detail/report/efficiencies.hpp>
#include <set>
#include <vector>

#include "sampling/sampler.hpp"
#include "watcher/thread_ledger.hpp"

namespace command {

class OpenMpTeam {
 public:
  OpenMpTeam(const ThreadLedger& ledger, const SamplesByThread& samples) : samples_{samples} {
    std::set<pid_t> processes;
    for (const auto& [thread, entry] : ledger.threads()) {
      if (is_of_openmp(entry)) processes.insert(entry.id.process);
    }
    of_outsiders_ = ledger.of_all().running;
    for (const auto& [thread, entry] : ledger.threads()) {
      if (!is_of_openmp(entry) && !(entry.id.is_first() && processes.contains(thread))) continue;
      members_.push_back(&entry);
      of_outsiders_ -= entry.scheduled.running;
    }
  }

  [[nodiscard]] int size() const { return most_at_once(members_); }

  [[nodiscard]] bool has(const ThreadEntry& entry) const {
    return std::ranges::count(members_, &entry) > 0;
  }

  // The part of a thread's time on a CPU in which it has worked, and not spun or waited in MPI.
  // Without samples, a thread of the team may have spun throughout.
  [[nodiscard]] double working_share(const ThreadEntry& entry) const {
    const ThreadSamples own = samples_of(entry);
    const double sampled = seconds_in(own);
    if (sampled > 0) return own.working / sampled;
    return has(entry) ? 0 : 1;
  }

  // `available` is the time that is left of the run without MPI, files and sleep. The ledger's
  // times are multiplied by `scale`. There is no figure if the team may have waited for other
  // threads, or has too few samples to tell work from spinning.
  void put_in(ReportData& data, double available, double scale) const {
    const double threads = size();
    ThreadSamples sum;
    double busiest = 0;
    double sampled = 0;
    for (const ThreadEntry* const member : members_) {
      const ThreadSamples own = divided(*member, scale);
      sum.working += own.working;
      sum.spinning += own.spinning;
      sum.serial += own.serial;
      busiest = std::max(busiest, own.working);
      sampled += seconds_in(samples_of(*member));
      // At worst, all have waited for each thread that waited for a CPU.
      available -= scale * member->scheduled.waiting;
    }
    if (threads < 2 || sampled < least_sampled || scale * of_outsiders_ > sum.working / 10) return;
    data.team_time = single(std::max({available, busiest, sum.working / threads}), 0);
    data.team_work_time = single(sum.working / threads, 0);
    data.team_spin_time = single(sum.spinning / threads, 0);
    data.team_serial_time = single(sum.serial, 0);
  }

 private:
  static constexpr double least_sampled = 0.02;  // Seconds, which are about five samples.

  static double seconds_in(const ThreadSamples& own) noexcept {
    return own.working + own.spinning + own.in_mpi;
  }

  [[nodiscard]] ThreadSamples samples_of(const ThreadEntry& entry) const {
    const auto found = samples_.find(entry.id.thread);
    return found != samples_.end() ? found->second : ThreadSamples{};
  }

  [[nodiscard]] bool is_of_openmp(const ThreadEntry& entry) const {
    return samples_of(entry).is_of_openmp || entry.sleeps_in_openmp;
  }

  // The thread's CPU time, divided as its samples are. The kernel's time for files is no work.
  [[nodiscard]] ThreadSamples divided(const ThreadEntry& entry, double scale) const {
    const ThreadSamples own = samples_of(entry);
    const double running = scale * entry.scheduled.running;
    const double sampled = seconds_in(own);
    const double for_files = scale * entry.in_kernel_for_files;
    if (!(sampled > 0)) return {.working = std::max(0.0, running - for_files)};
    const double factor = running / sampled;
    const double working = std::max(0.0, factor * own.working - for_files);
    return {working, factor * own.spinning, factor * own.in_mpi,
            std::min(factor * own.serial, working)};
  }

  const SamplesByThread& samples_;
  std::vector<const ThreadEntry*> members_;
  double of_outsiders_ = 0;  // CPU time.
};

}  // namespace command
