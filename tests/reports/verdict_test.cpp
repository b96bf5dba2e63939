// Made-up jobs whose losses are known.

#include <fstream>
#include <random>

#include "papiary/profile/csv.hpp"
#include "papiary/profile/detail/output/figures.hpp"
#include "papiary/profile/detail/output/verdict.hpp"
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

// The verdict's paragraphs.
std::vector<std::string> verdict_of(const Report& report) {
  const detail::ReportData& data = detail::data_of(report);
  detail::Verdict verdict{data, detail::Shares{data}};
  if (!verdict.remark.empty()) verdict.findings.push_back(verdict.remark);
  return verdict.findings;
}

// With one more statistic of the run, as the scheduler or the command would have measured it.
Report with(const Report& process, detail::RunMember member, double value) {
  detail::ReportData data = detail::data_of(process);
  data.*member = detail::single(value, 0);
  return detail::make_report(std::move(data));
}

Report bound(const Report& process, const detail::Binding& binding, double waiting) {
  detail::ReportData data = detail::data_of(process);
  data.placement = detail::Placement::of_one(binding, 0);
  data.cpu_wait_time = detail::single(waiting, 0);
  return detail::make_report(std::move(data));
}

void set_visits(ReportContents& data, std::size_t row, const std::vector<double>& seconds) {
  for (const double each : seconds)
    data.regions[row].series[SeriesOver::visits].buckets.push_back({1, each});
}

using Sentences = std::vector<std::string>;
constexpr const char* no_loss =
    "No large loss to imbalance or communication. Not measured: waiting for a CPU and files.";
constexpr auto each = boost::test_tools::per_element();

}  // namespace

BOOST_AUTO_TEST_CASE(one_rank_with_five_times_the_work_is_named) {
  const Report job = one_slow_rank();
  BOOST_TEST((job.efficiency("step") == Efficiency{0.4, 0.4, 1, 3}));
  BOOST_TEST(job.efficiency().value().load_balance == 0.4, boost::test_tools::tolerance(1e-12));
  BOOST_TEST((!job.efficiency({"step", "push"}) && !job.efficiency("absent")));
  BOOST_TEST((job.find("step", "useful_time") == Statistic{8, 1, 5, 3, 4}));
  BOOST_TEST(verdict_of(job) ==
                 Sentences{"Imbalance costs 60% of the run. Rank 3 works for 5.00 s and the others "
                           "for 1.00 s on average. The extra work is in step/push. The others wait "
                           "in step/MPI_Allreduce. Try to give the ranks equal work."},
             each);
  BOOST_TEST(says(shown(job), "\nMPI efficiency  40% = load balance 40% x communication 100%\n"));
  BOOST_TEST(says(squeezed(shown(job, {.details = true})), " 40.0% 40.0% 100.0%"));
  const std::string page = page_of(job);
  BOOST_TEST(page.find("Imbalance costs 60%") < page.find("Where the time went"));
  BOOST_TEST(says(page, R"(height="80.00%"><title>rank 2: MPI 4.00 s, 80%<)"));
  BOOST_TEST(says(page, R"(height="100.00%"><title>rank 3: computing 5.00 s, 100%<)"));
}

BOOST_AUTO_TEST_CASE(ranks_that_take_turns_are_balanced_and_communicate_badly) {
  const Report job = job_of(4, [](int /*rank*/) { return process_of(step_with(2, 5)); });
  BOOST_TEST((job.efficiency() == Efficiency{0.4, 1, 0.4, 0}));
  BOOST_TEST(
      verdict_of(job) ==
          Sentences{"Communication costs 60% of the run. Every rank spends at least that in MPI, "
                    "mostly in step/MPI_Allreduce, where a call takes 3.00 s. The ranks may take "
                    "turns being late, so try to balance each step by itself."},
      each);
}

BOOST_AUTO_TEST_CASE(an_idle_master_is_named_and_none_of_its_equal_workers) {
  const Report job = job_of(
      4, [](int rank) { return process_of(step_with(rank == 0 ? 0.01 : 4 + rank * 0.01, 4.1)); });
  BOOST_TEST(verdict_of(job).size() == 1U);
  BOOST_TEST(says(verdict_of(job).at(0), "Imbalance costs 25% of the run. Rank 0 has no work"));
}

BOOST_AUTO_TEST_CASE(ranks_in_different_regions_differ_by_what_those_differ) {
  const Report job = job_of(2, [](int rank) {
    return process_of(rank == 0 ? Regions{{"ocean", 0, {12}}, call("MPI_Barrier", 0, 4)}
                                : Regions{{"air", 0, {16}}});
  });
  BOOST_TEST(
      verdict_of(job) ==
          Sentences{"Imbalance costs 12% of the run. Rank 1 works for 16.0 s and the other for "
                    "12.0 s. The ranks do different things, and this one is mostly in air. The "
                    "other waits in MPI_Barrier. Try to give the ranks equal work."},
      each);
}

BOOST_AUTO_TEST_CASE(what_the_wait_for_a_cpu_explains_is_no_second_loss) {
  const Report on_one_core =
      job_of(2, [](int /*rank*/) { return bound(process_of(step_with(1, 10)), {"n", "3"}, 5); });
  BOOST_TEST(verdict_of(on_one_core) ==
                 Sentences{"Waiting for a CPU costs 50% of the run. Ranks 0-1 had 2 threads on 1 "
                           "core (CPU 3). The times in MPI are inflated by this wait. Try to give "
                           "each rank a core of its own, by binding it or by starting fewer."},
             each);
  const Report one_disturbed = job_of(8, [](int rank) {
    return bound(process_of(step_with(rank == 5 ? 10 : 5, 10)), {"n", std::to_string(rank)},
                 rank == 5 ? 5 : 0);
  });
  BOOST_TEST(verdict_of(one_disturbed).size() == 1U);
  BOOST_TEST(says(verdict_of(one_disturbed).at(0),
                  "50% of the run, above all on rank 5. Rank 5 had 1 thread on 1 core (CPU 5), "
                  "which other work"));
}

BOOST_AUTO_TEST_CASE(an_idle_rank_that_waits_for_a_cpu_holds_nobody_up) {
  const Report job = job_of(2, [](int rank) {
    return bound(process_of(step_with(rank == 0 ? 10 : 0.1, 10)), {"n", "0"},
                 rank == 0 ? 0.1 : 9.9);
  });
  BOOST_TEST(verdict_of(job).size() == 1U);
  BOOST_TEST(says(verdict_of(job).at(0), "Imbalance costs"));
}

BOOST_AUTO_TEST_CASE(a_rank_that_writes_while_the_rest_wait_is_one_loss) {
  const Report job = job_of(4, [](int rank) {
    return with(process_of(step_with(rank == 0 ? 10 : 6, 10)), &detail::ReportData::file_time,
                rank == 0 ? 4 : 0);
  });
  BOOST_TEST(verdict_of(job).size() == 1U);
  BOOST_TEST(says(verdict_of(job).at(0), "Files cost 40% of the run, above all on rank 0."));
}

BOOST_AUTO_TEST_CASE(files_of_a_rank_that_waits_anyway_are_no_loss) {
  const Report job = job_of(2, [](int rank) {
    return with(process_of(step_with(rank == 0 ? 10 : 5, 10)), &detail::ReportData::file_time,
                rank == 0 ? 0 : 4);
  });
  BOOST_TEST(verdict_of(job).size() == 1U);
  BOOST_TEST(says(verdict_of(job).at(0), "Imbalance costs 25%"));
}

BOOST_AUTO_TEST_CASE(a_file_that_is_named_is_of_the_rank_that_is_named) {
  const Report job = job_of(3, [](int rank) {
    const auto name_file = [&](ReportContents& data) {
      data.facts["slowest_file"] = "of" + std::to_string(rank);
    };
    return with(process_of(step_with(rank == 1 ? 9 : 2, 9), name_file),
                &detail::ReportData::file_time, rank == 1 ? 9 : 1);
  });
  BOOST_TEST(verdict_of(job).size() == 1U);
  BOOST_TEST(says(verdict_of(job).at(0), "on rank 1. The longest wait is for of1."));
}

BOOST_AUTO_TEST_CASE(a_rank_that_ends_early_does_not_compute_meanwhile) {
  const auto job = [](const char* partial) {
    return job_of(2, [&](int rank) {
      return process_of(step_with(rank == 0 ? 8 : 2, rank == 0 ? 10 : 2),
                        [&](ReportContents& data) { data.facts["partial"] = partial; });
    });
  };
  BOOST_TEST(says(shown(job("")), " computing 50%   MPI 10%   done early 40%\n"));
  BOOST_TEST(says(verdict_of(job("")).at(0), "Imbalance costs 30%"));
  BOOST_TEST(verdict_of(job("ended by SIGKILL")).empty());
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
  BOOST_TEST(says(verdict_of(job).at(0),
                  "The ranks differ by 33% of the run, in work or in waiting. Rank 1 spends 1.50 "
                  "times the mean time in step."));
}

// The calls are another thread's, so the profiler's own has no share in MPI.
BOOST_AUTO_TEST_CASE(without_the_efficiency_a_sentence_has_the_tables_times) {
  const Report job = job_of(2, [](int rank) {
    return process_of({{"step", 0, {5}}, call("MPI_Barrier", 1, 4.0 - 4 * rank)},
                      [](ReportContents& data) { data.mpi_share = detail::single(0, 0); });
  });
  BOOST_TEST(
      says(verdict_of(job).at(0), "Rank 0 spends 2.0 times the mean time in step/MPI_Barrier"));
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
  BOOST_TEST(says(verdict_of(job(call("MPI_Barrier", 0, 4))).at(0),
                  "The extra work is in output. The others wait in MPI_Barrier."));
  BOOST_TEST(verdict_of(job({"MPI_layout", 0, {4}})) == Sentences{no_loss}, each);
}

BOOST_AUTO_TEST_CASE(a_region_of_one_rank_is_named_though_another_rank_is_busier) {
  const Report job = job_of(4, [](int rank) {
    Regions regions = step_with(rank == 3 ? 8 : 2, 8);
    regions.push_back(rank == 0 ? MadeUpRegion{"input", 0, {2}} : call("MPI_Bcast", 0, 2));
    return process_of(regions);
  });
  BOOST_TEST(
      says(verdict_of(job).at(1), "take turns: only rank 0 enters input, while the rest wait"));
}

BOOST_AUTO_TEST_CASE(idle_threads_are_found_inside_and_outside_a_team) {
  const Report process =
      process_of({{"setup", 0, {4}}, {"loop", 0, {6}}}, [](ReportContents& data) {
        data.participants = 4;
        data.facts["threads"] = "4";
        data.regions[1].statistics[detail::time_metric] = Statistic{16, 2, 6, 1, 4};
      });
  for (const Report& report : {process, merge({process, process})}) {
    BOOST_TEST(verdict_of(report).size() == 2U);
    BOOST_TEST(says(verdict_of(report).at(0),
                    "Serial work costs 30% of the run. All but one of 4 threads are idle for 40% "
                    "of the time, mostly in setup."));
    BOOST_TEST(says(
        verdict_of(report).at(1),
        "Idle threads cost 20% of the run. In loop the busiest has 1.50 times the mean work."));
  }
}

BOOST_AUTO_TEST_CASE(a_team_that_is_hardly_used_is_excused_only_by_a_binding_that_is_known) {
  Report process = process_of({{"main", 0, {10}, RegionKind::root}},
                              [](ReportContents& data) { data.facts["threads"] = "4"; });
  process = with(process, &detail::ReportData::team_time, 10);
  process = with(process, &detail::ReportData::team_work_time, 2.5);
  process = with(process, &detail::ReportData::team_serial_time, 10);
  BOOST_TEST(says(verdict_of(process).at(0), "75% of the run"));
  BOOST_TEST(says(verdict_of(bound(process, {"node", "0", 4}, 0)).at(0), "No large loss"));
}

BOOST_AUTO_TEST_CASE(a_sleep_of_milliseconds_is_not_remarked_on) {
  const auto verdict_on = [](double seconds) {
    const Report process = process_of({{"main", 0, {seconds}, RegionKind::root}});
    return verdict_of(with(process, &detail::ReportData::sleep_time, seconds / 2));
  };
  BOOST_TEST(says(verdict_on(1).at(0), "asleep for 500 ms"));
  for (const std::string& paragraph : verdict_on(0.02)) BOOST_TEST(!says(paragraph, "asleep"));
}

BOOST_AUTO_TEST_CASE(the_events_of_the_run_name_any_one_that_a_rank_lacks) {
  const Report both = made_up({"ins", "cyc"}, {{"main", 0, {1, 10, 20}, RegionKind::root}});
  const Report one = made_up({"ins"}, {{"main", 0, {1, 10}, RegionKind::root}});
  BOOST_TEST(says(detail::events_figure(detail::data_of(merge({both, one}))), "cyc: 1 of 2 ranks"));
}

BOOST_AUTO_TEST_CASE(threads_that_may_work_outside_regions_are_not_called_idle) {
  const Report process =
      process_of({{"setup", 0, {4}}, {"loop", 0, {6}}}, [](ReportContents& data) {
        data.participants = 4;
        data.facts["threads"] = "4";
        data.regions[1].statistics[detail::time_metric] = Statistic{24, 6, 6, 0, 4};
        data.caveats = {Caveat::unseen_workers};
      });
  BOOST_TEST(!says(shown(process), "are idle"));
}

BOOST_AUTO_TEST_CASE(workers_in_different_regions_give_no_figure_for_the_serial_part) {
  const Report process =
      process_of({{"step", 0, {6}}, {"a", 1, {2}}, {"b", 1, {2}}}, [](ReportContents& data) {
        data.participants = 3;
        data.facts["threads"] = "3";
        data.regions[1].statistics[detail::time_metric] = detail::single(2, 1);
        data.regions[2].statistics[detail::time_metric] = detail::single(2, 2);
      });
  BOOST_TEST(
      says(verdict_of(process).at(0), "Not measured: waiting for a CPU, files and idle threads."));
}

BOOST_AUTO_TEST_CASE(a_region_that_grows_is_named_and_one_slow_visit_is_no_growth) {
  const auto with_visits = [](const std::vector<double>& visits) {
    return process_of({{"step", 0, {20.5}}, {"push", 1, {20.5}}}, [&](ReportContents& data) {
      set_visits(data, 0, visits);
      set_visits(data, 1, visits);
    });
  };
  const Report growing = with_visits({1, 1, 1, 1, 1, 3.1, 3.1, 3.1, 3.1, 3.1});
  BOOST_TEST(says(verdict_of(growing).at(0),
                  "Slowing down costs 51% of the run. In step/push the last visits take 3.1 times "
                  "as long as the first."));
  BOOST_TEST(says(shown(growing), " the last visits take 3.1 times as long as the first\n"));
  BOOST_TEST(
      says(page_of(growing),
           R"(x="91.00%" y="22.50%" width="8.00%" height="77.50%"><title>visit 10: 3.10 s<)"));
  BOOST_TEST(!says(shown(with_visits({1, 1, 1, 1, 1, 1, 1, 1, 1, 11.5})), "last visits"));
  BOOST_TEST(!says(shown(with_visits({0.25, 0.25, 2.5, 2.5, 2.5, 2.5, 2.5, 2.5, 2.5, 2.5})),
                   "last visits"));
  BOOST_TEST(!says(shown(with(growing, &detail::ReportData::cpu_wait_time, 11)), "last visits"));
}

BOOST_AUTO_TEST_CASE(a_wait_whose_first_calls_returned_at_once_has_no_trend) {
  const Report process =
      process_of({{"step", 0, {5.1}}, call("MPI_Wait", 1, 5)}, [](ReportContents& data) {
        set_visits(data, 0, {0.01, 0.01, 0.01, 0.01, 0.01, 1.01, 1.01, 1.01, 1.01, 1.01});
        set_visits(data, 1, {3e-7, 3e-7, 3e-7, 3e-7, 3e-7, 1, 1, 1, 1, 1});
      });
  BOOST_TEST(!says(shown(process, {.details = true}), "last visits"));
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
    BOOST_TEST(verdict_of(job) == Sentences{no_loss}, each);
  }
}

BOOST_AUTO_TEST_CASE(there_are_four_findings_at_most_and_the_largest_loss_is_first) {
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
  BOOST_TEST(sentences.size() == 4U);
  BOOST_TEST(says(sentences.at(0), "Idle threads cost"));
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
  BOOST_TEST(says(page_of(job), ">ranks 4-7: 6.50 s<"));
}

BOOST_AUTO_TEST_CASE(a_large_job_has_its_nodes_its_first_bindings_and_a_bar_for_each_group) {
  const Report job = job_of(1000, [](int rank) {
    return bound(process_of(step_with(rank < 32 ? 1 : 2, 2)),
                 {"n" + std::to_string(rank / 128), std::to_string(rank % 128)}, 0);
  });
  std::istringstream json{json_of(job)};
  const Report stored = read_json(json);
  const detail::Placement& placement = detail::data_of(stored).placement;
  BOOST_TEST((placement.nodes.size() == 8U && placement.nodes.at("n7").count == 104));
  BOOST_TEST((placement.bindings.size() == 256U && placement.bindings.at(130).cpus == "2"));
  BOOST_TEST(shown(stored).starts_with("Profile of 1000 ranks of 1 thread in 8 nodes"));
  BOOST_TEST(says(page_of(stored), ">ranks 28-31: MPI 1.00 s, 50%<"));
  BOOST_TEST(says(page_of(stored), ">ranks 996-999: computing 2.00 s, 100%<"));
}

BOOST_AUTO_TEST_CASE(a_list_of_cpus_is_read_as_it_is_written) {
  BOOST_TEST(detail::text_of_cpus({0, 1, 2, 3, 8, 10, 11}) == "0-3,8,10-11");
  BOOST_TEST((detail::cpus_in("0-3,8,10-11") == detail::Cpus{0, 1, 2, 3, 8, 10, 11}));
  BOOST_TEST((detail::cpus_in("5-2000000000").size() < 10'000U && detail::cpus_in("all").empty()));
}

BOOST_AUTO_TEST_CASE(the_longest_mpi_calls_come_first_and_the_small_ones_share_a_line) {
  const Report job = job_of(2, [](int /*rank*/) {
    return process_of({{"step", 0, {10}},
                       call("MPI_Isend", 1, 0.01),
                       call("MPI_Wait", 1, 1),
                       call("MPI_Irecv", 1, 0.01),
                       call("MPI_Bcast", 1, 3)});
  });
  BOOST_TEST(says(
      squeezed(shown(job)),
      "\nMPI_Bcast step 30.0% 3.00 s 1\nMPI_Wait step 10.0% 1.00 s 1\n2 others 0.2% 20.0 ms 2\n"));
  BOOST_TEST(says(shown(job, {.details = true}), "\n  MPI_Irecv "));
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
  BOOST_TEST(says(
      json,
      R"("run_time_by_rank": {"first": 0, "width": 1, "counts": [1, 1, 1, 1], "sums": [5, 5, 5, 5]})"));
  std::ostringstream csv;
  write_csv(csv, job);
  BOOST_TEST(says(csv.str(), R"(1,time_by_visit,"step","time",12,,3,,,,4,4,ranks,,,,,,,,,,1,1,,)"));
  BOOST_TEST(
      says(csv.str(), R"(1,time_by_rank,"step/push","time",5,,5,,,,1,4,ranks,,,,,,,,,,3,1,,)"));
  json.replace(json.find(R"("first": 0)", json.find("time_by_visit")), 10, R"("first": 1e15)");
  BOOST_TEST(says(refusal([&] { return read(json); }), "time_by_visit must fit in 32 buckets"));
}

BOOST_AUTO_TEST_CASE(stored_reports_get_the_parts_that_their_data_allows) {
  const auto stored = [](const std::string& name) {
    std::ifstream file{STORED_REPORTS "/" + name};
    return read_json(file);
  };
  const Report first = stored("version-1.json");
  BOOST_TEST(!first.efficiency());
  BOOST_TEST(
      says(verdict_of(first).at(0), "Rank 2 spends 1.75 times the mean time in solve/sweep"));
  BOOST_TEST((stored("0.2/ranks.json").efficiency() == Efficiency{0.75, 0.75, 1, -1}));
}

BOOST_AUTO_TEST_SUITE_END()
