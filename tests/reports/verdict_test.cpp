// Made-up jobs whose losses are known.

#include <fstream>
#include <random>

#include "papiary/profile/csv.hpp"
#include "papiary/profile/merge.hpp"
#include "papiary/profile/read_json.hpp"
#include "reports/helpers.hpp"

BOOST_AUTO_TEST_SUITE(verdicts)

using namespace papiary;
using namespace papiary::test;

namespace {

using Regions = std::vector<MadeUpRegion>;

MadeUpRegion call(const char* name, std::size_t depth, double seconds) {
  return {name, depth, {seconds}, RegionKind::mpi_call};
}

// One process, whose run is its top regions. `change` gets its data.
template <class Change>
Report process_of(const Regions& regions, Change change) {
  ReportContents data = made_up_data({}, regions);
  double run = 0;
  double in_mpi = 0;
  for (const MadeUpRegion& region : regions) {
    run += region.depth == 0 ? region.values[0] : 0;
    in_mpi += region.kind == RegionKind::mpi_call ? region.values[0] : 0;
  }
  data.run_time = detail::single(run, 0);
  data.mpi_share = detail::single(in_mpi / run, 0);
  change(data);
  return Report::from(std::move(data));
}

Report process_of(const Regions& regions) {
  return process_of(regions, [](ReportContents& /*data*/) {});
}

template <class Rank>
Report job_of(int ranks, Rank rank_of) {
  std::vector<Report> all(static_cast<std::size_t>(ranks));
  for (int rank = 0; Report & report : all) report = rank_of(rank++);
  return merge(all);
}

Regions step_with(double work, double whole) {
  return {{"step", 0, {whole}}, {"push", 1, {work}}, call("MPI_Allreduce", 1, whole - work)};
}

Report one_slow_rank() {
  return job_of(4, [](int rank) { return process_of(step_with(rank == 3 ? 5 : 1, 5)); });
}

// The verdict's sentences, each on one line.
std::vector<std::string> verdict_of(const Report& report) {
  std::vector<std::string> sentences;
  std::istringstream table{shown(report)};
  for (std::string line; std::getline(table, line) && !line.empty();) {
    if (line.starts_with("* ")) sentences.push_back(line.substr(2));
    if (line.starts_with("  ")) sentences.back() += line.substr(1);
  }
  return sentences;
}

void set_visits(ReportContents& data, std::size_t row, const std::vector<double>& seconds) {
  for (const double each : seconds)
    data.regions[row].series[SeriesOver::visits].buckets.push_back({1, each});
}

using Sentences = std::vector<std::string>;
constexpr auto each = boost::test_tools::per_element();

}  // namespace

BOOST_AUTO_TEST_CASE(one_rank_with_five_times_the_work_is_named) {
  const Report job = one_slow_rank();
  BOOST_TEST((job.efficiency("step") == Efficiency{0.4, 0.4, 1, 3}));
  BOOST_TEST(job.efficiency().value().load_balance == 0.4, boost::test_tools::tolerance(1e-12));
  BOOST_TEST((!job.efficiency({"step", "push"}) && !job.efficiency("absent")));
  BOOST_TEST((job.find("step", "useful_time") == Statistic{8, 1, 5, 3, 4}));
  BOOST_TEST(
      verdict_of(job) ==
          (Sentences{"Rank 3 is the busiest, with 2.5 times the mean work, mostly in "
                     "step/push. That costs 60.0% of the run.",
                     "Ranks with less work wait in step/MPI_Allreduce, for 60.0% of the run."}),
      each);
  BOOST_TEST(
      says(shown(job),
           "\nParallel efficiency 40.0%: load balance 40.0%, communication efficiency 100.0%\n"));
  BOOST_TEST(says(squeezed(shown(job)), " 40.0% 40.0% 100.0%"));
  const std::string page = page_of(job);
  BOOST_TEST(page.find("Rank 3 is the busiest") < page.find("Flame graph"));
}

BOOST_AUTO_TEST_CASE(ranks_that_take_turns_are_balanced_and_communicate_badly) {
  const Report job = job_of(4, [](int /*rank*/) { return process_of(step_with(2, 5)); });
  BOOST_TEST((job.efficiency() == Efficiency{0.4, 1, 0.4, 0}));
  BOOST_TEST(
      verdict_of(job) ==
          Sentences{"Every rank spends at least 60.0% of the run in MPI, mostly in "
                    "step/MPI_Allreduce. The calls are slow, or the ranks take turns waiting."},
      each);
}

BOOST_AUTO_TEST_CASE(a_rank_without_calls_is_useful_throughout) {
  const Report job = job_of(2, [](int rank) {
    return process_of(rank == 0 ? Regions{{"step", 0, {4}}} : step_with(1, 4));
  });
  BOOST_TEST((job.find("step", "useful_time") == Statistic{5, 1, 4, 0, 2}));
}

BOOST_AUTO_TEST_CASE(without_recorded_calls_the_efficiencies_are_missing) {
  const Report job =
      job_of(2, [](int rank) { return process_of({{"step", 0, {1.0 + 2 * rank}}}); });
  BOOST_TEST(
      (!job.efficiency() && !job.efficiency("step") && !process_of(step_with(1, 2)).efficiency()));
  BOOST_TEST(!says(shown(job), "fficiency"));
  BOOST_TEST(verdict_of(job) ==
                 Sentences{"Rank 1 takes 1.50 times the mean time in step. The "
                           "ranks differ there by 33.3% of the run, in work or in waiting."},
             each);
}

// The calls are another thread's, so the profiler's own has no share in MPI.
BOOST_AUTO_TEST_CASE(without_the_efficiency_a_sentence_has_the_tables_times) {
  const Report job = job_of(2, [](int rank) {
    return process_of({{"step", 0, {5}}, call("MPI_Barrier", 1, 4.0 - 4 * rank)},
                      [](ReportContents& data) { data.mpi_share = detail::single(0, 0); });
  });
  BOOST_TEST(
      says(verdict_of(job).at(0), "Rank 0 takes 2.0 times the mean time in step/MPI_Barrier"));
}

BOOST_AUTO_TEST_CASE(a_partial_report_is_not_said_to_have_no_loss) {
  const Report job = job_of(2, [](int /*rank*/) {
    return process_of({{"hang", 0, {9}}},
                      [](ReportContents& data) { data.facts["partial"] = "saved on SIGTERM"; });
  });
  BOOST_TEST(verdict_of(job).empty());
}

BOOST_AUTO_TEST_CASE(a_region_of_one_rank_is_named_only_if_the_rest_wait) {
  const auto job = [](const MadeUpRegion& others) {
    return job_of(4, [&](int rank) {
      const MadeUpRegion output{"output", 0, {4}};
      return process_of(
          {{"solve", 0, {6}}, rank == 0 ? output : others, call("MPI_Bcast", 0, 0.01)});
    });
  };
  BOOST_TEST(says(verdict_of(job(call("MPI_Barrier", 0, 4))).at(1),
                  "Only rank 0 enters output, while the rest wait. That costs 30.0%"));
  BOOST_TEST(verdict_of(job({"MPI_layout", 0, {4}})) == Sentences{"The run has no large loss."},
             each);
}

BOOST_AUTO_TEST_CASE(a_region_of_one_rank_is_named_though_another_rank_is_busier) {
  const Report job = job_of(4, [](int rank) {
    Regions regions = step_with(rank == 3 ? 8 : 2, 8);
    regions.push_back(rank == 0 ? MadeUpRegion{"input", 0, {2}} : call("MPI_Bcast", 0, 2));
    return process_of(regions);
  });
  BOOST_TEST(says(shown(job), "Only rank 0 enters input, while the rest wait. That costs 15.0%"));
}

BOOST_AUTO_TEST_CASE(idle_threads_are_found_inside_and_outside_a_team) {
  const Report process =
      process_of({{"setup", 0, {4}}, {"loop", 0, {6}}}, [](ReportContents& data) {
        data.participants = 4;
        data.facts["threads"] = "4";
        data.regions[1].statistics[detail::time_metric] = Statistic{16, 2, 6, 1, 4};
      });
  for (const Report& report : {process, merge({process, process})}) {
    BOOST_TEST(
        verdict_of(report) == (Sentences{"All but one of 4 threads are idle for 40.0% of the time, "
                                         "mostly in setup. That costs 30.0% of the run.",
                                         "Threads are idle in loop, where the busiest has 1.50 "
                                         "times the mean work. That costs 20.0% of the run."}),
        each);
  }
}

BOOST_AUTO_TEST_CASE(threads_that_may_work_outside_regions_are_not_called_idle) {
  const Report process =
      process_of({{"setup", 0, {4}}, {"loop", 0, {6}}}, [](ReportContents& data) {
        data.participants = 4;
        data.facts["threads"] = "4";
        data.regions[1].statistics[detail::time_metric] = Statistic{24, 6, 6, 0, 4};
        data.caveats = {Caveat::unseen_workers};
      });
  BOOST_TEST(!says(shown(process), "idle"));
}

BOOST_AUTO_TEST_CASE(workers_in_different_regions_give_no_figure_for_the_serial_part) {
  const Report process =
      process_of({{"step", 0, {6}}, {"a", 1, {2}}, {"b", 1, {2}}}, [](ReportContents& data) {
        data.participants = 3;
        data.facts["threads"] = "3";
        data.regions[1].statistics[detail::time_metric] = detail::single(2, 1);
        data.regions[2].statistics[detail::time_metric] = detail::single(2, 2);
      });
  BOOST_TEST(says(verdict_of(process).at(0), "Threads in different regions are not compared"));
}

BOOST_AUTO_TEST_CASE(a_region_that_grows_is_named_and_one_slow_visit_is_no_growth) {
  const auto with = [](const std::vector<double>& visits) {
    return process_of({{"step", 0, {20.5}}, {"push", 1, {20.5}}}, [&](ReportContents& data) {
      set_visits(data, 0, visits);
      set_visits(data, 1, visits);
    });
  };
  const Report growing = with({1, 1, 1, 1, 1, 3.1, 3.1, 3.1, 3.1, 3.1});
  BOOST_TEST(verdict_of(growing) ==
                 Sentences{"The region step/push grows slower: the last visits take 3.1 times as "
                           "long as the first. That costs 51.2% of the run."},
             each);
  BOOST_TEST(says(shown(growing), "<- the last visits take 3.1 times as long as the first\n"));
  BOOST_TEST(says(page_of(growing),
                  R"(title="visit 10: 3.10 s" style="left:90.00%;width:10.00%;height:100.00%)"));
  BOOST_TEST(!says(shown(with({1, 1, 1, 1, 1, 1, 1, 1, 1, 11.5})), "last visits"));
}

BOOST_AUTO_TEST_CASE(balanced_jobs_with_noise_have_no_large_loss) {
  std::mt19937 random{1};
  std::uniform_real_distribution<double> noise{0.98, 1.02};
  for (int round = 0; round < 50; ++round) {
    const Report job = job_of(2 + round, [&](int /*rank*/) {
      std::vector<double> visits(20);
      double work = 0;
      for (double& visit : visits) work += visit = noise(random) * noise(random);
      return process_of(step_with(work, 20.6),
                        [&](ReportContents& data) { set_visits(data, 1, visits); });
    });
    BOOST_TEST(verdict_of(job) == Sentences{"The run has no large loss."}, each);
  }
}

BOOST_AUTO_TEST_CASE(there_are_five_sentences_at_most_and_the_largest_loss_is_first) {
  const Report job = job_of(2, [](int rank) {
    const Regions regions{{"loop", 0, {4}},
                          call("MPI_Bcast", 0, 2),
                          rank == 0 ? MadeUpRegion{"output", 0, {4}} : call("MPI_Recv", 0, 4)};
    return process_of(regions, [](ReportContents& data) {
      data.regions[0].statistics[detail::time_metric] = Statistic{7, 1, 4, 0, 4};
      set_visits(data, 0, {0.4, 0.4, 0.4, 0.4, 0.6, 0.62, 0.62, 0.62});
      data.facts["threads"] = "4";
      data.participants = 4;
    });
  });
  const Sentences sentences = verdict_of(job);
  BOOST_TEST(sentences.size() == 5U);
  BOOST_TEST(says(sentences.front(), "Threads are idle in loop"));
}

BOOST_AUTO_TEST_CASE(many_ranks_are_kept_in_256_groups_in_any_order) {
  const auto rank_of = [](int rank) {
    return process_of({{"step", 0, {1.0 + rank}}},
                      [&](ReportContents& data) { data.facts["rank"] = std::to_string(rank); });
  };
  const Report job = job_of(1000, rank_of);
  const Series& series = job.regions().at(0).series.at(SeriesOver::ranks);
  BOOST_TEST((series.width == 4 && series.buckets.size() == 250U));
  BOOST_TEST((series.buckets.at(1) == Series::Bucket{4, 5 + 6 + 7 + 8}));
  const Report shuffled = job_of(1000, [&](int i) { return rank_of((i * 7 + 500) % 1000); });
  BOOST_TEST((shuffled.regions().at(0).series == job.regions().at(0).series));
  BOOST_TEST(says(page_of(job), R"(title="ranks 4-7: 6.50 s")"));
}

BOOST_AUTO_TEST_CASE(json_and_csv_hold_the_series_and_the_useful_times) {
  const Report job = job_of(4, [](int rank) {
    return process_of(step_with(rank == 3 ? 5 : 1, 5),
                      [](ReportContents& data) { set_visits(data, 0, {2, 3}); });
  });
  const auto read = [](const std::string& json) {
    std::istringstream text{json};
    return read_json(text);
  };
  std::string json = json_of(job);
  BOOST_TEST((read(json) == job && read(json).efficiency() == job.efficiency()));
  BOOST_TEST(says(
      json,
      R"("time_by_rank": {"first": 0, "width": 1, "counts": [1, 1, 1, 1], "sums": [1, 1, 1, 5]})"));
  std::ostringstream csv;
  write_csv(csv, job);
  BOOST_TEST(says(csv.str(), R"(1,time_by_visit,"step","time",12,,3,,,,4,4,ranks,,,,,,,,,,1,1,,)"));
  BOOST_TEST(
      says(csv.str(), R"(1,time_by_rank,"step/push","time",5,,5,,,,1,4,ranks,,,,,,,,,,3,1,,)"));
  json.replace(json.find(R"("first": 0)"), 10, R"("first": 1e15)");
  BOOST_TEST(says(refusal([&] { return read(json); }), "time_by_visit must fit in 32 buckets"));
}

BOOST_AUTO_TEST_CASE(stored_reports_get_the_parts_that_their_data_allows) {
  const auto stored = [](const std::string& name) {
    std::ifstream file{STORED_REPORTS "/" + name};
    return read_json(file);
  };
  const Report first = stored("version-1.json");
  BOOST_TEST(!first.efficiency());
  BOOST_TEST(says(verdict_of(first).at(0), "Rank 2 takes 1.75 times the mean time in solve/sweep"));
  BOOST_TEST((stored("0.2/ranks.json").efficiency() == Efficiency{0.75, 0.75, 1, -1}));
}

BOOST_AUTO_TEST_SUITE_END()
