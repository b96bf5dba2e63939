#include "papiary/profile/merge.hpp"

#include <functional>

#include "reports/helpers.hpp"
#include "support/heap.hpp"

BOOST_AUTO_TEST_SUITE(merging)

using namespace papiary;
using namespace papiary::test;

namespace {

ReportContents rank_data(int rank, int size) {
  ReportContents data =
      made_up_data({"A"}, {{"step", 0, {600, 10.0 * rank}}, {"solve", 1, {1.0 + rank, 1}}});
  data.run_time = detail::single(600, 0);
  data.peak_memory = detail::single(1e6 * (rank + 1), 0);
  data.facts = {
      {"rank", std::to_string(rank)}, {"job_size", std::to_string(size)}, {"run_id", "7"}};
  return data;
}

Report of_rank(int rank, int size) { return Report::from(rank_data(rank, size)); }

Report killed_in(const std::string& path, int rank, int size) {
  ReportContents data = rank_data(rank, size);
  data.facts.insert({{"partial", "saved on SIGTERM"},
                     {"position", path},
                     {"position_ms", std::to_string(590'000 + 100 * rank)}});
  return Report::from(std::move(data));
}

}  // namespace

BOOST_AUTO_TEST_CASE(ranks_are_those_of_the_files_in_any_order) {
  const Report all = merge({of_rank(2, 3), of_rank(0, 3), of_rank(1, 3)});
  BOOST_TEST((all.find({"step", "solve"}, "time") == Statistic{6, 1, 3, 2, 3}));
  BOOST_TEST((all.peak_memory() == Statistic{6e6, 1e6, 3e6, 2, 3}));
  BOOST_TEST(all.facts().empty());
  BOOST_TEST(shown(all).find("2.00 MB for a rank, at most 3.00 MB on rank 2") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(the_table_starts_with_where_the_ranks_were) {
  std::vector<Report> ranks;
  ranks.reserve(64);
  for (int rank = 0; rank < 64; ++rank)
    ranks.push_back(killed_in(rank < 63 ? "step/MPI_Allreduce" : "step/read_mesh", rank, 64));
  const std::string table = shown(merge(ranks));
  BOOST_TEST(table.starts_with("Partial report: saved on SIGTERM\nranks 0-62 in step/MPI_Allreduce "
                               "for 590 s; rank 63 in step/read_mesh for 596 s\n"),
             table);
  BOOST_TEST(shown(ranks[63]).starts_with(
      "Partial report: saved on SIGTERM\nRank 63 was in step/read_mesh for 596 s\n"));
}

BOOST_AUTO_TEST_CASE(a_lone_rank_is_named_among_many_groups) {
  std::vector<Report> ranks;
  ranks.reserve(41);
  for (int rank = 0; rank < 41; ++rank)
    ranks.push_back(killed_in("<r" + std::to_string(rank / 2), rank, 41));
  const Report all = merge(ranks);
  BOOST_TEST(
      all.facts().at("positions").ends_with("; rank 40 in <r20 for 594 s; 26 more elsewhere"));
  BOOST_TEST(page_of(all).find("rank 40 in &lt;r20") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(missing_ranks_are_named) {
  const Report all = merge({of_rank(1, 8), of_rank(2, 8), of_rank(6, 8)});
  BOOST_TEST(all.facts().at("partial") == "ranks 0, 3-5, 7 are missing");
  BOOST_TEST(all.participants() == 8);
  BOOST_TEST(all.find("step", "time").value().contributors == 3);
}

BOOST_AUTO_TEST_CASE(an_event_of_the_node_counts_once_for_each_host) {
  const auto on_host = [](int rank) {
    ReportContents data = rank_data(rank, 4);
    data.metrics.back().scope = EventScope::node;
    data.facts["host"] = rank % 2 == 0 ? "even" : "odd";
    return Report::from(std::move(data));
  };
  const Report all = merge({on_host(0), on_host(1), on_host(2), on_host(3)});
  BOOST_TEST((all.find("step", "A") == Statistic{50, 20, 30, 3, 2}));
}

BOOST_AUTO_TEST_CASE(reports_that_do_not_belong_together_are_refused) {
  ReportContents stale = rank_data(1, 2);
  stale.facts["run_id"] = "6";
  const auto refuses = [](const std::vector<Report>& reports, const char* words) {
    return refusal([&] { static_cast<void>(merge(reports)); }).find(words) != std::string::npos;
  };
  BOOST_TEST(refuses({}, "no report"));
  BOOST_TEST(refuses({of_rank(0, 2), of_rank(0, 2)}, "rank 0 comes twice"));
  BOOST_TEST(refuses({of_rank(0, 2), Report::from(stale)}, "rank 1 is of another run"));
  BOOST_TEST(refuses({merge({of_rank(0, 1)})}, "over ranks already"));
}

BOOST_AUTO_TEST_CASE(the_heading_names_each_program_once_and_stays_short) {
  const auto job = [](int ranks, int programs) {
    std::vector<Report> all;
    for (int rank = 0; rank < ranks; ++rank) {
      ReportContents data = made_up_data({}, {{"step", 0, {1}}});
      data.facts["program"] = "app" + std::to_string(rank % programs);
      all.push_back(Report::from(std::move(data)));
    }
    return merge(all);
  };
  BOOST_TEST(says(shown(job(4, 2)), "Profile of 4 ranks\napp0 + app1\n"));
  BOOST_TEST(job(4, 1).facts().at("program") == "app0");
  const std::string many = job(500, 500).facts().at("program");
  BOOST_TEST((many.ends_with(" + others") && many.size() < 250U), many);
}

BOOST_AUTO_TEST_CASE(a_problem_past_the_hundredth_keeps_its_kind) {
  ReportContents data = rank_data(0, 1);
  for (int i = 0; i < 100; ++i) data.problems.push_back({std::to_string(i), 0, 1});
  data.problems.push_back({"no calls were seen", 0, 1, ProblemKind::mpi_time});
  BOOST_TEST(merge({Report::from(data)}).problems().back().kind == ProblemKind::mpi_time);
}

BOOST_AUTO_TEST_CASE(a_gate_refuses_a_partial_report) {
  const Report whole = of_rank(0, 1);
  const Report partial = killed_in("step", 0, 1);
  BOOST_TEST(refusal([&] {
               static_cast<void>(compare(whole, partial).regressions("time", 0.05));
             }).find("the later report is partial (saved on SIGTERM)") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(many_ranks_take_linear_work_and_the_memory_of_a_few) {
  ReportContents data = rank_data(0, 1);
  for (int i = 0; i < 50; ++i) {
    data.regions.push_back(data.regions.back());
    data.regions.back().name = std::to_string(i);
  }
  data.facts = {{"partial", "saved on SIGTERM"}, {"position", "step"}};
  struct Cost {
    long long allocations;
    long long bytes;
  };
  const auto cost_of = [one = Report::from(data)](std::size_t ranks) {
    const std::vector<std::reference_wrapper<const Report>> all(ranks, one);
    const long long before = heap.allocations;
    const long long bytes = peak_bytes_of([&] { return merge(all); });
    return Cost{heap.allocations - before, bytes};
  };
  const Cost few = cost_of(256);  // From here on, the result has all its groups of ranks.
  const Cost many = cost_of(4096);
  BOOST_TEST(many.allocations <= few.allocations * 4096 / 256);
  BOOST_TEST(many.bytes < 2 * few.bytes);
}

BOOST_AUTO_TEST_SUITE_END()
