// A simulated hybrid CPU, whose CPU 0 is a performance core and whose CPU 1 is of the other kind.
// A hardware event is the kernel's page faults on CPU 0, so the real kernel keeps the times for
// which each event was enabled and running. libpfm4 reports several PMUs, as an old one does, or
// else one.

#include <dirent.h>
#include <linux/perf_event.h>

#include <array>
#include <cstdarg>

#include "papiary/papi/overflow.hpp"
#include "profile/helpers.hpp"
#include "support/libpfm.hpp"

using namespace papiary;
using namespace papiary::test;

// The folder of PMUs, as a hybrid CPU has it.
struct PmuFolder {
  PmuFolder() {
    for (const char* pmu : {"cpu_core", "cpu_atom"})
      std::filesystem::create_directories(path / pmu);
  }
  ~PmuFolder() { std::filesystem::remove_all(path); }

  static inline const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("papiary-pmus-" + std::to_string(getpid()));
};

bool papi_knows_cpu = false;  // Until PAPI starts, a case may change it.

void touch_on(int cpu, int pages) {
  pin_to(cpu);
  touch_pages(pages);
}

Verdict names_the_other_core(auto use) {
  return refuses(PapiErrc::counters_lost, "the other kind of this hybrid CPU's cores", use);
}

extern "C" int pfm_get_pmu_info(int id, PmuInfo* info) {
  if (const int failure = real_pmu_info(id, info)) return failure;
  if (info->kind == PmuInfo::Kind::core) info->kind = PmuInfo::Kind::of_the_kernel;
  const std::string_view name = info->name;
  if (name == "perf_raw" || (name == "perf" && !papi_knows_cpu)) {
    info->kind = PmuInfo::Kind::core;
    info->counters = 6;
    info->fixed_counters = 0;
  }
  return 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
extern "C" DIR* opendir(const char* name) {
  const bool pmus = std::string_view{name} == "/sys/bus/event_source/devices";
  return reinterpret_cast<DIR* (*)(const char*)>(dlsym(RTLD_NEXT, "opendir"))(
      pmus ? PmuFolder::path.c_str() : name);
}

extern "C" __attribute__((no_sanitize("address", "thread"))) long syscall(long number,
                                                                          ...) noexcept {
  static auto* const real = reinterpret_cast<long (*)(long, ...)>(dlsym(RTLD_NEXT, "syscall"));
  long given[6];
  std::va_list arguments;
  va_start(arguments, number);
  for (long& argument : given) argument = va_arg(arguments, long);
  va_end(arguments);
  if (number == SYS_perf_event_open) {
    perf_event_attr event = *reinterpret_cast<const perf_event_attr*>(given[0]);
    if (event.type == PERF_TYPE_HARDWARE) {
      event.type = PERF_TYPE_SOFTWARE;
      event.config = PERF_COUNT_SW_PAGE_FAULTS;
      return real(number, &event, given[1], 0, given[3], given[4]);
    }
  }
  return real(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)

BOOST_FIXTURE_TEST_SUITE(hybrid, PmuFolder, *needs_perf_event() * needs_two_cpus())

void check_fails_only_on_the_other_core() {
  pin_to(0);
  for (const Multiplex mode : {Multiplex::off, Multiplex::kernel}) {
    EventSet set{"PAPI_TOT_INS"};
    set.set(opt::multiplex, mode);
    BOOST_TEST(names_the_other_core([&] { return set.measure([] { touch_on(1, 500); }); }));
    BOOST_TEST(names_the_other_core([&] { return set.measure(touching(500)); }));
    pin_to(0);
    BOOST_TEST(about(set.measure(touching(500))[0], 500));
  }
  BOOST_TEST(about(EventSet{faults}.measure([] { touch_on(1, 500); })[0], 500));
}

BOOST_AUTO_TEST_CASE(on_two_cpus_a_set_is_right_on_one_kind_of_core_and_fails_on_the_other) {
  check_fails_only_on_the_other_core();
  BOOST_TEST(says(Component::cpu().get(opt::component_info).description, "two kinds of core"));
}

BOOST_AUTO_TEST_CASE(on_two_cpus_that_papi_knows_a_set_fails_in_the_same_way) {
  papi_knows_cpu = true;
  check_fails_only_on_the_other_core();
  EventSet set{Component::cpu()};
  BOOST_TEST(PAPI_num_events(set.native_handle()) == 0);
  set.add("instructions");
  pin_to(0);
  BOOST_TEST(names_the_other_core([&] { return set.measure([] { touch_on(1, 500); }); }));
}

BOOST_AUTO_TEST_CASE(on_two_cpus_that_papi_knows_so_does_a_set_that_needs_papi) {
  papi_knows_cpu = true;
  pin_to(0);
  EventSet set{"instructions"};
  const Overflow overflow{set, "instructions", 100, [](const OverflowSample&) noexcept {}};
  BOOST_TEST(about(set.measure(touching(500))[0], 500));
  BOOST_TEST(names_the_other_core([&] { return set.measure([] { touch_on(1, 500); }); }));
}

BOOST_AUTO_TEST_CASE(on_two_cpus_only_the_sets_that_were_running_meanwhile_fail) {
  pin_to(0);
  EventSet host{"PAPI_TOT_INS"};
  host.start();
  touch_on(1, 500);
  pin_to(0);
  for (const char* event : {"PAPI_TOT_INS", "PAPI_TOT_CYC"}) {
    BOOST_TEST(about(EventSet{event}.measure(touching(500))[0], 500));
    BOOST_TEST(names_the_other_core([&] { return host.read(); }));
  }
  std::array<long long, 1> raw{};
  std::error_code error;
  host.read(raw, error);
  BOOST_TEST((error == PapiErrc::counters_lost));
  host.reset();
  touch_pages(500);
  BOOST_TEST(about(host.stop()[0], 500));
}

BOOST_AUTO_TEST_CASE(on_two_cpus_a_profile_keeps_its_calls_and_leaves_the_events_out) {
  pin_to(0);
  const Profiler profiler{"PAPI_TOT_INS"};
  visit(profiler, "work", 500);
  BOOST_TEST(about(found(profiler.report(), {"work"}, "PAPI_TOT_INS").sum, 500));
  BOOST_TEST(problems_of(profiler.report()) == "");

  pin_to(1);
  for (int i = 0; i < 9; ++i) visit(profiler, "work", 500);
  const Report report = profiler.report();
  BOOST_TEST(found(report, {"work"}, "calls").sum == 10);
  BOOST_TEST(!report.find("work", "PAPI_TOT_INS"));
  BOOST_TEST(says(problems_of(report), "the other kind of this hybrid CPU's cores"));
}

BOOST_AUTO_TEST_SUITE_END()
