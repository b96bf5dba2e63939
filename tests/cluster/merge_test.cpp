// The arithmetic of reduce, on made-up reports, at every number of ranks.

#include <map>
#include <random>

#include "cluster/helpers.hpp"
#include "papiary/cluster/detail/reduce_on.hpp"
#include "papiary/profile/merge.hpp"
#include "reports/made_up_samples.hpp"
#include "support/heap.hpp"

BOOST_AUTO_TEST_SUITE(reduce_merge)

using namespace papiary;
using namespace papiary::test;

using Path = std::vector<std::string>;
using Key = std::pair<Path, std::string>;

// Seeded by the rank: some of the regions and events, in an order of its own, and for every fifth
// rank none. The values are whole numbers, whose sums do not depend on their order.
Report random_report(int rank) {
  if (rank % 5 == 2) return {};
  std::mt19937 random{static_cast<unsigned>(rank)};
  ReportContents data;
  data.participants = 2;
  for (const char* event : {"A", "B", "C"}) {
    if (random() % 4 != 0) data.metrics.push_back({.name = event, .instant = *event == 'C'});
  }
  std::shuffle(data.metrics.begin() + 2, data.metrics.end(), random);
  const auto add_level = [&](const auto& self, std::size_t depth) -> void {
    Path names{"solve", "halo", "a/b", std::string{"nul\0", 4}};
    std::ranges::shuffle(names, random);
    for (const std::string& name : std::span{names}.first(1 + random() % 3)) {
      data.regions.push_back({name, depth, false, {}});
      for (std::size_t i = 0; i < data.metrics.size(); ++i) {
        const auto least = static_cast<double>(2 * (random() % 5));
        auto& statistic = data.regions.back().statistics.emplace_back();
        if (random() % 8 != 0) statistic = {2 * least + 4, least, least + 4, 1, 2};
      }
      if (depth < 2) self(self, depth + 1);
    }
  };
  add_level(add_level, 0);
  data.problems = {{rank % 2 == 0 ? "even" : "odd", 1, 2}};
  return Report::from(std::move(data));
}

std::map<Key, Statistic> flattened(const Report& report) {
  std::map<Key, Statistic> all;
  Path path;
  for (const RegionResult& region : report.regions()) {
    path.resize(region.depth);
    path.push_back(region.name);
    for (std::size_t i = 0; i < region.statistics.size(); ++i) {
      if (const auto& statistic = region.statistics[i])
        all[{path, report.metrics()[i].name}] = *statistic;
    }
  }
  return all;
}

// The definition, with none of the library's merging.
std::map<Key, Statistic> merged_serially(int ranks) {
  std::map<Key, Statistic> all;
  for (int rank = 0; rank < ranks; ++rank) {
    for (const auto& [key, threads] : flattened(random_report(rank))) {
      const double value = key.second == "time" ? threads.max
                           : key.second == "C"  ? threads.sum / 2
                                                : threads.sum;
      Statistic& total = all.try_emplace(key, Statistic{0, value, value, rank, 0}).first->second;
      if (value > total.max) total.max_at = rank;
      total = {total.sum + value, std::min(total.min, value), std::max(total.max, value),
               total.max_at, total.contributors + 1};
    }
  }
  return all;
}

BOOST_AUTO_TEST_CASE(every_rank_gets_what_a_serial_merge_gives) {
  const Report all = reduce(random_report(rank_in()), MPI_COMM_WORLD);
  BOOST_TEST((all.over() == StatisticsOver::ranks && all.participants() == size_of()));
  BOOST_TEST(flattened(all).size() > 5U);
  BOOST_TEST((flattened(all) == merged_serially(size_of())));

  std::vector<Problem> problems{{"even", 0, 0}, {"odd", 1, 0}};
  for (int rank = 0; rank < size_of(); ++rank) {
    if (rank % 5 != 2) ++problems[static_cast<std::size_t>(rank % 2)].count;
  }
  if (size_of() == 1) problems.pop_back();
  BOOST_TEST((all.problems() == problems));
}

BOOST_AUTO_TEST_CASE(merge_gives_the_same_without_mpi) {
  std::vector<Report> ranks(static_cast<std::size_t>(size_of()));
  for (int rank = 0; Report & report : ranks) report = random_report(rank++);
  const Report reduced = reduce(random_report(rank_in()), MPI_COMM_WORLD);
  const Report merged = merge(ranks);
  // Imbalances are no whole numbers, so their sums depend on the order of adding.
  const auto exact_rows = [](std::vector<RegionResult> rows) {
    for (RegionResult& row : rows) row.extras.erase(Extra::thread_imbalance);
    return rows;
  };
  BOOST_TEST((merged.metrics() == reduced.metrics()));
  BOOST_TEST((exact_rows(merged.regions()) == exact_rows(reduced.regions())));
  BOOST_TEST((merged.problems() == reduced.problems() && merged.participants() == size_of()));
}

BOOST_AUTO_TEST_CASE(reduce_and_merge_keep_the_same_samples_of_too_many) {
  const int functions = 2000 / size_of();
  const Report reduced = reduce(with_own_functions(rank_in(), functions), MPI_COMM_WORLD);
  BOOST_TEST(detail::data_of(reduced).samples->stacks.rows.size() == 1000U);
  if (rank_in() != 0) return;
  std::vector<Report> ranks;
  for (int rank = 0; rank < size_of(); ++rank) ranks.push_back(with_own_functions(rank, functions));
  BOOST_TEST((detail::data_of(reduced).samples == detail::data_of(merge(ranks)).samples));
}

BOOST_AUTO_TEST_CASE(an_event_of_the_node_sums_once_for_each_node) {
  const auto nodes_of_three = [](MPI_Comm comm, MPI_Comm* node) {
    return MPI_Comm_split(comm, rank_in(comm) / 3, 0, node);
  };
  const Report mine = report_of("solve", {.name = "energy", .scope = EventScope::node}, 100);
  const Report all = detail::reduce_on(MPI_COMM_WORLD, mine, nodes_of_three, {});
  const int nodes = (size_of() + 2) / 3;
  BOOST_TEST(found(all, {"solve"}, "energy").sum == 100 * nodes);
  BOOST_TEST(found(all, {"solve"}, "energy").contributors == nodes);
  BOOST_TEST(found(all, {"solve"}, "calls").sum == size_of());
}

// In a run of 8 s, the last rank waits for 2 s and the first for 1 s more. No other calls MPI.
Report report_of_a_run(int rank) {
  ReportContents data{.participants = 1};
  const auto add = [&](const char* name, std::size_t depth, double seconds, RegionKind kind) {
    data.regions.push_back(
        {name,
         depth,
         false,
         {detail::single(1, 0), detail::single(seconds, 0)},
         kind,
         {{Extra::longest_visit, detail::single(seconds / (size_of() - rank), 0)}}});
  };
  add("step", 0, 4, RegionKind::work);
  if (rank == size_of() - 1) {
    add("MPI_Waitall", 1, 2, RegionKind::mpi_call);
    add("MPI_Wait", 2, 1.5, RegionKind::mpi_call);
  }
  if (rank == 0) add("MPI_Bcast", 0, 1, RegionKind::mpi_call);
  data.run_time = detail::single(8, 0);
  data.mpi_share = detail::single((rank == size_of() - 1 ? 0.25 : 0) + (rank == 0 ? 0.125 : 0), 0);
  data.facts = {{"host", "node" + std::to_string(rank)}, {"threads", rank == 1 ? "16" : "4"}};
  data.labels = {{rank == size_of() - 1 ? "last" : "other", "yes"}};
  if (rank == size_of() - 1) {
    data.problems = {{"lost", 0, 1, ProblemKind::regions}};
    data.caveats = {Caveat::unseen_workers};
    data.regions[1].side_by_side = true;
  }
  return Report::from(std::move(data));
}

BOOST_AUTO_TEST_CASE(the_share_in_mpi_counts_a_rank_without_any_as_zero) {
  const Report all = reduce(report_of_a_run(rank_in()), MPI_COMM_WORLD);
  const double least = size_of() == 1 ? 0.375 : size_of() == 2 ? 0.125 : 0;
  const Statistic share{0.375, least, size_of() == 1 ? 0.375 : 0.25, size_of() - 1, size_of()};
  BOOST_TEST((all.mpi_share() == share));
  BOOST_TEST(says(details_of(all), size_of() == 1 ? "37.5% of the run" : "most 25.0% on rank"));
  BOOST_TEST(!reduce(Profiler{}.report(), MPI_COMM_WORLD).mpi_share());
}

BOOST_AUTO_TEST_CASE(the_run_its_facts_and_the_longest_visits_cross_ranks) {
  const Report all = reduce(report_of_a_run(rank_in()), MPI_COMM_WORLD);
  BOOST_TEST((all.run_time() == Statistic{8.0 * size_of(), 8, 8, 0, size_of()}));
  BOOST_TEST(found(all, {"step"}, "longest_visit").max == 4);
  BOOST_TEST(found(all, {"step"}, "longest_visit").max_at == size_of() - 1);
  BOOST_TEST(all.facts().at("host") == "node0");
  BOOST_TEST(all.facts().at("ranks") == std::to_string(size_of()));
  BOOST_TEST(all.facts().at("threads") == (size_of() > 1 ? "16" : "4"));
  BOOST_TEST(all.labels().at("last") == "yes");
}

BOOST_AUTO_TEST_CASE(kinds_and_caveats_cross_ranks) {
  const Report all = reduce(report_of_a_run(rank_in()), MPI_COMM_WORLD);
  BOOST_TEST(all.regions().at(0).kind == RegionKind::work);
  BOOST_TEST(all.regions().at(1).kind == RegionKind::mpi_call);
  BOOST_TEST(all.problems().at(0).kind == ProblemKind::regions);
  BOOST_TEST((all.caveats() == std::set{Caveat::unseen_workers}));
  BOOST_TEST(!all.self("step", "time"));
}

BOOST_AUTO_TEST_CASE(a_parent_that_is_partial_on_one_rank_is_partial_for_the_job) {
  detail::ReportData data = detail::data_of(report_of("parent", {.name = "event"}, 5));
  if (rank_in() == size_of() - 1) {
    data.regions.rows[0].extras[Extra::uncounted_threads] = {2, 1, 1, 1, 2};
  }
  const Report all = reduce(detail::make_report(std::move(data)), MPI_COMM_WORLD);
  BOOST_TEST(found(all, {"parent"}, "uncounted_threads").max_at == size_of() - 1);
  BOOST_TEST(says(table_of(all), "partial: 2 threads inside could not count"));
}

BOOST_AUTO_TEST_CASE(a_derived_metric_is_not_added_up) {
  const Report mine = derive(Report{}, {.name = "one", .compute = [](auto) { return 1; }});
  const auto error = thrown_by<CollectiveError>([&] { return reduce(mine, MPI_COMM_WORLD); });
  BOOST_TEST(says(error, "derive afterwards"));
}

BOOST_AUTO_TEST_CASE(a_ranks_memory_grows_only_by_the_bounded_times_of_ranks) {
  const Profiler profiler;
  for (int i = 0; i < 500; ++i) visit(profiler, "region " + std::to_string(i));
  const Report mine = profiler.report();
  const long long alone = peak_bytes_of([&] { return reduce(mine, MPI_COMM_SELF); });
  const long long together = peak_bytes_of([&] { return reduce(mine, MPI_COMM_WORLD); });
  BOOST_TEST(alone > 50'000);
  const long long times =
      500LL * std::min(size_of(), 256) * static_cast<long long>(sizeof(Series::Bucket));
  BOOST_TEST(together < 3 * (alone + times));
}

BOOST_AUTO_TEST_CASE(a_slow_thread_on_each_rank_stays_in_sight) {
  ReportContents data;
  data.participants = 4;
  data.regions = {{"work", 0, false, {{{4, 1, 1, 0, 4}}, {{13, 1, 10, 2, 4}}}}};
  const Report all = reduce(Report::from(std::move(data)), MPI_COMM_WORLD);
  BOOST_TEST(found(all, {"work"}, "time").imbalance() == 1);
  BOOST_TEST(found(all, {"work"}, "thread_imbalance").max == 10 / 3.25);
  BOOST_TEST(found(all, {"work"}, "thread_time").sum == 13 * all.participants());
  BOOST_TEST(says(details_of(all), "13.0 s  3.08"));
}

BOOST_AUTO_TEST_SUITE_END()
