// Timers, memory, the machine and its devices.

#include <array>

#include "papi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(system_facts)

using namespace papiary;
using namespace papiary::test;
using namespace std::chrono_literals;

static_assert(std::chrono::is_clock_v<RealClock> && std::chrono::is_clock_v<VirtualClock>);
static_assert(CountType<unsigned long long> && CountType<double> && !CountType<int>);
static_assert(NameRange<std::vector<Event>> && !NameRange<std::vector<int>>);
static_assert(domain_includes(Domain::all, Domain::other | Domain::supervisor));

BOOST_AUTO_TEST_CASE(the_real_clock_lies_between_two_readings_of_the_system_clock) {
  RealClock::now();
  const auto outer = std::chrono::system_clock::now();
  const auto start = RealClock::now();
  std::this_thread::sleep_for(30ms);
  const auto inside = RealClock::now() - start;
  BOOST_TEST((inside >= 29ms && inside <= std::chrono::system_clock::now() - outer + 1ms));
}

BOOST_AUTO_TEST_CASE(the_virtual_clock_runs_in_work_and_stands_in_sleep) {
  const auto start = VirtualClock::now();
  std::this_thread::sleep_for(100ms);
  spin_milliseconds(30);
  BOOST_TEST(within((VirtualClock::now() - start).count(), 29e6, 90e6));
}

BOOST_AUTO_TEST_CASE(cycles_rise_or_say_why_not) {
  const long long real = real_cycles();
  const int megahertz = library::get(opt::clock_rate);
  if (megahertz > 0) {
    const long long start = virtual_cycles();
    spin_milliseconds(30);
    BOOST_TEST(within((virtual_cycles() - start) / megahertz, 29e3, 90e3));
  } else {
    BOOST_TEST(refuses(PapiErrc::not_supported, "clock rate", [] { return virtual_cycles(); }));
  }
  BOOST_TEST(real_cycles() > real);
}

BOOST_AUTO_TEST_CASE(a_timestamp_lies_between_two_cycle_counts, *needs_perf_event()) {
  EventSet set{faults};
  set.start();
  touch_pages(500);
  std::array<long long, 1> buffer{};
  const long long before = real_cycles();
  const TimestampedCounts first = read_timestamped(set);
  const long long second = read_timestamped(set, buffer);
  BOOST_TEST((before <= first.cycles && first.cycles <= second && second <= real_cycles()));
  BOOST_TEST(about(first.counts[0], 500));
  BOOST_TEST(about(buffer[0], 500));
}

BOOST_AUTO_TEST_CASE(memory_that_is_filled_becomes_resident) {
  const MemoryUsage before = memory_usage();
  constexpr std::size_t size = 64 << 20;
  void* const memory =
      mmap(nullptr, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  const MemoryUsage after = memory_usage();
  munmap(memory, size);
  BOOST_TEST(within(after.resident - before.resident, 0.95 * size, 1.5 * size));
  BOOST_TEST(after.peak_resident >= after.resident);
  BOOST_TEST(after.page_size == getpagesize());
}

BOOST_AUTO_TEST_CASE(the_machine_and_the_loader_are_described_as_papi_has_them) {
  const HardwareInfo machine = library::get(opt::hardware);
  const PAPI_hw_info_t& own = *PAPI_get_hardware_info();
  BOOST_TEST((std::array{machine.cpuid_family, machine.cpuid_model, machine.cpuid_stepping,
                         machine.threads_per_core, machine.cores_per_socket, machine.sockets,
                         machine.numa_nodes, machine.min_mhz, machine.max_mhz} ==
              std::array{own.cpuid_family, own.cpuid_model, own.cpuid_stepping, own.threads,
                         own.cores, own.sockets, own.nnodes, own.cpu_min_mhz, own.cpu_max_mhz}));
  BOOST_TEST(machine.virtualized == (own.virtualized != 0));
  const PreloadInfo loader = library::get(opt::preload);
  BOOST_TEST(loader.preload_variable == "LD_PRELOAD");
  BOOST_TEST(loader.path_variable == "LD_LIBRARY_PATH");
}

BOOST_AUTO_TEST_CASE(a_component_is_described_as_papi_has_it) {
  const ComponentInfo info = Component::cpu().get(opt::component_info);
  const PAPI_component_info_t& own = *PAPI_get_component_info(0);
  BOOST_TEST(info.short_name == own.short_name);
  BOOST_TEST(info.kernel_version == own.kernel_version);
  BOOST_TEST(info.fast_read == (own.fast_counter_read != 0));
}

BOOST_AUTO_TEST_CASE(
    the_cpu_is_among_the_devices,
    *needs([] { return papi_says([] { return PAPI_get_component_index("sysdetect") >= 0; }); },
           "this PAPI has no sysdetect component")) {
  for (int round = 0; round < 2; ++round) {
    const std::vector<DeviceGroup> groups = devices();
    BOOST_REQUIRE(groups.size() == 3U);
    BOOST_TEST((groups[0].kind == DeviceKind::cpu));
    BOOST_REQUIRE(groups[0].devices.size() == 1U);
    BOOST_TEST(groups[0].devices[0].attributes.at("threads") == sysconf(_SC_NPROCESSORS_ONLN));
  }
}

BOOST_AUTO_TEST_CASE(devices_without_sysdetect_are_an_error_and_no_abort) {
  if (PAPI_disable_component_by_name("sysdetect") == PAPI_OK) {
    BOOST_TEST(refuses(PapiErrc::component_disabled, "sysdetect", [] { return devices(); }));
  } else {
    BOOST_TEST(refuses(PapiErrc::no_component, "sysdetect", [] { return devices(); }));
  }
}

BOOST_AUTO_TEST_SUITE_END()
