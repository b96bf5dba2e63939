#pragma once

// The process's profiler, from profile_program or profile_job until its one report.

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <source_location>
#include <string>
#include <utility>

#include "papiary/detail/abort_hook.hpp"
#include "papiary/detail/watched.hpp"
#include "papiary/papi/detail/runtime/process.hpp"
#include "papiary/papi/detail/runtime/thread_end.hpp"
#include "papiary/profile/detail/events/event_choice.hpp"
#include "papiary/profile/detail/running/destinations.hpp"
#include "papiary/profile/detail/running/sigterm.hpp"
#include "papiary/profile/profiler.hpp"

namespace papiary::detail {

struct RunSetup {
  ProfilerOptions options{};
  std::source_location where{};
  bool speaks = true;  // Whether to print which events cannot be counted. A job prints that once.
  CountingScope scope{};
};

// Never destroyed, so that the destructors of statics and other threads may go on marking regions.
class WholeRun {
 public:
  explicit WholeRun(const RunSetup& setup) : profiler_{make_profiler(setup)} {}

  [[nodiscard]] bool is_inherited() const noexcept { return process_ != getpid(); }

  [[nodiscard]] Report report() const {
    return rank_.stamp(profiler_.report_so_far(),
                       SigtermWatch::get().has_come() ? saved_on_sigterm : "");
  }

  // For a run that has come to its end, and whose `last` report is partial all the same.
  void save_if_partial(const Report& last) {
    if (!data_of(last).facts.contains(fact::partial)) return;
    saver.save_now(saved_on_sigterm);
    if (const PartialFile file = saver.file(); file.is_saved() && rank_.place.rank == 0)
      tell_user({"the run got SIGTERM, so ", file.directions()});
  }

  // Has the process report at exit by itself, as the rank that its launcher says it is.
  void report_alone(Destinations to) {
    destinations = std::move(to);
    reporter = Reporter::exit;
    save_options = SaveOptions::from_environment(destinations);
    // A partial report's name has the launcher's rank already.
    start_saving(destinations.plain_stem(), {rank_in_environment(), launch_id_in_environment()});
  }

  // Partial reports go beside the file `stem`, if there is one.
  void start_saving(const std::string& stem, const RankInRun& rank) {
    rank_ = rank;
    saver.aim(stem, rank, save_options);
    if (save_options.period > 0) saver.start();
    if (save_options.on_sigterm && !stem.empty())
      return SigtermWatch::get().start(saver, rank.place);
    SigtermWatch::get().stop();
  }

  // The last partial report stays unless the whole one has been `filed`.
  void stop_saving(bool filed) noexcept {
    SigtermWatch::get().stop();
    saver.end(filed);
  }

  // Who is to write the report.
  enum class Reporter { exit, finalize, nobody };
  std::atomic<Reporter> reporter{Reporter::nobody};
  Destinations destinations;
  SaveOptions save_options;
  Saver saver{profiler_};

 private:
  static Profiler make_profiler(const RunSetup& setup) {
    ProfilerOptions options = setup.options;
    options.skip_unavailable = true;
    Profiler profiler = Profiler::disabled();
    if (!warn_on_exception("only time is measured", [&] {
          profiler = ProfilerAccess::from_environment(options, setup.scope, setup.where);
        })) {
      profiler = Profiler{setup.where};
    }
    if (setup.speaks) {
      for (const Problem& problem : profiler.report().problems()) tell_user({problem.message});
    }
    profiler.reset();  // Starting the counters is no part of the run.
    return profiler;
  }

  const pid_t process_ = getpid();
  RankInRun rank_;
  Profiler profiler_;
  AnnotationGuard collecting_ = profiler_.collect_annotations();
  Region root_ = ProfilerAccess::enter_root(profiler_);
};

// In a forked child, this may be the parent's run.
inline WholeRun*& whole_run(const Lock& /*held*/) noexcept {
  struct Current {
    WholeRun* run = nullptr;
  };
  return process_wide<Current>("whole run", this_papi).run;
}

inline WholeRun* own_whole_run() noexcept {
  const Lock lock;
  WholeRun* const run = whole_run(lock);
  return run != nullptr && !run->is_inherited() ? run : nullptr;
}

// The run that this module has started. Such a module is never unloaded.
[[gnu::visibility("hidden")]] inline std::atomic<WholeRun*> run_of_this_module{nullptr};

inline void report_at_exit() noexcept {
  WholeRun* const run = own_whole_run();
  if (run == nullptr) return;
  SigtermWatch::get().wait_while_dying();
  auto reporter = WholeRun::Reporter::exit;
  if (run->reporter.compare_exchange_strong(reporter, WholeRun::Reporter::nobody)) {
    bool filed = false;
    warn_on_exception("there is no report", [&] {
      const Report report = run->report();
      filed = run->destinations.write(report);
      run->save_if_partial(report);
    });
    run->stop_saving(filed);
  } else if (reporter == WholeRun::Reporter::finalize) {
    run->saver.save_now("saved at exit, without MPI_Finalize");
  }
}

// Every file that includes this header has this function, so it must need nothing of PAPI's.
[[gnu::visibility("hidden")]] inline void say_if_never_finalized(int /*status*/,
                                                                 void* /*argument*/) noexcept {
  WholeRun* const run = run_of_this_module;
  if (run->is_inherited() ||
      run->reporter.exchange(WholeRun::Reporter::nobody) != WholeRun::Reporter::finalize)
    return;
  warn_on_exception("there is no report", [&] {
    const PartialFile file = run->saver.file();
    tell_user({"there is no report, because this rank exits without MPI_Finalize",
               file.is_saved() ? ". Its own part is in " + printable(file.path()) : ""});
  });
}

// The destructor of a static, in any library, may still call MPI_Finalize. A function that is
// registered while libraries are finalised runs after all of them.
[[gnu::destructor, gnu::visibility("hidden")]] inline void await_late_finalize() noexcept {
  if (run_of_this_module != nullptr) on_exit(say_if_never_finalized, nullptr);
}

// After pthread_exit in main, the saver's thread would keep the process alive for ever.
inline void stop_saving_at_thread_end() noexcept {
  if (WholeRun* const run = own_whole_run()) run->stop_saving(false);
}

[[gnu::visibility("hidden")]] inline WholeRun& start_whole_run(const Lock& held,
                                                               const RunSetup& setup) {
  run_of_this_module = whole_run(held) = new WholeRun{setup};
  std::atexit(report_at_exit);
  call_at_thread_end<stop_saving_at_thread_end>();
  abort_hook().save = [](const char* reason) noexcept {
    WholeRun* const run = run_of_this_module;  // A thread that hangs may hold the lock.
    if (!run->is_inherited()) run->saver.save_before_abort(reason);
  };
  return *whole_run(held);
}

}  // namespace papiary::detail
