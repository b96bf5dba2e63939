// Each cause is told apart from the others, with its remedy. Every kind of machine runs the cases
// that are meant for it.

#include "papi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(diagnosis)

using namespace papiary;
using namespace papiary::test;

// Whether probe and add both give this cause, in these words.
Verdict diagnosed(const char* event, PapiErrc cause, std::string_view words) {
  const Availability answer = probe(event);
  BOOST_TEST(!answer);
  BOOST_TEST((answer.code() == cause));
  BOOST_TEST(says(answer.reason(), words));
  return refuses(cause, words, [&] { EventSet{}.add(event); });
}

bool disabled_by_paranoia() { return paranoid_level() > 2 && !has_perf_event(); }

BOOST_AUTO_TEST_CASE(a_misspelt_name_gets_the_nearest_real_one, *needs_perf_event()) {
  BOOST_TEST(diagnosed("PAPI_TOT_INST", PapiErrc::no_event, "Did you mean PAPI_TOT_INS?"));
  BOOST_TEST(diagnosed("perf::PAGE_FAULT", PapiErrc::no_event, "mean perf::PAGE-FAULTS?"));
  BOOST_TEST(diagnosed("taskclock", PapiErrc::no_event, "mean perf::TASK-CLOCK?"));
  BOOST_TEST(diagnosed("PAPI_TOT_INS PAPI_TOT_CYC", PapiErrc::no_event, "separated by commas"));
  BOOST_TEST(diagnosed("gpu:::power", PapiErrc::no_component, "It has: 0 perf_event"));
}

BOOST_AUTO_TEST_CASE(a_name_that_is_like_no_other_gets_no_suggestion, *needs_perf_event()) {
  for (const char* name : {"foo", "L3", "TIME", "NONE", "energy", "PAPI_ENERGY"}) {
    BOOST_TEST(diagnosed(name, PapiErrc::no_event, "native_events() list"));
  }
  BOOST_TEST(diagnosed("page-fualts:k", PapiErrc::no_event, "mean perf::PAGE-FAULTS?"));
}

BOOST_AUTO_TEST_CASE(without_a_pmu_hardware_events_say_so, *needs_missing_pmu()) {
  for (const char* event : {"PAPI_TOT_INS", "PAPI_BR_MSP", "perf::INSTRUCTIONS", "r01c7"}) {
    BOOST_TEST(diagnosed(event, PapiErrc::no_counters, "no hardware counters"));
  }
}

BOOST_AUTO_TEST_CASE(without_a_pmu_what_needs_papi_says_so, *needs_missing_pmu() * needs_papi()) {
  EventSet set{faults};
  BOOST_TEST(refuses(PapiErrc::no_counters, "no hardware counters",
                     [&] { set.set(opt::multiplex, Multiplex::software); }));
  set.set(opt::inherit, true);
  BOOST_TEST(
      refuses(PapiErrc::no_counters, "no hardware counters", [&] { set.add("PAPI_L3_TCM"); }));
  BOOST_TEST(
      refuses(PapiErrc::not_supported, "counts it directly", [&] { return set.native_handle(); }));
  BOOST_TEST(about(set.measure(touching(500))[0], 500));
}

BOOST_AUTO_TEST_CASE(a_preset_that_the_cpu_lacks_is_not_called_misspelt,
                     *needs_pmu() * needs_papi()) {
  BOOST_TEST(diagnosed("PAPI_CSR_FAL", PapiErrc::not_supported, "on this CPU"));
}

BOOST_AUTO_TEST_CASE(too_many_events_suggest_multiplexing, *needs_pmu()) {
  BOOST_TEST(refuses(PapiErrc::too_many_events, "Multiplex::kernel",
                     [] { return EventSet{twelve_instruction_counters()}; }));
}

BOOST_AUTO_TEST_CASE(events_for_different_cpus_are_not_called_too_many, *needs_perf_event()) {
  BOOST_TEST(
      refuses(PapiErrc::bad_combination, ":cpu=", [] { return EventSet{faults, "cs:cpu=0"}; }));
}

BOOST_AUTO_TEST_CASE(the_kernel_domain_is_never_dropped_silently, *needs_restricted_users()) {
  in_child([] {
    become_ordinary_user();
    const auto denied = [](auto use) {
      return refuses(PapiErrc::permission, "paranoid is 2", use);
    };
    EventSet set{faults};
    for (const Domain domain : {Domain::kernel, Domain::user | Domain::kernel, Domain::all}) {
      BOOST_TEST(denied([&] { set.set(opt::domain, domain); }));
      BOOST_TEST(denied([&] { Component::cpu().set(opt::default_domain, domain); }));
    }
    BOOST_TEST(denied([&] { set.set(opt::granularity, Granularity::system); }));
    BOOST_TEST(diagnosed("perf::CS:k=1", PapiErrc::permission, "sysctl"));
    for (const char* event : {switches, "cpu-migrations"}) {
      BOOST_TEST(diagnosed(event, PapiErrc::permission, "happens only in the kernel"));
      BOOST_TEST(denied([&] { return EventSet{event}; }));
    }
    BOOST_TEST(about(set.measure(touching(500))[0], 500));
  });
}

BOOST_AUTO_TEST_CASE(perf_event_paranoid_is_named_with_its_value,
                     *needs(disabled_by_paranoia, "it is for perf_event_paranoid above 2")) {
  const std::string words = "perf_event_paranoid is " + std::to_string(paranoid_level());
  for (const char* event : {faults, "PAPI_TOT_INS", "task-clock"}) {
    BOOST_TEST(diagnosed(event, PapiErrc::permission, words));
  }
  BOOST_TEST(refuses(PapiErrc::permission, "sysctl", [] { return presets(); }));
}

BOOST_AUTO_TEST_CASE(a_containers_filter_is_named_and_nothing_else_is_blamed, *needs_perf_event()) {
  for (const unsigned error : {unsigned{EPERM}, unsigned{ENOSYS}}) {
    in_child([&] {
      forbid_perf_event_open(error);
      for (const char* event : {faults, "PAPI_TOT_INS", "PAPI_L1_DCM"}) {
        BOOST_TEST(diagnosed(event, PapiErrc::permission, "container's seccomp filter"));
        const std::string reason = probe(event).reason();
        BOOST_TEST(says(reason, "--cap-add PERFMON"));
        BOOST_TEST((!says(reason, "paranoid") && !says(reason, "libpfm4")), reason);
      }
      BOOST_TEST(refuses(PapiErrc::permission, "seccomp", [] {
        EventSet set;
        set.set(opt::inherit, true);
        set.add(faults);
      }));
    });
  }
}

BOOST_AUTO_TEST_CASE(a_forced_pmu_is_named_for_the_events_that_it_removes, *needs_perf_event()) {
  force_another_pmu();
  BOOST_TEST(says(Component::cpu().get(opt::component_info).description, "LIBPFM_FORCE_PMU"));
  BOOST_TEST(diagnosed(faults, PapiErrc::no_event, "LIBPFM_FORCE_PMU is set"));
}

BOOST_AUTO_TEST_CASE(a_disabled_component_gives_its_reason) {
  library::disable_component("perf_event_uncore");
  const std::string reason = Component{"perf_event_uncore"}.disabled_reason();
  BOOST_TEST(!reason.empty());
  BOOST_TEST(diagnosed("perf_event_uncore:::ANY", PapiErrc::component_disabled, reason));
}

BOOST_AUTO_TEST_CASE(an_error_names_the_call_and_the_callers_line) {
  const unsigned line = __LINE__ + 1;
  const auto error = thrown_by<PapiError>([] { EventSet{}.add(""); });
  BOOST_TEST(error.message() == "EventSet::add: the event name is empty");
  BOOST_TEST(error.where().line() == line);
  BOOST_TEST(says(error, "diagnosis_test.cpp:" + std::to_string(line)));
}

BOOST_AUTO_TEST_CASE(every_code_of_papi_has_a_text_before_papi_starts) {
  for (int code = -1; code > -PAPI_NUM_ERRORS; --code) {
    BOOST_TEST(says(make_error_condition(static_cast<PapiErrc>(code)).message(), "(PAPI_"));
  }
  BOOST_TEST(PAPI_is_initialized() == PAPI_NOT_INITED);
}

BOOST_AUTO_TEST_CASE(an_event_that_could_only_read_zero_is_not_available, *needs_perf_event()) {
  for (const char* event : {"context-switches:k=0", "page-faults:u=0"}) {
    BOOST_TEST((probe(event).code() == PapiErrc::invalid_domain));
    BOOST_TEST(says(probe(event).reason(), ":k"));
    BOOST_TEST(refuses(PapiErrc::invalid_domain, "would read 0", [&] { EventSet{event}.start(); }));
  }
}

BOOST_AUTO_TEST_SUITE_END()
