#pragma once

// What the recorder asks of the watcher. Each request has an answer, so that both see things happen
// in the same order. The two always come from one build.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <papiary/cluster/detail/wire.hpp>
#include <papiary/detail/launcher.hpp>
#include <papiary/papi/detail/sets/direct_counters.hpp>
#include <papiary/profile/detail/recording/thread_log.hpp>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "link/connection.hpp"

namespace command {

using namespace papiary::detail;

// Holds the name of the watcher's socket, which starts with the watcher's process id.
inline constexpr const char* watcher_variable = "PAPIARY_WATCHER";

// The start of the memory that a recorder shares with the watcher. The logs follow.
struct SharedHeader {
  enum Flag : unsigned { is_full = 1, has_lost_request = 2, has_exited = 4 };

  std::atomic<unsigned> flags{0};
  std::atomic<int> failed_read{PAPI_OK};              // The status of the counters.
  std::atomic<const LogRecord*> log_of_mpi{nullptr};  // Of the thread that has started MPI.
};

struct Done {};

// The CPU's events, as a group of the watcher's plan.
struct CpuEvents {
  Groups bit = 0;
  std::size_t first_slot = 0;
  std::size_t size = 0;
  bool multiplexed = false;
  DirectLayout layout{};

  static auto members(auto& self) {
    auto& layout = self.layout;
    return std::tie(self.bit, self.first_slot, self.size, self.multiplexed, layout.cpu,
                    layout.has_hardware, layout.summands, layout.natives, layout.witness);
  }
};

// A program has started in the process, and wants to record.
struct Attach {
  // It comes with descriptors: that of the memory, and then those of the events' layout.
  struct Answer {
    std::size_t memory_size = 0;
    std::vector<Slot> slots{};
    bool subtracts = false;
    std::optional<CpuEvents> events{};

    static auto members(auto& self) {
      return std::tie(self.memory_size, self.slots, self.subtracts, self.events);
    }
  };

  std::string program;
  JobRank place;  // As its environment says.
  Nanoseconds began = 0;
  std::string openmp{};  // Its settings, which a wrapper may have changed.

  static auto members(auto& self) {
    return std::tie(self.program, self.place, self.began, self.openmp);
  }
};

// The recorder has measured its own cost, and records from now on. A null `first_log` means that it
// has got no memory.
struct Ready {
  using Answer = Done;

  std::uintptr_t memory = 0;  // The addresses are the recorder's.
  const LogRecord* first_log = nullptr;
  std::vector<papiary::Metric> metrics{};  // With their overheads.
  double timed_visit = 0;                  // These three are nanoseconds, as in the plan.
  double counted_visit = 0;
  double timed_call = 0;

  static auto members(auto& self) {
    return std::tie(self.memory, self.first_log, self.metrics, self.timed_visit, self.counted_visit,
                    self.timed_call);
  }
};

// The program has called `reset_profile`.
struct Reset {
  using Answer = Done;
};

struct SetLabel {
  using Answer = Done;

  std::string name;
  std::string value;

  static auto members(auto& self) { return std::tie(self.name, self.value); }
};

// Lists a problem in the report.
struct Complain {
  using Answer = Done;

  papiary::ProblemKind kind{};
  std::string message;

  static auto members(auto& self) { return std::tie(self.kind, self.message); }
};

// The run ends here, with these visits still open on the calling thread.
struct Settle {
  using Answer = Done;

  struct OpenVisit {
    const Node* node = nullptr;
    Tally tally{};

    static auto members(auto& self) {
      auto& tally = self.tally;
      return std::tie(self.node, tally.visits, tally.team_visits, tally.groups, tally.values,
                      tally.longest);
    }
  };

  std::vector<OpenVisit> visits;

  static auto members(auto& self) { return std::tie(self.visits); }
};

// The process has called MPI_Init.
struct StartMpi {
  struct Answer {
    bool is_rank = false;                      // False for a process that a rank has started.
    std::string wrappers{};                    // The path of the library of wrappers.
    std::vector<std::string> wrappers_need{};  // The sonames that it needs.

    static auto members(auto& self) {
      return std::tie(self.is_rank, self.wrappers, self.wrappers_need);
    }
  };
};

// MPI_Init is about to return.
struct MpiStarted {
  using Answer = Done;
};

// Another tool gets these calls before the recorder does, and may or may not pass them on to it.
struct NoteDiverted {
  using Answer = Done;

  std::vector<std::string> calls;
  std::string tool;

  static auto members(auto& self) { return std::tie(self.calls, self.tool); }
};

// Where and when a job's ranks save partial reports. Rank 0's watcher decides.
struct JobSetup {
  std::string stem{};        // The path before ".partial-"; empty if no file is named.
  std::string spare_stem{};  // What a long run uses if `stem` is empty.
  std::string run_id{};
  bool saves_on_sigterm = true;
  Nanoseconds period = 0;
  mode_t mode = 0;

  static auto members(auto& self) {
    return std::tie(self.stem, self.spare_stem, self.run_id, self.saves_on_sigterm, self.period,
                    self.mode);
  }
};

// MPI has started, and the rank is about to wait for the others' recorders.
struct Join {
  using Answer = std::optional<JobSetup>;  // Empty if the rank is not to wait.

  JobRank world;
  bool is_spawned = false;
  JobRank on_node;  // As its environment says.
};

// All ranks have come. The setup is rank 0's.
struct Joined {
  using Answer = Done;

  JobSetup setup;

  static auto members(auto& self) { return std::tie(self.setup); }
};

// Asks for this rank's report, in MPI_Finalize and after `Settle`.
struct GetReport {
  using Answer = ReportData;
};

// Has rank 0's watcher write the job's report.
struct WriteReport {
  using Answer = bool;  // Whether the whole report is in all its files.

  ReportData job;

  static auto members(auto& self) { return std::tie(self.job); }
};

// The rank's last request. `is_filed` is the answer that rank 0 has got to `WriteReport`.
struct Finalize {
  using Answer = Done;

  bool is_filed = false;
  std::string why_partial;  // Empty unless the job's report is partial.

  static auto members(auto& self) { return std::tie(self.is_filed, self.why_partial); }
};

// The process is about to end the job.
struct Abort {
  using Answer = Done;

  std::string reason;

  static auto members(auto& self) { return std::tie(self.reason); }
};

// On the wire, a request follows a byte with its place in this list.
using Request = std::variant<Attach, Ready, Reset, SetLabel, Complain, Settle, StartMpi, MpiStarted,
                             NoteDiverted, Join, Joined, GetReport, WriteReport, Finalize, Abort>;

inline constexpr Nanoseconds usual_patience = 10 * second;

// Empty if the watcher has not answered in time. It may still act on the request later.
template <class Asked>
std::optional<typename Asked::Answer> ask(const char* watcher, const Asked& request,
                                          Nanoseconds patience = usual_patience,
                                          std::vector<Descriptor>* descriptors = nullptr) noexcept
    try {
  const NoCancellation whole;
  const auto kind = static_cast<char>(Request{std::in_place_type<Asked>}.index());
  std::optional<Connection> connection = Connection::to(watcher, patience);
  if (!connection || !connection->send(kind + pack(request))) return std::nullopt;
  std::vector<Descriptor> unwanted;
  const auto answer = connection->receive(descriptors != nullptr ? *descriptors : unwanted);
  if (!answer) return std::nullopt;
  return unpack<typename Asked::Answer>(*answer);
} catch (const std::exception&) {
  return std::nullopt;
}

}  // namespace command
