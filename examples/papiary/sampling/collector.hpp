#pragma once

// Follows the program's threads and processes, and takes their samples to the accounts.
//
// Each thread has an event of its own. An event that threads inherit would need a ring for each
// CPU, in the watcher of each of a node's ranks. So a thread is sampled only once it has been
// found, and the code that it has loaded before that is looked up in /proc. Two libraries that came
// and went at one address in that time cannot be told apart.

#include <poll.h>

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <papiary/papi/detail/runtime/files.hpp>
#include <string>
#include <system_error>
#include <utility>
#include <variant>
#include <vector>

#include "sampling/account.hpp"
#include "sampling/allowance.hpp"

namespace command::sampling {

class Collector {
 public:
  // Throws `std::system_error`.
  Collector(SampledEvent event, pid_t program) : event_{std::move(event)}, program_{program} {
    Process& process = processes_.emplace_back(std::vector{program}, binaries_);
    const SampledEvent* const counted = event_.is_time() ? nullptr : &event_;
    process.account = accounts_.open(
        event_, program, std::make_shared<Totals>(program, Start::at_exec, counted), {});
    sample(process, program, Start::at_exec);
  }

  // Why some threads were not sampled; empty if all that were found have been.
  [[nodiscard]] const std::string& refusal() const noexcept { return refusal_; }

  [[nodiscard]] std::vector<int> descriptors() const {
    std::vector<int> all;
    for (const Process& process : processes_) {
      for (const SampledThread& thread : process.threads) all.push_back(thread.descriptor());
    }
    return all;
  }

  // Null if the process cannot be sampled. If its parent ended early, it is found only now.
  std::shared_ptr<Account> account_of(pid_t id) {
    collect();
    if (id != program_) add_process({program_}, id);
    const Process* const process = find(id);
    return process != nullptr ? process->account : nullptr;
  }

  // Null if the process is not sampled.
  [[nodiscard]] const AddressSpace* space_of(pid_t id) noexcept {
    const Process* const process = find(id);
    return process != nullptr ? &process->space : nullptr;
  }

  // A new account for the same processes, from now on.
  std::shared_ptr<Account> reopen(const Account& account) {
    settle();
    return accounts_.open(event_, account.root, account.totals, account.totals->read());
  }

  void collect() {
    note_ended_threads();
    // A sample needs the mappings that any thread has made before it, so all rings are read up to
    // one time, and their records are then taken in the order of their times.
    const Nanoseconds until = now();
    for (Process& process : processes_) {
      Records records;
      for (SampledThread& thread : process.threads) read_ring(process, thread, until, records);
      // Code that only /proc shows may have been loaded at any time. So it names samples only from
      // the look-up on, and code that it may have replaced names none of these samples.
      const Listed code = std::exchange(process.needs_look_up, false) ? look_up(process) : Listed{};
      if (!code.mappings.empty()) process.space.keep_only(code.mappings);
      replay(process, records);
      for (const Mapping& mapping : code.mappings) {
        if (!process.space.has(mapping)) process.space.add(mapping, code.time);
      }
    }
    for (Process& process : processes_) {
      for (SampledThread& thread : process.threads) {
        if (thread.has_ended) book(process, thread.settle());
      }
      threads_ -= process.threads.remove_if([](const SampledThread& one) { return one.has_ended; });
    }
    processes_.remove_if(
        [](const Process& process) { return process.threads.empty() && !process.needs_look_up; });
  }

  // Brings the accounts up to date.
  void settle() {
    collect();
    for (Process& process : processes_) {
      for (SampledThread& thread : process.threads) book(process, thread.settle());
    }
  }

 private:
  // A process's code, as /proc has listed it.
  struct Listed {
    Nanoseconds time = 0;
    std::vector<Mapping> mappings{};
  };

  struct WeightedRecord {
    Record record;
    pid_t thread = 0;
    Coverage covered{};  // By a sample.
  };
  using Records = std::multimap<Nanoseconds, WeightedRecord>;

  struct Process {
    Process(std::vector<pid_t> ids, Binaries& binaries)
        : lineage{std::move(ids)}, space{id(), binaries} {}

    [[nodiscard]] pid_t id() const noexcept { return lineage.back(); }

    std::vector<pid_t> lineage;  // From the program down to itself.
    AddressSpace space;
    std::shared_ptr<Account> account;  // It may turn out to be a rank, which needs its own.
    std::list<SampledThread> threads;
    bool needs_look_up = false;  // Whether the records may lack its threads, children or code.
  };

  Process* find(pid_t id) noexcept {
    const auto found = std::ranges::find(processes_, id, &Process::id);
    return found != processes_.end() ? &*found : nullptr;
  }

  void add_process(std::vector<pid_t> lineage, pid_t id) {
    if (find(id) != nullptr) return;
    lineage.push_back(id);
    Process& process = processes_.emplace_back(std::move(lineage), binaries_);
    process.needs_look_up = true;
    attempt(process, [&] {
      const double so_far = cpu_time_of(id);
      // A hardware event would take one more counter for each generation of processes.
      const bool counts_event = !event_.is_time() && event_.attributes.type == PERF_TYPE_SOFTWARE;
      process.account = accounts_.open(
          event_, id, std::make_shared<Totals>(id, Start::now, counts_event ? &event_ : nullptr),
          {.cpu_time = -so_far});
    });
  }

  void sample(Process& process, pid_t thread, Start start) {
    process.threads.emplace_back(event_, thread, start, event_.period_after(counted_),
                                 allowance_.ring_size(event_, threads_));
    ++threads_;
  }

  void note_ended_threads() {
    std::vector<pollfd> events;
    for (const int descriptor : descriptors()) events.push_back({descriptor, 0, 0});
    poll(events.data(), events.size(), 0);
    auto event = events.begin();
    for (Process& process : processes_) {
      for (SampledThread& thread : process.threads) {
        thread.has_ended = event++->revents != 0;
        // The first thread ends too if another one calls exec.
        if (thread.has_ended && thread.id == process.id()) process.needs_look_up = true;
      }
    }
  }

  void read_ring(Process& process, SampledThread& thread, Nanoseconds until, Records& records) {
    process.needs_look_up = process.needs_look_up || thread.ring().is_full();
    while (std::optional<Record> record = thread.ring().take(until)) {
      Coverage covered;
      if (const auto* const sample = std::get_if<Sample>(&record->news)) {
        book(process, covered = thread.weigh(*sample));
      } else if (const auto* const loss = std::get_if<Loss>(&record->news)) {
        thread.note(*loss);
        process.needs_look_up = true;
      } else if (std::holds_alternative<Throttle>(record->news)) {
        thread.note(Throttle{});
      } else if (const auto* const birth = std::get_if<Birth>(&record->news)) {
        add_process(process.lineage, birth->process);
        process.needs_look_up = process.needs_look_up || birth->process == process.id();
      } else if (std::holds_alternative<Exec>(record->news)) {
        note_exec(process, thread);
      }
      const Nanoseconds time = record->time;
      records.emplace(time, WeightedRecord{std::move(*record), thread.id, covered});
    }
    thread.vary_period(event_.period_after(counted_));
  }

  // The thread that calls exec takes the process's number, by which it may have been found again.
  void note_exec(Process& process, SampledThread& thread) {
    thread.id = process.id();
    threads_ -= process.threads.remove_if([&](const SampledThread& other) {
      return &other != &thread && other.id == thread.id && !other.has_ended;
    });
  }

  // Finds the process's threads and children, and returns its code.
  Listed look_up(Process& process) {
    const std::string folder = concat({"/proc/", decimal(process.id()), "/task/"});
    const std::vector<int> threads = numbered_entries(folder.c_str());
    if (threads.empty()) return {};
    const auto is_sampled = [&](pid_t thread) {
      return std::ranges::any_of(process.threads, [&](const SampledThread& one) {
        return one.id == thread && !one.has_ended;
      });
    };
    bool has_new = false;
    for (const pid_t thread : threads) {
      // The first thread is still listed after its end.
      const bool is_first = thread == process.id();
      const bool is_new = !is_sampled(thread);
      if (is_new && !process.needs_look_up)
        attempt(process, [&] { sample(process, thread, Start::now); });
      has_new = has_new || (is_new && (!is_first || is_sampled(thread)));
      if (!is_new && !is_first) continue;
      std::ifstream children{concat({folder, decimal(thread), "/children"})};
      for (pid_t child = 0; children >> child;) add_process(process.lineage, child);
    }
    // A new thread may have started another by now, and a listing may skip some as others end.
    if (has_new || count_threads(folder.c_str()) > threads.size()) process.needs_look_up = true;

    std::vector<Mapping> mappings = mappings_of(threads.front());
    if (mappings.empty()) mappings = mappings_of(threads.back());  // The first thread has ended.
    return {now(), std::move(mappings)};
  }

  // Calls `open`, which opens an event of the process, if the allowance has room. After a refusal
  // the process stays in doubt, and so is tried again. A process that has gained rights refuses all
  // events, and its CPU time is not counted either.
  template <class Open>
  void attempt(Process& process, Open open) try {
    std::string why = allowance_.why_spent(event_, threads_, processes_.size());
    if (!why.empty()) return refuse(process, std::move(why));
    open();
  } catch (const std::system_error& error) {
    const int number = error.code().value();
    if (number == ESRCH || (number == EACCES && process.threads.empty())) return;
    refuse(process,
           number == EACCES ? "their process forbids tracing" : why_refused(event_, number));
  }

  void refuse(Process& process, std::string why) {
    process.needs_look_up = true;
    if (refusal_.empty()) refusal_ = std::move(why);
  }

  void replay(Process& process, const Records& records) {
    for (const auto& [time, next] : records) {
      const auto& news = next.record.news;
      if (const auto* const mapping = std::get_if<Mapping>(&news)) {
        process.space.add(*mapping, time);
      } else if (std::holds_alternative<Exec>(news)) {
        process.space.clear();
      } else if (const auto* const sample = std::get_if<Sample>(&news)) {
        const Stack stack = Unwinder{*sample}.stack_in(process.space, time);
        accounts_.add(process.lineage, next.thread, call_path_of(stack), next.covered);
      }
    }
  }

  void book(const Process& process, const Coverage& covered) {
    counted_ += covered.sampled + covered.lost + covered.in_kernel;
    accounts_.add(process.lineage, covered);
  }

  SampledEvent event_;
  pid_t program_;
  Allowance allowance_;
  Binaries binaries_;
  std::list<Process> processes_;
  std::size_t threads_ = 0;
  double counted_ = 0;  // Of the event, on all threads.
  Accounts accounts_;
  std::string refusal_;
};

}  // namespace command::sampling
