// Counting without PAPI. The other suites run on an unknown CPU too; these cases are about what
// differs there.

#include <algorithm>
#include <cmath>

#include "papi/helpers.hpp"
#include "papiary/papi/detail/sets/user_set.hpp"

BOOST_AUTO_TEST_SUITE(direct, *papiary::test::needs_perf_event())

using namespace papiary;
using namespace papiary::test;

Verdict blames_libpfm4(auto use) {
  return refuses(PapiErrc::unknown_cpu, "libpfm4 does not know this CPU", use);
}

BOOST_AUTO_TEST_CASE(a_thousand_fresh_pages_are_a_thousand_faults) {
  EventSet set{faults};
  long long least = 2000;
  for (int run = 0; run < 5; ++run) least = std::min(least, set.measure(touching(1000))[0]);
  BOOST_TEST(least == 1000);
}

BOOST_AUTO_TEST_CASE(instructions_are_right_past_32_bits, *needs_pmu()) {
  constexpr long long length = 4'400'000'000;
  const Counts counts = EventSet{"PAPI_TOT_INS"}.measure([] { run_instructions(length); });
  BOOST_TEST(within(counts[0], length, length * 1.0001));
}

BOOST_AUTO_TEST_CASE(a_preset_counts_beside_the_event_that_stands_in_for_it, *needs_pmu()) {
  EventSet set{"PAPI_TOT_INS", "instructions"};
  const Counts counts = set.measure([] { run_instructions(1'000'000); });
  for (const long long count : counts.raw()) BOOST_TEST(within(count, 1e6, 1.001e6));
}

#ifdef __aarch64__
BOOST_AUTO_TEST_CASE(a_raw_code_counts, *needs_pmu()) {
  EventSet set{"r0008"};  // INST_RETIRED, on every Arm CPU.
  BOOST_TEST(within(set.measure([] { run_instructions(1'000'000); })[0], 1e6, 1.001e6));
}
#endif

BOOST_AUTO_TEST_CASE(each_name_that_libpfm4_has_for_the_kernel_is_known, *needs_papi()) {
  int compared = 0;
  for (const EventInfo& event : native_events(Component::cpu())) {
    const bool from_sysfs =
        event.name.find_first_of("abcdefghijklmnopqrstuvwxyz", 6) != std::string::npos;
    if (!event.name.starts_with("perf::") || from_sysfs) continue;
    BOOST_TEST(detail::find_kernel_event(event.name).has_value(), event.name);
    ++compared;
  }
  BOOST_TEST(compared >= 80);
}

// The kernel's manual gives a cache event's config as cache | operation << 8 | result << 16.
BOOST_AUTO_TEST_CASE(cache_events_and_raw_codes_have_the_kernels_configs) {
  const auto config = [](const char* name) {
    return detail::config_of(detail::find_kernel_event(name).value(), name);
  };
  BOOST_TEST(config("perf::L1-DCACHE-LOADS") == 0x00000U);
  BOOST_TEST(config("perf::LLC-STORE-MISSES") == 0x10102U);
  BOOST_TEST(config("perf::PERF_COUNT_HW_CACHE_DTLB") == 0x10003U);
  BOOST_TEST(config("perf::PERF_COUNT_HW_CACHE_NODE:PREFETCH:ACCESS") == 0x00206U);
  BOOST_TEST(config("perf_raw::r01c7:u=1") == 0x1c7U);
  BOOST_TEST(Event{"R01C7:u"}.name() == "perf_raw::r01c7:u=1");
  BOOST_TEST(Event{"perf_count_hw_cache_ll:write:miss"}.name() ==
             "perf::PERF_COUNT_HW_CACHE_LL:WRITE:MISS");
  for (const char* clash : {"perf_count_hw_cache_ll:read:write", "cs:u=1:u=0"}) {
    BOOST_TEST((probe(clash).code() == PapiErrc::bad_qualifier), clash);
  }
}

BOOST_AUTO_TEST_CASE(an_inheriting_set_counts_beside_those_of_papiary_and_of_the_c_interface,
                     *needs_papi()) {
  const detail::Site site{"test", {}};
  detail::Recipe recipe;
  recipe.inherit = recipe.bypasses_papi = true;
  detail::add_named(site, recipe, faults);
  detail::UserSet whole{recipe};
  whole.start(site);
  on_another_thread(touching(4000));
  BOOST_TEST(about(EventSet{faults}.measure(touching(2000))[0], 2000));
  BOOST_TEST(about(raw_count(raw_set(), 1000), 1000));
  BOOST_TEST(within(whole.stop(site)[0], 7000, 7999));
}

BOOST_AUTO_TEST_CASE(borrowed_descriptors_read_the_same_counters, *needs_pmu()) {
  const detail::Site site{"test", {}};
  detail::Recipe recipe;
  recipe.inherit = recipe.bypasses_papi = true;
  detail::add_named(site, recipe, "PAPI_TOT_INS");
  detail::UserSet owner{recipe};
  owner.start(site);
  run_instructions(5'000'000);
  long long count = 0;
  {
    const detail::SetNumber none;
    detail::PinnedCounters borrower{recipe, none};
    const auto& lent = static_cast<const detail::DirectCounters&>(owner.own_handle()->counters());
    BOOST_TEST(borrower.borrow(lent.layout()) == PAPI_OK);
    run_instructions(2'000'000);
    BOOST_TEST(borrower.read(&count) == PAPI_OK);
    BOOST_TEST(borrower.missed() == 0);
  }
  BOOST_TEST(within(count, 2e6, 2.1e6));
  BOOST_TEST(within(owner.stop(site)[0], 7e6, 7.5e6));
}

BOOST_AUTO_TEST_CASE(what_only_papi_could_give_is_refused_by_name, *needs_unknown_cpu()) {
  for (const char* event :
       {"PAPI_L1_DCM", "INST_RETIRED:ANY_P", "skl::INST_RETIRED", "zen5::CYCLES"}) {
    BOOST_TEST(blames_libpfm4([&] { return EventSet{event}; }), event);
  }
  for (const char* may_be_misspelt : {"BRANCH_INSTRUCTIONS_RETIRED", "UOPS_ISSUED.ANY"}) {
    BOOST_TEST(says(probe(may_be_misspelt).reason(), "libpfm4 does not know this CPU"));
  }
  BOOST_TEST(refuses(PapiErrc::no_event, "Did you mean perf::PAGE-FAULTS?",
                     [] { return Event{"perf::PAGE-FALTS"}; }));

  EventSet set{faults};
  const auto handler = [](const OverflowSample&) noexcept {};
  BOOST_TEST(blames_libpfm4([&] { return Overflow{set, faults, 100, handler}; }));
  BOOST_TEST(blames_libpfm4([&] { return Sampler{set, faults, 100}; }));
  BOOST_TEST(blames_libpfm4([&] { set.set(opt::multiplex, Multiplex::software); }));
  BOOST_TEST(blames_libpfm4([&] { return set.native_handle(); }));
  BOOST_TEST(blames_libpfm4([] { return Event{faults}.code(); }));
  BOOST_TEST(about(set.measure(touching(500))[0], 500));
}

BOOST_AUTO_TEST_CASE(the_component_tells_what_it_really_has, *needs_unknown_cpu()) {
  const Component cpu = Component::cpu();
  BOOST_TEST((cpu.enabled() && cpu.disabled_reason().empty()));
  const ComponentInfo info = cpu.get(opt::component_info);
  BOOST_TEST(says(info.description, "counted directly, because libpfm4 does not know this CPU"));
  BOOST_TEST((info.inherit && info.kernel_multiplex && !info.hardware_overflow));
  BOOST_TEST(info.preset_events == 4);
  BOOST_TEST(describe("PAPI_BR_MSP").terms == std::vector<std::string>{"perf::BRANCH-MISSES"});

  const std::vector<EventInfo> listed = native_events(cpu);
  BOOST_TEST(std::ssize(listed) == info.native_events);
  for (const EventInfo& event : listed) BOOST_CHECK_NO_THROW(EventSet{event.name});
  const bool pmu = has_pmu();
  BOOST_TEST(std::ranges::count(listed, "perf::CYCLES", &EventInfo::name) == (pmu ? 1 : 0));
  const int counters = cpu.get(opt::max_hardware_counters);
  const EventFit fit = fit_events(twelve_instruction_counters());
  const int fitting = pmu ? static_cast<int>(fit.sets.at(0).size()) : 0;
  int watchdog = 0;
  std::ifstream{"/proc/sys/kernel/nmi_watchdog"} >> watchdog;
  BOOST_TEST(within(counters, fitting, fitting + watchdog));
}

// PAPI's own count of the same work is the right value. An inheriting set is always direct.
BOOST_AUTO_TEST_CASE(native_events_and_presets_count_as_they_do_in_papi,
                     *needs_pmu() * needs_papi()) {
  const auto work = [] { run_instructions(2'000'000); };
  std::vector<std::string> names = describe("PAPI_TOT_INS").terms;
  for (const EventInfo& preset : presets()) names.push_back(preset.name);
  int compared = 0;
  for (const std::string& name : names) {
    if (!probe(name)) continue;
    EventSet set{name};
    const auto by_papi = static_cast<double>(set.measure(work)[0]);
    set.set(opt::inherit, true);
    const auto direct = static_cast<double>(set.measure(work)[0]);
    if (!says(name, "_INS") && !says(name, "INST")) continue;  // Cycles and misses vary.
    BOOST_TEST(std::abs(direct - by_papi) <= 2000 + by_papi / 100, name);
    compared += by_papi >= 2e6 ? 1 : 0;
  }
  BOOST_TEST(compared >= 2);
}

BOOST_AUTO_TEST_CASE(a_presets_formula_gives_each_term_its_weight) {
  const auto weights = [](const char* derived, const char* postfix) {
    std::vector<detail::Term> terms(3);
    if (!detail::weigh(derived, postfix, terms)) return std::string{"refused"};
    std::string text;
    for (const detail::Term& term : terms) text += printed(term.weight, ' ');
    return text;
  };
  BOOST_TEST(weights("DERIVED_ADD", "") == "1 1 1 ");
  BOOST_TEST(weights("DERIVED_SUB", "") == "1 -1 -1 ");
  BOOST_TEST(weights("DERIVED_CMPD", "") == "1 ");
  BOOST_TEST(weights("DERIVED_POSTFIX", "N0|512|128|/|*|N1|+|N2|2|*|-|") == "4 1 -2 ");
  for (const char* no_sum : {"N0|N1|/|", "N0|N1|*|", "N0|1|+|", "N0|#|*|", "N7|", "N0|N1|", "+|"}) {
    BOOST_TEST(weights("DERIVED_POSTFIX", no_sum) == "refused", no_sum);
  }
  BOOST_TEST(weights("DERIVED_PS", "") == "refused");
}

BOOST_AUTO_TEST_SUITE_END()
