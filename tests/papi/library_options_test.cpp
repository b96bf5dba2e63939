#include <filesystem>
#include <optional>

#include "papi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(library_options)

using namespace papiary;
using namespace papiary::test;
using namespace std::chrono_literals;

BOOST_AUTO_TEST_CASE(the_version_is_known_without_starting_papi) {
  const Version version = library::get(opt::version);
  BOOST_TEST(version.major == PAPI_VERSION_MAJOR(PAPI_VERSION));
  BOOST_TEST(version.minor == PAPI_VERSION_MINOR(PAPI_VERSION));
  BOOST_TEST((version >= Version{6, 0, 0}));
  BOOST_TEST(PAPI_is_initialized() == PAPI_NOT_INITED);
}

BOOST_AUTO_TEST_CASE(the_machine_and_the_program_are_described) {
  const HardwareInfo hardware = library::get(opt::hardware);
  BOOST_TEST(hardware.cpus == sysconf(_SC_NPROCESSORS_ONLN));
  BOOST_TEST(hardware.vendor == PAPI_get_hardware_info()->vendor_string);
  for (const CacheInfo& cache : hardware.caches) BOOST_TEST(within(cache.level, 1, 4));
  BOOST_TEST(library::get(opt::max_cpus) == PAPI_get_opt(PAPI_MAX_CPUS, nullptr));
  BOOST_TEST(library::get(opt::clock_rate) == PAPI_get_opt(PAPI_CLOCKRATE, nullptr));
  BOOST_TEST(library::get(opt::preload).preload_variable == "LD_PRELOAD");

  const AddressMap program = library::get(opt::executable);
  const auto* const function = reinterpret_cast<const void*>(touch_pages);
  BOOST_TEST(program.name == std::filesystem::read_symlink("/proc/self/exe").string());
  BOOST_TEST((program.text.begin <= function && function < program.text.end));
}

BOOST_AUTO_TEST_CASE(the_debug_level_reaches_papi) {
  BOOST_TEST((library::get(opt::debug) == DebugLevel::quiet));
  library::set(opt::debug, DebugLevel::verbose);
  PAPI_option_t raw{};
  PAPI_get_opt(PAPI_DEBUG, &raw);
  BOOST_TEST(raw.debug.level == PAPI_VERB_ECONT);
  BOOST_TEST((library::get(opt::debug) == DebugLevel::verbose));
}

BOOST_AUTO_TEST_CASE(the_multiplex_interval_is_written_without_a_crash) {
  BOOST_TEST((library::get(opt::itimer) == Itimer{}));
  library::set(opt::multiplex_interval, 2ms);
  PAPI_option_t raw{};
  PAPI_get_opt(PAPI_DEF_MPX_NS, &raw);
  BOOST_TEST(raw.multiplex.ns == 2'000'000);
  BOOST_TEST(library::get(opt::multiplex_interval).count() == 2'000'000);
}

BOOST_AUTO_TEST_CASE(a_timer_that_would_fail_at_the_next_start_is_refused) {
  for (const std::chrono::nanoseconds interval : {0ns, -5ns, 99'999ns, 1'000'000'000ns}) {
    BOOST_TEST(refuses(PapiErrc::invalid_argument, "less than 1 s",
                       [&] { library::set(opt::multiplex_interval, interval); }));
  }
  BOOST_TEST(refuses(PapiErrc::invalid_argument, "no ItimerClock",
                     [] { library::set(opt::itimer, {static_cast<ItimerClock>(9), 1ms}); }));
  BOOST_TEST((library::get(opt::itimer) == Itimer{}));
}

BOOST_AUTO_TEST_CASE(the_timer_decides_how_often_a_software_overflow_fires, *needs_papi()) {
  EventSet set{task_clock};
  std::atomic<int> calls{0};
  const Overflow overflow{set, task_clock, 1, [&](const OverflowSample&) noexcept { ++calls; },
                          OverflowMode::software};
  const auto calls_in_a_sleep = [&](ItimerClock clock) {
    library::set(opt::itimer, {clock, 50ms});
    set.measure([] { std::this_thread::sleep_for(275ms); });
    return calls.exchange(0);
  };
  const auto start = std::chrono::steady_clock::now();
  const int by_real_time = calls_in_a_sleep(ItimerClock::real);
  BOOST_TEST(within(by_real_time, 2,
                    static_cast<double>((std::chrono::steady_clock::now() - start) / 50ms)));
  BOOST_TEST(calls_in_a_sleep(ItimerClock::user) == 0);
}

BOOST_AUTO_TEST_CASE(a_scoped_option_of_the_library_is_undone) {
  {
    const auto debug = library::scoped(opt::debug, DebugLevel::verbose);
    auto timer = std::optional{library::scoped(opt::itimer, {ItimerClock::real, 3ms})};
    const auto interval = library::scoped(opt::multiplex_interval, 2ms);
    timer.reset();
    BOOST_TEST(library::get(opt::debug) == DebugLevel::verbose);
    BOOST_TEST(library::get(opt::multiplex_interval).count() == 2'000'000);
    BOOST_TEST(refuses(PapiErrc::invalid_argument, "library::scoped",
                       [] { return library::scoped(opt::multiplex_interval, 0ms); }));
  }
  BOOST_TEST(library::get(opt::debug) == DebugLevel::quiet);
  BOOST_TEST(library::get(opt::itimer) == Itimer{});
}

BOOST_AUTO_TEST_CASE(a_timer_in_use_is_put_back_when_its_set_stops, *needs_papi()) {
  EventSet set{task_clock};
  const Overflow overflow{set, task_clock, 1, [](const OverflowSample&) noexcept {},
                          OverflowMode::software};
  {
    const auto timer = library::scoped(opt::itimer, {ItimerClock::real, 50ms});
    set.start();
  }
  BOOST_TEST(library::get(opt::itimer).clock == ItimerClock::real);
  set.stop();
  BOOST_TEST(library::get(opt::itimer) == Itimer{});
  itimerval left{};
  getitimer(ITIMER_REAL, &left);
  BOOST_TEST(left.it_value.tv_usec == 0);
}

BOOST_AUTO_TEST_SUITE_END()
