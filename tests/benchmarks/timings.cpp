// The times of reads, regions and reports, each as a ratio to its baseline.

#include <linux/perf_event.h>

#include <array>
#include <thread>

#include "benchmarks/compare.hpp"
#include "benchmarks/workloads.hpp"
#include "papiary/omp.hpp"
#include "papiary/papi/detail/sets/thread_sets.hpp"
#include "papiary/papi/event_set.hpp"

namespace {

using namespace papiary;
using namespace papiary::test;

constexpr std::array events{"perf::TASK-CLOCK", "perf::PAGE-FAULTS"};

auto papi_read(int handle) {
  return [handle] {
    std::array<long long, 2> values{};
    if (PAPI_read(handle, values.data()) != PAPI_OK) std::abort();
  };
}

int open_software_event(unsigned long long event, int leader) {
  perf_event_attr wanted{};
  wanted.size = sizeof wanted;
  wanted.type = PERF_TYPE_SOFTWARE;
  wanted.config = event;
  wanted.read_format = PERF_FORMAT_GROUP;
  wanted.exclude_kernel = wanted.exclude_hv = 1;
  return static_cast<int>(syscall(SYS_perf_event_open, &wanted, 0, -1, leader, 0));
}

void bare_read(benchmark::State& state) {
  const int leader = open_software_event(PERF_COUNT_SW_TASK_CLOCK, -1);
  const int second = open_software_event(PERF_COUNT_SW_PAGE_FAULTS, leader);
  EventSet set{events};
  set.start();
  compare(state, 100, papi_read(set.native_handle()), [&] {
    std::array<long long, 3> values{};
    if (read(leader, values.data(), sizeof values) != sizeof values) std::abort();
  });
  close(second);
  close(leader);
}

void read_span(benchmark::State& state) {
  EventSet set{events};
  set.start();
  compare(state, 100, papi_read(set.native_handle()), [&] {
    std::array<long long, 2> values{};
    set.read(values);
  });
}

void count_by_name(benchmark::State& state) {
  EventSet set{"task-clock", "page-faults"};
  set.start();
  const Counts counts = set.read();
  compare(state, 100, papi_read(set.native_handle()),
          [&] { benchmark::DoNotOptimize(counts["page-faults"]); });
}

// The least that a region with a wall time can cost.
void two_reads_and_clocks(benchmark::State& state) {
  EventSet set{events};
  set.start();
  const auto read = papi_read(set.native_handle());
  compare(state, 100, read, [&] {
    benchmark::DoNotOptimize(std::chrono::steady_clock::now());
    read();
    read();
    benchmark::DoNotOptimize(std::chrono::steady_clock::now());
  });
}

void regions(benchmark::State& state, std::size_t siblings) {
  static std::optional<Profiler> profiler;
  if (state.thread_index() == 0) profiler.emplace(events);
  const std::vector<std::string> names = region_names(siblings);
  std::size_t next = 0;
  const auto visit = [&] {
    const Region region = profiler->region(names[next]);
    if (++next == siblings) next = 0;
  };
  // The threads meet as the turns begin, and only then is there a profiler to read from.
  const auto read_profilers_set = [&, handle = PAPI_NULL]() mutable {
    if (handle == PAPI_NULL) {
      for (std::size_t i = 0; i < siblings; ++i) visit();
      handle = detail::this_thread().sets->holder(detail::cpu_component)->handle()->id();
    }
    papi_read(handle)();
  };
  compare(state, 100, read_profilers_set, visit);
  if (state.thread_index() == 0) profiler.reset();
}

void marked_region(benchmark::State& state) {
  const Profiler profiler{events};
  const AnnotationGuard collecting = profiler.collect_annotations();
  const int handle = detail::this_thread().sets->holder(detail::cpu_component)->handle()->id();
  compare(state, 100, papi_read(handle), [] { const Region marked = region("marked"); });
}

// The C interface cannot start beside a host, so the two take turns.
void nested_measure(benchmark::State& state) {
  std::vector<double> ratios;
  for ([[maybe_unused]] auto turn : state) {
    EventSet host{events};
    EventSet guest{events};
    auto raw = [handle = guest.native_handle()] {
      std::array<long long, 2> values{};
      if (PAPI_start(handle) != PAPI_OK || PAPI_stop(handle, values.data()) != PAPI_OK)
        std::abort();
    };
    auto nested = [&] { guest.measure([] {}); };
    raw();
    const double baseline = seconds_of(100, raw);
    host.start();
    const double seconds = seconds_of(100, nested);
    ratios.push_back(seconds / baseline);
    state.SetIterationTime(seconds);
  }
  std::ranges::sort(ratios);
  state.counters["ratio"] = ratios[ratios.size() / 2];
}

void team_regions(benchmark::State& state) {
  const Profiler profiler{events};
  const auto section = [] {
#pragma omp parallel
    benchmark::ClobberMemory();
  };
  compare(state, 100, section, [&] { const Region region = team_region(profiler, "team"); });
}

// Compares `work(10 * size)` with `work(size)`.
template <class Work>
void add_scaling(const std::string& name, std::size_t size, Work work) {
  add_comparison(name, 5, [=](benchmark::State& state) {
    compare(state, 1, [=] { work(size); }, [=] { work(10 * size); });
  });
}

void find_each(std::size_t regions) {
  const Report report = profiler_with(regions).report();
  for (const RegionResult& row : report.regions())
    benchmark::DoNotOptimize(report.find(row.name, "time"));
}

void tasks_under_many(std::size_t regions) {
  const Profiler profiler;
  const Region parent = profiler.region("parent");
  for (const std::string& name : region_names(regions)) {
    const Region open = profiler.region(name);
    const Region task = parent.region("task");
  }
}

void threads_in_turn(std::size_t threads) {
  const Profiler profiler{events};
  for (std::size_t i = 0; i < threads; ++i) {
    std::thread{[&] { const Region region = profiler.region("work"); }}.join();
  }
}

// It keeps this thread's counters for good, so it runs last.
void high_level_region(benchmark::State& state) {
  setenv("PAPI_EVENTS", "perf::TASK-CLOCK,perf::PAGE-FAULTS", 1);
  const auto visit = [] {
    if (PAPI_hl_region_begin("r") != PAPI_OK || PAPI_hl_region_end("r") != PAPI_OK) std::abort();
  };
  visit();
  int handle = 0;
  for (int status = 0; PAPI_state(handle, &status) != PAPI_OK || (status & PAPI_RUNNING) == 0;) {
    ++handle;
  }
  compare(state, 100, papi_read(handle), visit);
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  add_comparison("read(2) : PAPI_read", 2000, bare_read);
  add_comparison("read(span) : PAPI_read", 2000, read_span);
  add_comparison("counts[name] : PAPI_read", 2000, count_by_name);
  add_comparison("two reads and clocks : PAPI_read", 2000, two_reads_and_clocks);
  add_comparison("marked region : PAPI_read", 2000, marked_region);
  add_comparison("region : PAPI_read", 2000, [](auto& state) {
    regions(state, 1);
  })->ThreadRange(1, 2);
  add_comparison("10,000 regions : PAPI_read", 2000, [](auto& state) { regions(state, 10'000); });
  add_comparison("nested measure : PAPI_start and _stop", 300, nested_measure);
  add_comparison("team_region : empty parallel section", 200, team_regions);
  for_each_output([](const std::string& name, auto step) {
    add_comparison(name + " of 10,000 : 1000", 50, [step](benchmark::State& state) {
      const Profiler few = profiler_with(1000);
      const Profiler many = profiler_with(10'000);
      compare(
          state, 3, [&, report = few.report()] { step(few, report); },
          [&, report = many.report()] { step(many, report); });
    });
  });
  add_scaling("find each of 10,000 : 1000", 1000, find_each);
  add_scaling("parent.region under 40,000 : 4000", 4000, tasks_under_many);
  add_scaling("10,000 threads in turn : 1000", 1000, threads_in_turn);
  add_comparison("PAPI_hl region : PAPI_read", 200, high_level_region);
  benchmark::RunSpecifiedBenchmarks();
}
