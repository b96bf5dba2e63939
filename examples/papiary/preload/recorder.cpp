// Records a process's regions with the library's code, in memory that the watcher reads. It starts
// no thread, sets no signal handler and writes no file, so nothing depends on how the process ends.

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <papiary/detail/abort_hook.hpp>
#include <papiary/detail/watched.hpp>
#include <papiary/profile/detail/recording/calibration.hpp>
#include <papiary/profile/detail/recording/module_markers.hpp>

#include "link/borrowed_counters.hpp"
#include "preload/core.hpp"
#include "preload/shared_memory.hpp"

namespace command::core {
namespace {

// Never destroyed, since any thread may mark regions to the very end.
struct Recording {
  Recording(const Descriptor& file, std::size_t size) : memory{file, size} {}

  SharedMemory memory;
  std::shared_ptr<ProfilerState> profiler;
  ProfilerMarker marker = marker_of(nullptr);
  const MpiMarker for_mpi{&marker, enter_mpi_call};
};

constinit char watcher_name[sizeof(sockaddr_un)] = {};
constinit Nanoseconds began = 0;
constinit pid_t attached_in = 0;
constinit Recording* recording = nullptr;  // Null while the process records nothing.
constinit std::optional<OpenMp> openmp;
constinit bool is_forked = false;

template <class Asked>
void tell_watcher(const Asked& request) noexcept {
  const KeptErrno kept;
  if (!ask(watcher(), request) && recording != nullptr)
    recording->memory.header().flags |= SharedHeader::has_lost_request;
}

void reset(const Marker& marker) noexcept {
  if (recording == nullptr) return;
  tell_watcher(Reset{});
  reset_marked(marker);
}

// An unchanged label is not sent: a request waits for the watcher, and a loop may set one label
// again and again.
void set_label(const Marker& /*marker*/, const char* name, std::size_t name_size, const char* value,
               std::size_t value_size) noexcept try {
  if (recording == nullptr) return;
  const SetLabel label{{name, name_size}, {value, value_size}};
  const Lock lock;
  const Texts& known = recording->profiler->guarded(lock).labels;
  if (const auto old = known.find(label.name); old != known.end() && old->second == label.value)
    return;
  recording->profiler->set_label(lock, label.name, label.value);
  tell_watcher(label);
} catch (const std::bad_alloc&) {
  recording->memory.header().flags |= SharedHeader::has_lost_request;
}

void save_before_abort(const char* reason) noexcept try {
  if (attached_in == getpid()) tell_watcher(Abort{reason});
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the watcher still sees the end.
}

// The thread that attaches reads the watcher's events, which are those of all threads.
Plan plan_for(Attach::Answer told, std::vector<Descriptor>& descriptors, SharedHeader& header) {
  Plan plan;
  plan.slots = std::move(told.slots);
  plan.metrics.resize(plan.slots.size());
  plan.counts_all_threads = plan.only_times_mpi_calls = true;
  plan.subtracts = told.subtracts;
  plan.log_blocks = [](std::size_t size) {
    if (recording == nullptr) throw std::bad_alloc{};
    return recording->memory.take_block(size);
  };
  if (!told.events) return plan;
  CpuEvents& events = *told.events;
  std::size_t next = 1;
  const auto take = [&] { return next < descriptors.size() ? descriptors[next++].release() : -1; };
  for (int& native : events.layout.natives) native = take();
  if (events.layout.witness) events.layout.witness = take();
  plan.per_thread |= events.bit;
  plan.groups.push_back({std::make_unique<BorrowedCounters>(events, header.failed_read), "",
                         events.size, events.bit, events.first_slot, events.multiplexed, true});
  return plan;
}

void start_recording(Attach::Answer told, std::vector<Descriptor>& descriptors) noexcept try {
  if (descriptors.empty() || !openmp) throw std::bad_alloc{};
  recording = new Recording{descriptors.front(), told.memory_size};
  SharedHeader& header = recording->memory.header();
  recording->profiler = std::make_shared<ProfilerState>(
      plan_for(std::move(told), descriptors, header), visit_functions, *openmp);
  ProfilerState& profiler = *recording->profiler;
  start_own_thread(profiler, Meter::OnRefusal::carries_on);
  const Plan& plan = profiler.plan;
  tell_watcher(Ready{reinterpret_cast<std::uintptr_t>(&header), &find_log(&profiler)->record,
                     plan.metrics, plan.timed_visit.nanoseconds, plan.counted_visit.nanoseconds,
                     plan.timed_call_nanoseconds});
  recording->marker.state = &profiler;
  recording->marker.reset = reset;
  recording->marker.set_label = set_label;
  mpi_profiling().marker = &recording->for_mpi;
  publish_marker(&recording->marker);
} catch (const std::bad_alloc&) {
  recording = nullptr;
  tell_watcher(Ready{});
}

// A forked child's marks record nothing, and must not write to its parent's logs.
void stop_in_forked_child() noexcept {
  const KeptErrno kept;
  began = now();
  is_forked = true;
  Recording* const parents = std::exchange(recording, nullptr);
  if (parents == nullptr) return;
  parents->marker.state = nullptr;
  if (parents->profiler) parents->profiler->open = nullptr;
  parents->memory.stop_sharing();
}

// Whether any module but the core has marks.
bool marks_regions() noexcept {
  bool found = false;
  for_each_own_marker([&](const Module& module, const Marker*& /*marker*/) {
    found = found || !module.holds(&began);
  });
  return found;
}

Settle open_visits() {
  Settle open;
  ThreadLog* const log = recording != nullptr ? find_log(recording->profiler.get()) : nullptr;
  if (log == nullptr || log->is_interrupted() || log->top().depth() == 0) return open;
  log->with_recorder([&](Recorder& own) {
    for (auto& [node, tally] : own.so_far()) open.visits.push_back({node, std::move(tally)});
  });
  return open;
}

// Calls that entry of the recorder's marker, in a process that has not recorded so far.
template <auto Entry, class Result, class... Argument>
Result attach_and_call(const Marker& /*waiting*/, Argument... argument) noexcept {
  const KeptErrno kept;
  static constinit std::atomic<bool> has_failed{false};
  if (is_forked || has_failed || !attach() || recording == nullptr) {
    has_failed = true;
    return Result();
  }
  return (recording->marker.*Entry)(recording->marker, argument...);
}

constexpr Marker waiting_marker{
    attach_and_call<&Marker::enter, Mark*>, attach_and_call<&Marker::begin, void>,
    attach_and_call<&Marker::end, void>,    marker_revision,
    attach_and_call<&Marker::reset, void>,  attach_and_call<&Marker::set_label, void>};

// Makes every look-up that needs the loader. A mark could not wait for that: a plugin's constructor
// may hold the loader's lock while it waits for the marking thread.
void prepare() noexcept try {
  if (openmp) return;
  openmp.emplace();
  dlerror();
  watcher_hook().attach = attach;
  abort_hook().save = save_before_abort;
  call_at_thread_end<leave_all_profilers>();
  pthread_atfork(nullptr, nullptr, stop_in_forked_child);
  publish_marker(&waiting_marker);
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the marks are then unreached.
}

// The process that the command has started attaches at once, and so does one with marks. A script
// may start thousands of others, so those wait until they call MPI_Init, or until a plugin marks a
// region.
[[gnu::constructor]] void start_with_the_process() noexcept {
  const KeptErrno kept;
  clear_weak_references();
  if (*watcher() == '\0') return;
  prepare();
  if (std::atoi(watcher()) == getppid() || marks_regions()) attach();
}

// The watcher would count open visits by the clock. Only here can they get their events too. A
// program without marks allocates nothing here, since it may be exiting from a signal's handler.
[[gnu::destructor]] void end_with_the_process() noexcept try {
  if (recording == nullptr) return;
  recording->memory.header().flags |= SharedHeader::has_exited;
  complain(papiary::ProblemKind::regions, unreached_modules());
  if (const Settle open = open_visits(); !open.visits.empty()) tell_watcher(open);
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): see above.
}

}  // namespace

// The first call comes before the program can change its environment.
const char* watcher() noexcept {
  if (began == 0) {
    began = now();
    environment_value(watcher_variable).copy(watcher_name, sizeof watcher_name - 1);
  }
  return watcher_name;
}

bool attach() noexcept try {
  if (*watcher() == '\0') return false;
  prepare();
  const Lock lock;
  if (attached_in == getpid()) return true;
  std::vector<Descriptor> descriptors;
  std::optional<Attach::Answer> told;
  {
    const HighDescriptors high;
    told =
        ask(watcher(),
            Attach{program_invocation_short_name, rank_in_environment(), began, openmp_settings()},
            usual_patience, &descriptors);
  }
  if (!told) return false;
  attached_in = getpid();
  start_recording(std::move(*told), descriptors);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

Mark* enter_mpi_start() noexcept {
  ThreadLog* const log = recording != nullptr ? log_in(recording->marker.state) : nullptr;
  if (log == nullptr) return nullptr;
  recording->memory.header().log_of_mpi = &log->record;
  return log->enter(nullptr, mpi_start_name, papiary::RegionKind::mpi_start);
}

void complain(papiary::ProblemKind kind, const std::string& message) {
  if (!message.empty()) tell_watcher(Complain{kind, message});
}

bool settle() noexcept try {
  if (attached_in != getpid()) return false;
  if (recording != nullptr) complain(papiary::ProblemKind::regions, unreached_modules());
  return ask(watcher(), open_visits()).has_value();
} catch (const std::bad_alloc&) {
  return false;
}

}  // namespace command::core
