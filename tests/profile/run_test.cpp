// What a profiler records of a run beside its totals, and the groups of events.

#include <map>
#include <set>

#include "papiary/detail/clock.hpp"
#include "papiary/papi/event_list.hpp"
#include "profile/helpers.hpp"

BOOST_AUTO_TEST_SUITE(the_run)

using namespace papiary;
using namespace papiary::test;

using Texts = std::map<std::string, std::string>;

BOOST_AUTO_TEST_CASE(a_regions_own_faults_can_be_read, *needs_perf_event()) {
  const Profiler profiler{faults};
  {
    const Region outer = profiler.region("main");
    touch_pages(4500);
    visit(profiler, "a", 2500);
    visit(profiler, "b", 3000);
  }
  BOOST_TEST(about(profiler.report().self("main", faults).value_or(0), 4500));
}

BOOST_AUTO_TEST_CASE(one_spike_in_100_steps_is_the_longest_visit) {
  for (const bool subtract : {false, true}) {
    const Profiler profiler{ProfilerOptions{.subtract_overhead = subtract}};
    for (int step = 0; step < 100; ++step) {
      const Region region = profiler.region("step");
      usleep(step == 40 ? 30'000 : 200);
    }
    const Report report = profiler.report();
    const double others = 99 * 150e-6;
    BOOST_TEST(within(found(report, {"step"}, "longest_visit").max, 0.029,
                      found(report, {"step"}, "time").max - others));

    profiler.reset();
    const Region open = profiler.region("step");
    const Report later = profiler.report_so_far();
    BOOST_TEST((later.find("step", "longest_visit") == later.find("step", "time")));
  }
}

BOOST_AUTO_TEST_CASE(the_run_lasts_from_the_profilers_making_or_reset_until_the_report) {
  const Profiler profiler;
  sleep_times(20);
  visit(profiler.region("MPI_Wait"), "MPI_Test", 10);
  const Report report = profiler.report();
  const double run = report.run_time().value_or(Statistic{}).max;
  const double inside = found(report, {"MPI_Wait"}, "time").max;
  BOOST_TEST(run > inside + 0.02);
  BOOST_TEST(!report.mpi_share());  // Only recorded calls are MPI, whatever a region is named.
  BOOST_TEST((profiler.report() == report));

  const long long start = detail::nanoseconds_of(CLOCK_MONOTONIC);
  profiler.reset();
  const double again = profiler.report().run_time().value_or(Statistic{}).max;
  BOOST_TEST(again * 1e9 <= static_cast<double>(detail::nanoseconds_of(CLOCK_MONOTONIC) - start));
}

BOOST_AUTO_TEST_CASE(a_report_says_when_where_and_how_it_was_made) {
  const std::time_t start = std::time(nullptr);
  const Profiler profiler;
  on_another_thread([&] { visit(profiler, "work"); });
  const Texts facts = profiler.report().facts();

  std::tm date{};
  BOOST_TEST_REQUIRE(strptime(facts.at("date").c_str(), "%Y-%m-%dT%H:%M:%SZ", &date) != nullptr);
  BOOST_TEST((timegm(&date) >= start && timegm(&date) <= std::time(nullptr)));
  char host[256] = {};
  gethostname(host, sizeof host - 1);
  BOOST_TEST(facts.at("host") == host);
  BOOST_TEST(facts.at("program") == std::filesystem::read_symlink("/proc/self/exe").filename());
  BOOST_TEST((facts.at("ranks") == "1" && facts.at("threads") == "2" && facts.contains("cpu")));
  BOOST_TEST(facts.at("papiary").starts_with(std::to_string(PAPIARY_VERSION_MAJOR) + '.'));
  BOOST_TEST(facts.at("papi").starts_with(std::to_string(PAPI_VERSION_MAJOR(PAPI_VERSION)) + '.'));
}

Report labelled(const char* list) {
  setenv("PAPI_EVENTS", "none", 1);
  setenv("PAPIARY_LABELS", list, 1);
  return Profiler::from_environment().report();
}

BOOST_AUTO_TEST_CASE(labels_are_read_as_people_type_them) {
  for (const char* list : {"commit=4f2a,size=1,2", " commit = 4f2a ;\r\n size = 1,2 ,\r\n",
                           "\"commit=4f2a size=1,2\"", "size='1,2' commit=\"4f2a\""}) {
    BOOST_TEST((labelled(list).labels() == Texts{{"commit", "4f2a"}, {"size", "1,2"}}), list);
  }
  BOOST_TEST((labelled("a=-march=native,b='-O2 c=1',d=two words,e=").labels() ==
              Texts{{"a", "-march=native"}, {"b", "-O2 c=1"}, {"d", "two words"}, {"e", ""}}));

  BOOST_TEST((labelled("who=bob's,flag=-DX=\"1\"").labels() ==
              Texts{{"who", "bob's"}, {"flag", "-DX=\"1\""}}));

  Report report = labelled("nightly, size=1");
  BOOST_TEST(says(problems_of(report), "\"nightly\" is left out"));
  report.set_label("size", "2");
  BOOST_TEST((report.labels() == Texts{{"size", "2"}}));
}

BOOST_AUTO_TEST_CASE(a_group_says_what_did_not_open_and_leaves_the_rest, *needs_missing_pmu()) {
  setenv("PAPI_EVENTS", "CPU page-faults, Cache", 1);
  for (const Report& report :
       {Profiler::from_environment().report(), Profiler{" cpu", faults, "cache"}.report()}) {
    BOOST_TEST((report.metrics().size() == 3 && report.metrics().back().name == faults));
    BOOST_TEST(says(problems_of(report), "the group cpu cannot give IPC: "));
    BOOST_TEST(says(problems_of(report), "the group cache cannot give L1_miss, LLC_miss"));
    BOOST_TEST(says(problems_of(report), "no hardware counters"));
  }
}

BOOST_AUTO_TEST_CASE(every_group_gives_its_ratios_or_names_them, *needs_perf_event()) {
  const std::map<std::string, std::vector<std::string>> manual{
      {"cpu", {"IPC"}},
      {"cache", {"L1_miss", "L2_miss", "LLC_miss"}},
      {"branch", {"branch_miss"}},
      {"flops", {"FLOPS", "DP_FLOPS", "SP_FLOPS"}},
      {"memory", {"bandwidth", "miss_bandwidth"}},
      {"energy", {"watts"}}};
  for (const auto& [group, ratios] : manual) {
    const Report report = derive(Profiler{group}.report());
    // A problem reads "the group cache cannot give L1_miss, L2_miss: cause".
    std::multiset<std::string> named;
    const std::string start = "the group " + group + " cannot give ";
    for (const Problem& problem : report.problems()) {
      if (!problem.message.starts_with(start)) continue;
      const std::string list =
          problem.message.substr(start.size(), problem.message.find(':') - start.size());
      for (const std::string& ratio : parse_event_list(list)) named.insert(ratio);
    }
    for (const std::string& ratio : ratios) {
      if (std::ranges::count(report.metrics(), ratio, &Metric::name) == 1) named.insert(ratio);
    }
    BOOST_TEST(named == std::multiset(ratios.begin(), ratios.end()),
               boost::test_tools::per_element());
  }
}

BOOST_AUTO_TEST_CASE(a_report_says_if_the_kernels_events_are_counted_directly,
                     *needs_perf_event()) {
  const std::string notes = notes_of(Profiler{faults}.report());
  BOOST_TEST(static_cast<bool>(says(notes, "counted directly, because libpfm4")) ==
             cpu_is_unknown());
}

BOOST_AUTO_TEST_CASE(a_report_names_a_forced_pmu, *needs_perf_event()) {
  force_another_pmu();
  const Profiler profiler{{"PAPI_TOT_INS"}, {.skip_unavailable = true}};
  BOOST_TEST(says(problems_of(profiler.report()), "LIBPFM_FORCE_PMU is set"));
}

BOOST_AUTO_TEST_CASE(the_group_cpu_gives_instructions_for_each_cycle, *needs_pmu()) {
  const Profiler profiler{"cpu"};
  {
    const Region region = profiler.region("loop");
    run_instructions(10'000'000);
  }
  const Report report = derive(profiler.report());
  const double instructions = found(report, {"loop"}, report.metrics().at(2).name).sum;
  const double cycles = found(report, {"loop"}, report.metrics().at(3).name).sum;
  BOOST_TEST(within(instructions, 1e7, 1.01e7));
  BOOST_TEST(found(report, {"loop"}, "IPC").mean() == instructions / cycles);
}

BOOST_AUTO_TEST_SUITE_END()
