#include "papi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(names)

using namespace papiary;
using namespace papiary::test;
using namespace std::string_literals;

BOOST_AUTO_TEST_CASE(a_list_splits_as_people_type_it) {
  const std::vector<std::string> clean{"PAPI_TOT_INS", "perf::CS:u=0", "sde:::my lib::x"};
  for (const char* typed : {"PAPI_TOT_INS,perf::CS:u=0,sde:::my lib::x",
                            "  PAPI_TOT_INS ;\tperf::CS:u=0 , sde:::my lib::x,",
                            "PAPI_TOT_INS\r\nperf::CS:u=0\r\n\r\nsde:::my lib::x\r\n",
                            ",,PAPI_TOT_INS,\n perf::CS:u=0;;sde:::my lib::x\n"}) {
    BOOST_TEST(parse_event_list(typed) == clean, boost::test_tools::per_element());
  }
  BOOST_TEST(parse_event_list("'PAPI_TOT_INS' \"perf::CS:u=0\", 'sde:::my lib::x'") == clean);
  BOOST_TEST(parse_event_list("\"PAPI_TOT_INS,perf::CS:u=0,sde:::my lib::x\"") == clean);
  BOOST_TEST(parse_event_list(" ,\n; ").empty());
  BOOST_TEST(parse_event_list(std::getenv("A_VARIABLE_THAT_IS_NOT_SET")).empty());
}

BOOST_AUTO_TEST_CASE(names_that_would_crash_papi_are_refused) {
  const auto refused = [](std::string_view words, const std::string& name) {
    return refuses(PapiErrc::invalid_argument, words, [&] { return Event{name}; });
  };
  BOOST_TEST(refused("empty", ""));
  BOOST_TEST(refused("empty", " \t\r\n"));
  BOOST_TEST(refused("NUL", "perf::PAGE-FAULTS\0x"s));
  BOOST_TEST(refused("limit is 1023", std::string(1024, 'x')));
  BOOST_TEST(refused("limit is 1023", std::string(1'000'000, 'x')));
  BOOST_TEST(refuses(PapiErrc::invalid_argument, "limit is 1023",
                     [] { return parse_event_list("a," + std::string(1024, 'x')); }));
}

BOOST_AUTO_TEST_CASE(junk_within_the_limits_is_an_error_and_no_crash) {
  const std::string letters(1000, 'x');
  for (const std::string& name :
       {":"s, "::"s, ":::"s, "="s, "perf::"s, "perf_event:::"s, "PAPI_"s, "%n%s%s"s, "\xff\xfe"s,
        "perf::PAGE-FAULTS:u=1=2"s, "perf::PAGE-FAULTS:="s, "perf::PAGE-FAULTS,perf::CS"s, letters,
        "perf::" + letters, "PAPI_" + letters, "perf::CS:" + letters, "perf::CS:cpu=" + letters,
        "sysdetect:::" + letters, std::string(1023, ':')}) {
    BOOST_TEST(!probe(name), name);
  }
}

BOOST_AUTO_TEST_CASE(any_case_spacing_or_prefix_gives_the_same_event, *needs_perf_event()) {
  for (const char* typed : {"perf::page-faults", "PERF::Page-Faults", " PAGE-FAULTS\r\n",
                            "perf :: page-faults", "perf_event:::page-faults"}) {
    BOOST_TEST(Event{typed}.name() == faults);
  }
  BOOST_TEST(Event{" papi_tot_ins "}.name() == "PAPI_TOT_INS");
  BOOST_TEST(Event{"cs : U = 0 : k"}.name() == "perf::CS:u=0:k=1");
}

BOOST_AUTO_TEST_CASE(an_event_is_a_value_that_knows_its_code, *needs_papi()) {
  BOOST_TEST(Event{PAPI_TOT_INS}.name() == "PAPI_TOT_INS");
  BOOST_TEST(Event{"PAPI_TOT_CYC"}.code() == PAPI_TOT_CYC);
  const Event event{faults};
  BOOST_TEST((Event{event.code()} == event));
  BOOST_TEST((event.component() == Component::cpu() && event.scope() == EventScope::thread));
  for (const int code : {0, -1, 12345, PAPI_NATIVE_MASK | 0xffff}) {
    BOOST_TEST(refuses(PapiErrc::no_event, "code", [&] { return Event{code}; }));
  }
}

BOOST_AUTO_TEST_CASE(qualifiers_keep_their_meaning, *needs_kernel_domain()) {
  EventSet set{"context-switches:K", "context-switches", "page-faults:u=0:k=1"};
  const Counts counts = set.measure([] {
    sleep_times(20);
    touch_pages(500);
  });
  BOOST_TEST(counts["CONTEXT-SWITCHES:k"] >= 20);
  BOOST_TEST(counts["CONTEXT-SWITCHES"] == counts[0]);
  BOOST_TEST(counts[2] < 50);
}

BOOST_AUTO_TEST_CASE(levels_may_be_joined_as_in_perf, *needs_perf_event()) {
  BOOST_TEST(Event{"page-faults:uk"}.name() == "perf::PAGE-FAULTS:u=1:k=1");
  BOOST_TEST(Event{"page-faults:KU:cpu=0"}.name() == "perf::PAGE-FAULTS:k=1:u=1:cpu=0");
  BOOST_TEST(says(probe("page-faults:uz").reason(), "no qualifier \"uz\""));
}

BOOST_AUTO_TEST_CASE(k_adds_the_kernel_and_u_0_leaves_it_alone, *needs_kernel_domain()) {
  EventSet set{"page-faults:uk", "page-faults:k", "page-faults:k:u=0", "cs:uk"};
  const Counts counts = set.measure([] {
    sleep_times(20);
    touch_pages(500);
  });
  BOOST_TEST(about(counts["page-faults:uk"], 500));
  BOOST_TEST(about(counts["page-faults:k"], 500));
  BOOST_TEST(about(counts["page-faults:k:u=0"], 0));
  BOOST_TEST(counts["cs:uk"] >= 20);
}

BOOST_AUTO_TEST_CASE(what_papi_refuses_is_refused_also_after_it_has_been_listed) {
  setenv("LIBPFM_FORCE_PMU", "spr", 1);
  const char* const name = "spr::TOPDOWN_M:BACKEND_BOUND";
  const char* const incomplete = "spr::MEM_LOAD_RETIRED";
  const auto papi_takes = [](const char* event) {
    int code = 0;
    return papi_says([&] { return PAPI_event_name_to_code(event, &code) == PAPI_OK; });
  };
  const bool expected = papi_takes(name);
  const bool has_events = papi_takes("spr::MEM_LOAD_RETIRED:L1_HIT");
  const auto is_taken = [](const char* event) {
    try {
      return Event{event}.name() == event;
    } catch (const PapiError&) {
      return false;
    }
  };
  BOOST_TEST(is_taken(name) == expected);
  if (has_events) BOOST_TEST(!native_events(Component::cpu()).empty());
  BOOST_TEST(!is_taken(incomplete));
  BOOST_TEST(is_taken("spr::MEM_LOAD_RETIRED:L1_HIT") == has_events);
}

// No GPU is needed for the part that decides what reaches PAPI.
BOOST_AUTO_TEST_CASE(a_gpu_preset_takes_its_own_qualifiers_and_no_others) {
  const auto spelt = [](const std::string& typed) {
    return detail::spell_preset_qualifiers({"test", {}}, "PAPI_CUDA_FP_FMA", ":device=0", typed);
  };
  BOOST_TEST(spelt("Device=1") == ":device=1");
  for (const std::string& typed :
       {"u=1"s, "device"s, "vice=1"s, "device=1:device=2"s, "device=" + std::string(200, '1')}) {
    BOOST_TEST(refuses(PapiErrc::bad_qualifier, ":device=0", [&] { return spelt(typed); }));
  }
}

BOOST_AUTO_TEST_CASE(a_bad_qualifier_fails_the_second_time_as_the_first, *needs_perf_event()) {
  for (const auto& [name, words] :
       {std::pair{"perf::PAGE-FAULTS:u=7", "cannot encode"},
        std::pair{"perf::PAGE-FAULTS:nope", "It has: "}, std::pair{"cs:cpu", "needs a value"},
        std::pair{"perf::PAGE-FAULTS:period=10", "Overflow"},
        std::pair{"page-faults : FREQ=10", "Overflow"},
        std::pair{"perf::PAGE-FAULTS.period=10", "Overflow"},
        std::pair{"PAPI_TOT_INS:u=1", "opt::domain"}}) {
    const Availability first = probe(name);
    BOOST_TEST((first.code() == PapiErrc::bad_qualifier), name);
    BOOST_TEST(says(first.reason(), words));
    BOOST_TEST(probe(name).reason() == first.reason());
  }
}

BOOST_AUTO_TEST_CASE(a_name_longer_than_papi_gives_back_counts, *needs_perf_event()) {
  std::string name = faults;
  while (name.size() < 170) name += ":u=1";
  EventSet set{name};
  BOOST_TEST(about(set.measure(touching(500))[name], 500));
}

BOOST_AUTO_TEST_CASE(an_event_from_a_users_file_counts_or_is_refused_without_a_crash,
                     *needs_papi()) {
  const int file = memfd_create("events", 0);
  in_child([&] {
    for (const std::string& pmu : Component::cpu().get(opt::component_info).pmus) {
      dprintf(file, "CPU,%s\n", pmu.c_str());
    }
  });
  dprintf(file, "EVENT,MY_FAULTS,NOT_DERIVED,perf::PERF_COUNT_SW_PAGE_FAULTS\n");
  dprintf(file, "EVENT,MY_SUM,DERIVED_ADD,perf::PAGE-FAULTS,perf::CONTEXT-SWITCHES\n");
  dprintf(file, "EVENT,MY_RATIO,DERIVED_POSTFIX,N0|N1|/|,perf::TASK-CLOCK,perf::PAGE-FAULTS\n");
  setenv("PAPI_USER_EVENTS_FILE", ("/proc/self/fd/" + std::to_string(file)).c_str(), 1);
  if (const Version version = library::get(opt::version);
      version.major == 7 && version.minor == 2) {
    BOOST_TEST(refuses(PapiErrc::not_supported, "Unset", [] { return Event{faults}; }));
    return;
  }
  BOOST_TEST(about(EventSet{"my_faults"}.measure(touching(500))[0], 500));
  BOOST_TEST(refuses(PapiErrc::not_supported, "no sum of native events",
                     [] { EventSet{"my_ratio"}.set(opt::inherit, true); }));
  if (!kernel_opens(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, true)) {
    BOOST_TEST((probe("my_sum").code() == PapiErrc::permission));
    return;
  }
  const Counts counts = EventSet{"my_sum"}.measure([] {
    touch_pages(500);
    sleep_times(100);
  });
  BOOST_TEST(about(counts[0], 600));
}

BOOST_AUTO_TEST_SUITE_END()
