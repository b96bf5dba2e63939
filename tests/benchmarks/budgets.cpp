// The budgets of counting and of regions. It needs a PMU that counts exactly, as the emulated does.

#include <dlfcn.h>
#include <linux/perf_event.h>

#include <array>
#include <chrono>
#include <thread>

#include "benchmarks/budget.hpp"
#include "benchmarks/workloads.hpp"
#include "papiary/papi/detail/sets/user_set.hpp"
#include "papiary/papi/measure_repeatedly.hpp"
#include "support/heap.hpp"
#include "support/work.hpp"

namespace {

using namespace papiary;
using namespace papiary::test;

constexpr std::array events{"PAPI_TOT_INS", "PAPI_TOT_CYC"};
constexpr int rounds = 10'000;
long long locks = 0;

// A counter of our own, so that the measure is not what is measured.
long long instructions_so_far() {
  static const int counter = [] {
    perf_event_attr wanted{};
    wanted.size = sizeof wanted;
    wanted.config = PERF_COUNT_HW_INSTRUCTIONS;
    wanted.exclude_kernel = wanted.exclude_hv = 1;
    return static_cast<int>(syscall(SYS_perf_event_open, &wanted, 0, -1, -1, 0));
  }();
  long long count = 0;
  if (read(counter, &count, sizeof count) < 0) throw std::runtime_error{"there is no PMU"};
  return count;
}

template <class Step>
[[gnu::noinline]] double instructions_with_loop(Step step) {
  const long long start = instructions_so_far();
  for (int round = 0; round < rounds; ++round) {
    step(static_cast<std::size_t>(round));
    asm volatile("" : : : "memory");
  }
  return std::round(static_cast<double>(instructions_so_far() - start) / rounds);
}

template <class Step>
double instructions(Step step) {
  instructions_with_loop(step);
  return instructions_with_loop(step) - instructions_with_loop([](std::size_t) {});
}

template <class Step>
double allocations_and_locks(Step step) {
  const long long before = heap.allocations + locks;
  instructions_with_loop(step);
  return static_cast<double>(heap.allocations + locks - before);
}

// GCC inlines next to nothing into a cold function by itself.
template <class Step>
[[gnu::cold, gnu::noinline]] double instructions_in_cold_code(Step step) {
  const long long start = instructions_so_far();
  for (int round = 0; round < rounds; ++round) step();
  return std::round(static_cast<double>(instructions_so_far() - start) / rounds);
}

double check_counting() {
  EventSet set{events};
  std::array<long long, 2> values{};
  const int handle = set.native_handle();
  long long raw_window = 0;
  long long window = 0;
  for (int round = 0; round < 3; ++round) {
    window = set.measure([] {})[0];
    PAPI_start(handle);
    PAPI_stop(handle, values.data());
    raw_window = values[0];
  }
  show("What PAPI_start and PAPI_stop count", static_cast<double>(raw_window));
  check_budget("  an empty measure counts more by", static_cast<double>(window - raw_window), 20);

  set.start();
  const double raw = instructions([&](std::size_t) { PAPI_read(handle, values.data()); });
  const auto read = [&](std::size_t) { set.read(values); };
  show("PAPI_read, instructions", raw);
  check_missed_budget("  read(span) takes more by", instructions(read) - raw, 10, 13);
  const auto checked = [&]() __attribute__((always_inline)) { set.read(values); };
  const auto bare = [&]() __attribute__((always_inline)) {
    if (PAPI_read(handle, values.data()) != PAPI_OK) std::abort();
  };
  check_missed_budget("  in a cold caller",
                      instructions_in_cold_code(checked) - instructions_in_cold_code(bare), 10, 13);
  check_budget("  allocations and locks", allocations_and_locks(read), 0);

  EventSet guest{events[1], events[0]};
  guest.start();
  const auto shared = [&](std::size_t) { guest.read(values); };
  check_missed_budget("  a shared read(span) takes more by", instructions(shared) - raw, 50, 56);
  check_budget("  allocations and locks", allocations_and_locks(shared), 0);
  return raw;
}

// As on a CPU that PAPI does not know.
void check_direct_counting(double papi_read) {
  const detail::Site site{"budgets", {}};
  detail::Recipe recipe;
  recipe.bypasses_papi = true;
  for (const char* event : events) detail::add_named(site, recipe, event);
  detail::UserSet set{recipe};
  std::array<long long, 2> values{};
  set.start(site);
  const auto read = [&](std::size_t) {
    if (set.read(values) != PAPI_OK) std::abort();
  };
  check_budget("A direct read(span), instructions", instructions(read), papi_read);
  check_budget("  allocations and locks", allocations_and_locks(read), 0);
  set.abandon();
  set.start(site);
  show("  an empty direct run counts", static_cast<double>(set.stop(site)[0]));
}

void check_repeats() {
  const auto loop = [] { run_instructions(20); };
  const double repeated = measure_repeatedly(events, loop).median(events[0]);
  show("A loop of 20 instructions, by measure", EventSet{events}.measure(loop).as<double>(0));
  check_budget("  by measure_repeatedly, off by", std::abs(repeated - 20), 3);
}

double system_calls_of_a_region() {
  const auto stops = [](int visits) {
    return traced_stops(PTRACE_SYSCALL, [&](auto begin_trace) {
      const Profiler profiler{events};
      for (int i = 0; i <= visits; ++i) {
        if (i == 1) begin_trace();
        const Region region = profiler.region("empty");
      }
    });
  };
  return static_cast<double>(stops(101) - stops(1)) / 100 / 2;  // Each stops as it starts and ends.
}

void check_regions(double one_read) {
  const Profiler profiler{events};
  const auto empty = [&](std::size_t) { const Region region = profiler.region("empty"); };
  check_budget("A region, instructions beyond two reads", instructions(empty) - 2 * one_read, 360);
  check_budget("  allocations and locks", allocations_and_locks(empty), 0);
  const Report report = profiler.report();
  const double counted =
      report.find({"empty"}, events[0]).value().sum / report.find({"empty"}, "calls").value().sum;
  check_missed_budget("  counts, beyond one read", counted - one_read, 40, 50);

  const auto wordy = [&](std::size_t) {
    const Region region = profiler.region("exchange of the halo with east");
  };
  show("  with a name of 30 bytes", instructions(wordy) - 2 * one_read);

  const std::vector<std::string> names = region_names(rounds);
  std::minstd_rand random{1};
  std::vector<const std::string*> order;
  for (const std::string& name : names) order.push_back(&name);
  const auto sibling = [&](std::size_t i) { const Region region = profiler.region(*order[i]); };
  instructions_with_loop(sibling);
  std::ranges::shuffle(order, random);  // So that no region follows the one that it did before.
  const double unforeseen =
      instructions_with_loop(sibling) - instructions_with_loop([](std::size_t) {});
  check_budget("  among 10,000 siblings, in random order", unforeseen - 2 * one_read, 480);
  check_budget("  allocations and locks", allocations_and_locks(sibling), 0);
}

void check_annotations(double one_read) {
  const auto marked = [](std::size_t) { const Region region = papiary::region("empty"); };
  check_budget("A marked region with no profiler, instructions", instructions(marked), 6);
  const Profiler profiler{events};
  const AnnotationGuard collecting = profiler.collect_annotations();
  check_budget("  with one, beyond two reads", instructions(marked) - 2 * one_read, 360);
}

void check_disabled() {
  const volatile bool wanted = false;
  const Profiler profiler = wanted ? Profiler{events} : Profiler::disabled();
  const auto visit = [&](std::size_t) { const Region region = profiler.region("empty"); };
  check_budget("A region of a disabled profiler, instructions", instructions(visit), 5);
}

// From the turn of a second to the kernel's next tick, clock_gettime takes 9 instructions more, and
// a profiler that is made then overrates its cost. The guest's time is nearly the same in each run,
// so a build that meets that moment once meets it often.
void wait_past_the_turn_of_a_second() {
  using namespace std::chrono;
  std::this_thread::sleep_until(ceil<seconds>(steady_clock::now()) + 50ms);
}

// The error, for each inner visit, of the inner region and of the one around it.
std::array<double, 2> errors_of_a_known_loop(bool subtract) {
  constexpr int visits = 1000;
  constexpr int length = 2000;
  wait_past_the_turn_of_a_second();
  const Profiler profiler{events, {.subtract_overhead = subtract}};
  {
    const Region outer = profiler.region("outer");
    for (int i = 0; i < visits; ++i) {
      const Region inner = profiler.region("inner");
      run_instructions(length);
    }
  }
  const auto error = [&](std::initializer_list<Name> path) {
    return std::abs(profiler.report().find(path, events[0]).value().sum / visits - length);
  };
  return {error({"outer", "inner"}), error({"outer"})};
}

void check_subtraction() {
  const auto [inner, outer] = errors_of_a_known_loop(false);
  const auto [inner_left, outer_left] = errors_of_a_known_loop(true);
  show("A known loop in 1000 nested visits, error for each", inner);
  check_budget("  with subtract_overhead", inner_left, 10);
  show("The region around them, error for each", outer);
  check_budget("  with subtract_overhead", outer_left, 10);
}

// The error, in percent, of a region around 2000 visits that each run 304 instructions.
double error_around(const std::vector<std::string>& names) {
  const auto run = [&](auto enter) {
    for (const std::string& name : names) {
      [[maybe_unused]] const auto inner = enter(name);
      run_instructions(300);
    }
  };
  const long long start = instructions_so_far();
  run([](const std::string&) { return 0; });
  const auto truth = static_cast<double>(instructions_so_far() - start);

  wait_past_the_turn_of_a_second();
  const Profiler profiler{events, {.subtract_overhead = true}};
  {
    const Region outer = profiler.region("outer");
    run([&](const std::string& name) { return profiler.region(name); });
  }
  return 100 * std::abs(profiler.report().find("outer", events[0]).value().sum / truth - 1);
}

// Once a process has had a second thread, glibc's read and a region both guard against
// cancellation.
void show_with_threads() {
  std::thread{[] {}}.join();
  EventSet set{events};
  std::array<long long, 2> values{};
  set.start();
  const int handle = set.native_handle();
  const double one_read = instructions([&](std::size_t) { PAPI_read(handle, values.data()); });
  set.stop();
  const Profiler profiler{events};
  const auto empty = [&](std::size_t) { const Region region = profiler.region("empty"); };
  show("With threads: PAPI_read", one_read);
  show("  a region, beyond two reads", instructions(empty) - 2 * one_read);
  show("  counts, beyond one read", profiler.report().metrics().at(2).overhead.value() - one_read);
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  static auto* const real =
      reinterpret_cast<int (*)(pthread_mutex_t*)>(dlsym(RTLD_NEXT, "pthread_mutex_lock"));
  ++locks;
  return real(mutex);
}

int main() {
  const double one_read = check_counting();
  check_direct_counting(one_read);
  check_repeats();
  check_regions(one_read);
  check_annotations(one_read);
  check_budget("  system calls", system_calls_of_a_region(), 2);
  check_disabled();
  check_subtraction();
  check_budget("  around 2000 new names, in percent", error_around(region_names(2000)), 2);
  check_budget("  around a name of 68 bytes, in percent",
               error_around({2000, std::string(68, 'x')}), 2);
  show_with_threads();
  if (locks == 0 || heap.allocations == 0) throw std::logic_error{"the hooks count nothing"};
  return over_budget ? 1 : 0;
}
