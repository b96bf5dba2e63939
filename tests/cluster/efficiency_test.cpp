// Real jobs of four ranks with known work. The work is sleeping, which needs no core of its own.

#include <sched.h>

#include <chrono>
#include <sstream>
#include <thread>

#include "cluster/helpers.hpp"
#include "papiary/profile/table.hpp"

BOOST_AUTO_TEST_SUITE(real_efficiency)

using namespace papiary;
using namespace papiary::test;

namespace {

// `is_slow(step)` tells whether this rank has five times the work.
template <class Slow>
Report four_steps(Slow is_slow) {
  const Profiler profiler;
  const AnnotationGuard collecting = profiler.collect_annotations();
  MPI_Barrier(MPI_COMM_WORLD);
  profiler.reset();
  for (int i = 0; i < 4; ++i) {
    const Region step = region("step");
    std::this_thread::sleep_for(std::chrono::milliseconds{is_slow(i) ? 250 : 50});
    MPI_Barrier(MPI_COMM_WORLD);
  }
  return reduce(profiler.report(), MPI_COMM_WORLD);
}

}  // namespace

BOOST_AUTO_TEST_CASE(work_of_1_1_1_5_has_a_load_balance_of_40_percent) {
  const Report job = four_steps([](int /*step*/) { return rank_in() == 3; });
  for (const Efficiency& found : {job.efficiency().value(), job.efficiency("step").value()}) {
    BOOST_TEST(std::abs(found.load_balance - 0.4) < 0.1);
    BOOST_TEST(found.busiest_rank == 3);
  }
  std::ostringstream table;
  table << job;
  BOOST_TEST(says(table.str(), "Rank 3 works for 1."));
  BOOST_TEST(says(table.str(), " step/MPI_Barrier"));
}

BOOST_AUTO_TEST_CASE(ranks_that_take_turns_are_balanced_and_communicate_badly) {
  const Efficiency found =
      four_steps([](int step) { return rank_in() == step; }).efficiency().value();
  BOOST_TEST(found.load_balance > 0.8);
  BOOST_TEST(found.communication < 0.55);
}

BOOST_AUTO_TEST_CASE(ranks_that_share_one_core_wait_for_it) {
  cpu_set_t usual;
  sched_getaffinity(0, sizeof usual, &usual);
  int cpu = sched_getcpu();
  MPI_Bcast(&cpu, 1, MPI_INT, 0, MPI_COMM_WORLD);
  cpu_set_t one{};
  CPU_SET(static_cast<unsigned>(cpu), &one);
  BOOST_TEST_REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
  const Profiler profiler;
  const AnnotationGuard collecting = profiler.collect_annotations();
  spin_milliseconds(150);
  MPI_Barrier(MPI_COMM_WORLD);
  const Report own = profiler.report();
  sched_setaffinity(0, sizeof usual, &usual);
  const Report job = reduce(own, MPI_COMM_WORLD);
  const detail::ReportData& data = detail::data_of(job);
  BOOST_TEST(data.cpu_wait_time.value().mean() > 0.6 * data.run_time.value().mean());
  BOOST_TEST(data.running_time.value().min >= 0.15);
  BOOST_TEST(says(table_of(job), "\n1. Waiting for a CPU costs "));
  BOOST_TEST(says(table_of(job), " Ranks 0-3 had 4 threads on "));
}

BOOST_AUTO_TEST_SUITE_END()
