// reduce as a program meets it, on three ranks.

#include "cluster/helpers.hpp"
#include "support/heap.hpp"

BOOST_AUTO_TEST_SUITE(
    reduce_counted,
    *papiary::test::needs([] { return bool(papiary::probe(papiary::test::faults)); },
                          "PAPI has disabled perf_event"))

using namespace papiary;
using namespace papiary::test;

BOOST_AUTO_TEST_CASE(a_planted_imbalance_is_found_in_the_sum_over_threads) {
  const Profiler profiler{faults};
  {
    const Region solve = profiler.region("solve");
    on_threads(
        2, [&, rank = rank_in()](std::size_t) { visit(solve, "sweep", rank == 1 ? 4000 : 1000); });
  }
  const Statistic sweep =
      found(reduce(profiler.report(), MPI_COMM_WORLD), {"solve", "sweep"}, faults);
  BOOST_TEST(about(sweep.sum, 12'000));
  BOOST_TEST(about(sweep.min, 2000));
  BOOST_TEST(sweep.max_at == 1);
  BOOST_TEST(within(sweep.imbalance(), 1.95, 2.05));
}

BOOST_AUTO_TEST_CASE(a_rank_that_cannot_count_is_named_and_lowers_no_mean) {
  const Profiler profiler{{rank_in() == 2 ? "perf::PAGE-FOLTS" : faults},
                          {.skip_unavailable = true}};
  visit(profiler, "work", 1000);
  const Report all = reduce(profiler.report(), MPI_COMM_WORLD);
  BOOST_TEST(about(found(all, {"work"}, faults).mean(), 1000));
  BOOST_TEST(says(table_of(all), "PAGE-FAULTS: 2 of 3 ranks"));
  BOOST_TEST(says(table_of(all), "Problem on rank 2: could not count perf::PAGE-FOLTS"));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(reduce_job)

using namespace papiary;
using namespace papiary::test;

const Metric event{.name = "event"};

BOOST_AUTO_TEST_CASE(ranks_with_nothing_to_report_take_part) {
  BOOST_TEST(reduce(Profiler::disabled().report(), MPI_COMM_WORLD).participants() == 3);
  const Report all = reduce(rank_in() == 1 ? report_of("io", event, 5) : Report{}, MPI_COMM_WORLD);
  BOOST_TEST((found(all, {"io"}, "event") == Statistic{5, 5, 5, 1, 1}));
  BOOST_TEST(says(table_of(all), "1 of 3 ranks"));
}

BOOST_AUTO_TEST_CASE(the_ranks_of_this_machine_are_one_node) {
  const Report mine = report_of("solve", {.name = "energy", .scope = EventScope::node}, 100);
  BOOST_TEST(found(reduce(mine, MPI_COMM_WORLD), {"solve"}, "energy").sum == 100);
}

BOOST_AUTO_TEST_CASE(values_from_different_domains_are_not_added) {
  const Domain domain = rank_in() == 0 ? Domain::kernel : Domain::user;
  const Report all =
      reduce(report_of("solve", {.name = "event", .domain = domain}, 5), MPI_COMM_WORLD);
  BOOST_TEST(all.metrics().size() == 4U);
  BOOST_TEST(all.regions().at(0).statistics.at(3).value_or(Statistic{}).sum == 10);
  BOOST_TEST(says(problems_of(all), "different options"));
}

BOOST_AUTO_TEST_CASE(the_applications_messages_and_handler_are_left_alone) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank_in() / 2, 0, &half);
  int received = -1;
  MPI_Request pending = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &pending);
  const Report all = reduce(report_of("solve", event, 5), half);
  const int sent = 42;
  MPI_Send(&sent, 1, MPI_INT, rank_in(half), 7, half);
  MPI_Wait(&pending, MPI_STATUS_IGNORE);
  BOOST_TEST(received == 42);
  BOOST_TEST(found(all, {"solve"}, "event").sum == 5 * size_of(half));
  BOOST_TEST(has_handler(half, MPI_ERRORS_ARE_FATAL));
  MPI_Comm_free(&half);
}

BOOST_AUTO_TEST_CASE(misuse_on_one_rank_throws_on_all) {
  const Report mine = report_of("solve", event, 5);
  const Report all = reduce(mine, MPI_COMM_WORLD);
  const auto error = thrown_by<CollectiveError>(
      [&] { return reduce(rank_in() == 2 ? all : mine, MPI_COMM_WORLD); });
  BOOST_TEST(error.origin_rank() == 2);
  BOOST_TEST(says(error, "reduced already"));
  BOOST_TEST(refuses(MPI_ERR_COMM, "MPI_COMM_NULL", [&] { return reduce(mine, MPI_COMM_NULL); }));
}

BOOST_AUTO_TEST_CASE(a_rank_without_memory_hangs_nobody) {
  const Report mine = report_of("solve", event, 5);
  bool thrown = false;
  heap.exhausted = rank_in() == 1;
  try {
    static_cast<void>(reduce(mine, MPI_COMM_WORLD));
  } catch (const std::exception&) {
    thrown = true;
  }
  heap.exhausted = false;
  BOOST_TEST(thrown);
}

BOOST_AUTO_TEST_CASE(the_list_of_problems_is_bounded) {
  ReportContents data;
  for (int i = 0; i < 60; ++i) data.problems.push_back({std::to_string(rank_in() * 100 + i), 0, 1});
  const Report all = reduce(Report::from(std::move(data)), MPI_COMM_WORLD);
  BOOST_TEST(all.problems().size() == 101U);
  BOOST_TEST(says(all.problems().back().message, "further problems"));
}

BOOST_AUTO_TEST_CASE(time_keeps_its_column_when_the_overhead_is_subtracted) {
  const auto reduced = [](bool subtract) {
    const Profiler profiler{ProfilerOptions{.subtract_overhead = subtract}};
    visit(profiler, "work", 100);
    return reduce(rank_in() == 0 ? Report{} : profiler.report(), MPI_COMM_WORLD);
  };
  const Report all = reduced(true);
  BOOST_TEST(found(all, {"work"}, "time").contributors == 2);
  BOOST_TEST(all.metrics().at(1).overhead_subtracted);
  BOOST_TEST(problems_of(all) == "");
  BOOST_TEST(says(problems_of(reduced(rank_in() == 1)), "some ranks only"));
}

BOOST_AUTO_TEST_SUITE_END()

// Four ranks, which MPICH and its kin are told to take for two nodes.
BOOST_AUTO_TEST_SUITE(reduce_two_nodes)

using namespace papiary;
using namespace papiary::test;

bool ranks_are_in_pairs() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  const int size = size_of(node);
  MPI_Comm_free(&node);
  return size == 2;
}

BOOST_AUTO_TEST_CASE(an_event_of_the_node_is_the_sum_of_each_nodes_largest,
                     *needs(ranks_are_in_pairs, "this MPI cannot simulate nodes")) {
  // The ranks are dealt out in turn, so the nodes have 100 and 300, and 200 and 400.
  const Metric energy{.name = "energy", .scope = EventScope::node};
  const Report all = reduce(report_of("solve", energy, 100 * (rank_in() + 1)), MPI_COMM_WORLD);
  BOOST_TEST((found(all, {"solve"}, "energy") == Statistic{700, 300, 400, 3, 2}));
  BOOST_TEST(found(all, {"solve"}, "calls").sum == 4);
}

BOOST_AUTO_TEST_SUITE_END()
