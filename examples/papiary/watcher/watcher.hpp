#pragma once

// The main loop of `papiary run`, which is the program's parent. It answers the recorders, collects
// the samples, passes signals on, and waits for the program's end.

#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "elf_file.hpp"
#include "watcher/listener.hpp"
#include "watcher/reporter.hpp"
#include "watcher/signal_relay.hpp"

namespace command {

class Watcher {
 public:
  // `wrappers` is the path of the recorder's second library.
  Watcher(const Launch& launch, Listener& listener, Program& program, std::string wrappers)
      : listener_{listener},
        program_{program},
        wrappers_{std::move(wrappers)},
        outlet_{short_name(launch)},
        sampler_{program.id(), why_not_counted(launch)},
        roster_{Process{program.id(), short_name(launch), counting_.read(),
                        sampler_.account_of(program.id())}},
        reporter_{launch, counting_, sampler_, roster_, outlet_} {
    roster_.launched().place = place_;
    if (launch.obstacle.forbids_counting) counting_.give_up_cpu_events(why_not_counted(launch));
  }

  Ending watch() {
    if (!environment_value("PAPIARY_SAMPLE").empty() || !outlet_.has_stream())
      say_sampling_problem();
    roster_.launched().watch_threads();
    program_.release();
    let_go_of_pipes();
    if (place_.rank == 0) say_problems();
    const auto count_last_bytes = [&] {
      if (std::optional<ThreadWatch>& threads = roster_.launched().threads) threads->count_bytes();
    };
    std::optional<Ending> ending;
    for (Nanoseconds next = now(); !ending; ending = program_.check(count_last_bytes)) {
      // Whatever fails here must not cost the user the run.
      warn_on_exception("the report may lack something", [&] {
        relay_.follow_stop(program_.stopped_by());
        next = now() + time_to_next_look();
        look_at_processes();
        look_at_threads();
        next = std::min(next, reporter_.save_if_due().value_or(next));
      });
      warn_on_exception("the report may lack something", [&] { wait_for_news(next); });
    }
    relay_.dismiss_bystander();
    bool others_save = false;
    warn_on_exception("there is no report", [&] {
      // A signal to the group may have ended the program before the watcher has looked at its own.
      for (const int signal : relay_.unread()) reporter_.note_signal(signal);
      serve();
      roster_.find_ended(counting_.plan());
      others_save = reporter_.conclude(*ending);
    });
    // A launcher kills all ranks once the first has ended, so the others get time to save.
    if (others_save) poll(nullptr, 0, time_for_other_ranks / millisecond);
    return *ending;
  }

 private:
  static constexpr Nanoseconds tick = 50 * millisecond;

  static std::string short_name(const Launch& launch) {
    return launch.words.front().substr(launch.words.front().rfind('/') + 1);
  }

  // Empty if the program can be counted.
  static std::string why_not_counted(const Launch& launch) {
    return launch.obstacle.forbids_counting ? launch.words.front() + ' ' + launch.obstacle.text
                                            : "";
  }

  // Closes the watcher's copies of inherited pipes, so that the other end sees when the program
  // closes its own. Sockets stay open: a launcher takes a closed socket for the rank's death, and
  // would kill the watcher too soon.
  void let_go_of_pipes() const {
    const Descriptor nothing{open("/dev/null", O_RDWR | O_CLOEXEC)};
    for (const int own : numbered_entries("/proc/self/fd")) {
      struct stat status{};
      const bool is_needed = own == STDERR_FILENO || (own == STDOUT_FILENO && outlet_.has_stdout());
      if (!is_needed && fcntl(own, F_GETFD) == 0 && fstat(own, &status) == 0 &&
          S_ISFIFO(status.st_mode))
        dup2(nothing.get(), own);
    }
  }

  void wait_for_news(Nanoseconds deadline) {
    const bool has_signal = listener_.wait(relay_.descriptor(), sampler_.descriptors(), deadline);
    if (has_signal || now() > looked_at_memory_ + second) {
      reporter_.look_at_memory();
      looked_at_memory_ = now();
    }
    for (const int signal : relay_.pass_on_some()) reporter_.note_signal(signal);
    serve();
    sampler_.collect();
    if (!outlet_.has_stream()) say_sampling_problem();
  }

  // Prints it once at most. A table lists it among its problems, but a mistake in --sample is best
  // known at the start.
  void say_sampling_problem() {
    const std::string problem = sampler_.problem();
    if (place_.rank == 0 && !problem.empty() && !std::exchange(has_said_sampling_problem_, true))
      tell_user({printable(problem)});
  }

  void say_problems() const {
    for (const auto& problems : {counting_.plan().problems, counting_.problems()}) {
      for (const papiary::Problem& problem : problems) tell_user({problem.message});
    }
  }

  // Looks are frequent at first, so that the sampler soon finds the program that a wrapper script
  // starts.
  [[nodiscard]] Nanoseconds time_to_next_look() const {
    return std::clamp((now() - began_) / 4, tick / 25, tick);
  }

  // Once MPI has started, only ranks have reports. A process that has just been answered is
  // skipped: it may still be waiting for the watcher, which must not count as its sleep.
  void look_at_threads() {
    for (Process& process : roster_) {
      const bool owes_report =
          !roster_.has_seen_mpi() || (process.is_rank() && process.stage != Stage::finalized);
      if (process.threads && !process.ended && owes_report &&
          now() > process.answered + millisecond)
        process.threads->look(sampler_);
    }
  }

  // Notes the processes that have ended, and kills a rank that has waited too long for the others
  // to join.
  void look_at_processes() {
    for (Process* const rank : roster_.find_ended(counting_.plan())) reporter_.note_end(*rank);
    for (Process& rank : roster_) {
      if (rank.stage != Stage::joining || rank.ended || rank.failure || hang_limit_ == 0 ||
          now() - rank.joins_since < hang_limit_)
        continue;
      tell_user({"rank ", decimal(rank.place.rank), " has waited for ",
                 readable(static_cast<double>(hang_limit_) / second, "s"),
                 " since MPI_Init, and ends the job. Some rank seems to run without `papiary run`: "
                 "put it before each program of the launch. PAPIARY_HANG_LIMIT changes the time"});
      reporter_.note_failure(rank, "saved at the hang limit", "has reached the hang limit");
      kill(rank.id, SIGKILL);
    }
  }

  void serve() {
    listener_.serve([&]<class Asked>(Connection& connection, Asked&& request) {
      if constexpr (std::is_same_v<Asked, Attach>) {
        attach(connection, request);
      } else if (Process* const process = roster_.find(connection.peer())) {
        const typename Asked::Answer reply = answer(*process, std::forward<Asked>(request));
        connection.allow(usual_patience);
        connection.send(pack(reply));
        process->answered = now();
      }
    });
  }

  void attach(Connection& connection, const Attach& request) {
    Process* process = roster_.find(connection.peer());
    if (process == nullptr || process->ended) {
      Counting::Reading zero = reporter_.zero();
      const bool shares_watcher = request.place != place_;
      if (shares_watcher) zero[time_metric] = request.began;
      process = &roster_.add(
          {connection.peer(), request.program, std::move(zero),
           shares_watcher ? sampler_.account_of(connection.peer()) : reporter_.samples()});
      process->place = request.place;
      process->shares_watcher = shares_watcher;
      process->watch_threads();
    }
    process->program = request.program;
    process->openmp = request.openmp;
    process->kernel_name = kernel_name_of(process->id);
    Recording& recording = process->add_recording(counting_.plan());
    const Descriptor memory = std::move(recording.file);
    Attach::Answer reply{recording.size(), counting_.plan().slots, counting_.plan().subtracts};
    std::vector<int> descriptors;
    if (recording.size() > 0) descriptors.push_back(memory.get());
    const std::optional<CpuEvents>& events = counting_.cpu_events();
    if (recording.size() > 0 && events && !process->shares_watcher &&
        events->layout.natives.size() + 2 <= Connection::most_descriptors) {
      reply.events = events;
      std::ranges::copy(events->layout.natives, std::back_inserter(descriptors));
      if (events->layout.witness) descriptors.push_back(*events->layout.witness);
    }
    connection.send(pack(reply), descriptors);
    process->answered = now();
  }

  static Done answer(Process& process, Ready request) {
    process.recordings.take(std::move(request));
    return {};
  }

  Done answer(Process& process, Reset /*request*/) {
    process.reset(counting_.plan(), counting_.read());
    process.samples = sampler_.reopen(process.samples);
    return {};
  }

  static Done answer(Process& process, SetLabel request) {
    process.labels[request.name] = std::move(request.value);
    return {};
  }

  Done answer(Process& process, const Complain& request) {
    if (request.kind == papiary::ProblemKind::mpi_time && process.place.rank == 0)
      tell_user({request.message});
    process.add_problem(request.kind, request.message);
    return {};
  }

  Done answer(Process& process, const Settle& request) {
    process.settled = process.copy(counting_.plan(), request);
    return {};
  }

  StartMpi::Answer answer(Process& process, StartMpi /*request*/) {
    look_at_processes();
    const bool is_rank = roster_.make_rank(process);
    if (is_rank) process.mpi_start = {.earlier_threads = threads_of_process(process.id)};
    return {is_rank, wrappers_, needed_libraries(wrappers_.c_str())};
  }

  Done answer(Process& rank, MpiStarted /*request*/) {
    if (!rank.mpi_start) return {};
    sampler_.restart_threads(rank.samples);
    if (rank.threads) rank.threads = rank.threads->after_mpi_start(rank.mpi_start->earlier_threads);
    rank.mpi_start->returned = now();
    return {};
  }

  static Done answer(Process& process, NoteDiverted request) {
    process.diverted = std::move(request);
    return {};
  }

  Join::Answer answer(Process& rank, const Join& request) {
    const auto is_other_rank = [&](const Process& other) {
      return &other != &rank && other.is_rank();
    };
    if (request.is_spawned && std::ranges::any_of(roster_, is_other_rank)) {
      rank.stage = Stage::finalized;  // Its parents' report says that it is missing.
      return std::nullopt;
    }
    // If the command has started the launcher, only the ranks on its own machine have the recorder.
    if (rank.shares_watcher && request.on_node.size != request.world.size) {
      const std::string problem =
          "each rank reports by itself, because ranks on other machines may not be profiled. Put "
          "`papiary run` after the launcher, before the program";
      if (request.world.rank == 0) tell_user({problem});
      rank.add_problem(papiary::ProblemKind::other, problem);
      return std::nullopt;
    }
    rank.place = request.world;
    rank.stage = Stage::joining;
    rank.joins_since = now();
    // If a launcher sets no variable that papiary knows, this is the first sign that several ranks
    // share this watcher.
    for (Process& other : roster_) {
      if (!is_other_rank(other) || other.stage == Stage::finalized || other.ended) continue;
      for (Process* const one : {&other, &rank}) {
        one->shares_watcher = true;
        if (one->samples == reporter_.samples()) one->samples = sampler_.account_of(one->id);
      }
      if (other.stage != Stage::alone && other.place.rank == rank.place.rank)
        reporter_.note_overlapping_jobs();
    }
    return outlet_.setup_for_job(rank);
  }

  static Done answer(Process& rank, Joined request) {
    rank.stage = Stage::joined;
    rank.setup = std::move(request.setup);
    return {};
  }

  ReportData answer(Process& rank, GetReport /*request*/) { return reporter_.report_of_rank(rank); }

  bool answer(Process& rank, WriteReport request) {
    return reporter_.write_job(rank, std::move(request.job));
  }

  Done answer(Process& rank, const Finalize& request) {
    reporter_.finalize(rank, request);
    return {};
  }

  Done answer(Process& process, const Abort& request) {
    if (process.is_rank()) reporter_.note_failure(process, request.reason, "has aborted the job");
    return {};
  }

  static Nanoseconds hang_limit_in_environment() {
    const Period limit = period_in_environment("PAPIARY_HANG_LIMIT");
    if (!limit.problem.empty() && rank_in_environment().rank == 0)
      tell_user({printable(limit.problem)});
    return limit.nanoseconds.value_or(60 * second);
  }

  Listener& listener_;
  Program& program_;
  const std::string wrappers_;
  const JobRank place_ = rank_in_environment();
  const Nanoseconds hang_limit_ = hang_limit_in_environment();  // 0 for none.
  SignalRelay relay_{program_.id()};  // Before PAPI starts, so that the bystander is small.
  Outlet outlet_;
  Counting counting_{program_.id()};
  Sampler sampler_;
  Roster roster_;
  Reporter reporter_;
  const Nanoseconds began_ = now();
  Nanoseconds looked_at_memory_ = began_;
  bool has_said_sampling_problem_ = false;
};

}  // namespace command
