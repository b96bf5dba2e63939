// The time in MPI, and what is read around MPI's calls, on 2 ranks.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>

#include "cluster/helpers.hpp"

namespace mpi_time {

using namespace papiary;
using namespace papiary::test;

Profiler with_events_of_papiarys_choice() {
  unsetenv("PAPI_EVENTS");
  return Profiler::from_environment();
}

void compute_microseconds(long long count) {
  const long long end = detail::nanoseconds_of(CLOCK_MONOTONIC) + count * 1000;
  while (detail::nanoseconds_of(CLOCK_MONOTONIC) < end) run_instructions(100);
}

// Only differences mean anything.
long long nanoseconds_off_cpu() {
  return detail::nanoseconds_of(CLOCK_MONOTONIC) - detail::nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
}

struct LateRank {
  // Rank 0's share in MPI during `waiting`, while rank 1 calls `late` after 0.2 s: the median of
  // three runs.
  template <class Waiting, class Late>
  double share(Waiting waiting, Late late) {
    std::array<double, 3> shares{};
    for (double& one : shares) {
      int tries_left = 4;
      while (!run_undisturbed(waiting, late) && polling != Polling::no && --tries_left > 0) {
      }
      one = tries_left > 0 ? last.mpi_share().value_or(Statistic{}).max : share_of_cpu_time();
      MPI_Bcast(&one, 1, MPI_DOUBLE, 0, world);
    }
    std::ranges::sort(shares);
    return shares[1];
  }

  // Each part of the run is at least its CPU time, wherever the rank has waited for a CPU.
  [[nodiscard]] double share_of_cpu_time() const {
    const detail::ReportData& data = detail::data_of(last);
    const double run = detail::max_of(data.run_time);
    const double in_mpi = run * detail::max_of(data.mpi_share);
    const double running = detail::max_of(data.running_time);
    return polling == Polling::tightly ? in_mpi / running : 1 - (run - in_mpi) / running;
  }

  // Returns whether rank 0 was on a CPU for nearly all of the run.
  template <class Waiting, class Late>
  bool run_undisturbed(Waiting waiting, Late late) {
    MPI_Barrier(world);
    profiler.reset();
    const long long off_before = nanoseconds_off_cpu();
    if (rank_in() == 0) {
      waiting();
    } else {
      usleep(200'000);
      late();
    }
    int undisturbed = nanoseconds_off_cpu() - off_before < 4'000'000 ? 1 : 0;
    last = profiler.report();
    MPI_Bcast(&undisturbed, 1, MPI_INT, 0, world);
    return undisturbed != 0;
  }

  template <class Call>
  double share_in(Call call) {
    return share(call, call);
  }

  // `poll(request)` gives whether the message has come.
  template <class Poll>
  double share_of_polling(Poll poll) {
    const auto wait = [&] {
      MPI_Request request = MPI_REQUEST_NULL;
      MPI_Irecv(nullptr, 0, MPI_INT, 1, 0, world, &request);
      while (!poll(request)) {
      }
    };  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): the polls complete the request.
    return share(wait, [&] { send(); });
  }

  void send() const { MPI_Send(nullptr, 0, MPI_INT, 0, 0, world); }
  void receive() const { MPI_Recv(nullptr, 0, MPI_INT, 1, 0, world, MPI_STATUS_IGNORE); }

  static bool is_done(MPI_Request& request) {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  }

  Profiler profiler = with_events_of_papiarys_choice();
  AnnotationGuard collecting = profiler.collect_annotations();
  MPI_Comm world = MPI_COMM_WORLD;
  Report last;
  // On a busy machine a polling rank is put off the CPU, in a poll or between two, which moves its
  // share either way. Such a run is repeated, and the last try is held against its CPU time.
  enum class Polling { no, tightly, between_work } polling = Polling::no;
};

// An allreduce whose operation makes 500 page faults, and a poll, inside the region "step".
Report step_under(const Profiler& profiler) {
  const AnnotationGuard collecting = profiler.collect_annotations();
  MPI_Op faulting = MPI_OP_NULL;
  MPI_Op_create([](void*, void*, int*, MPI_Datatype*) { touch_pages(500); }, 1, &faulting);
  {
    const Region step = region("step");
    int value = 0;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, faulting, MPI_COMM_WORLD);
    MPI_Iprobe(0, 9, MPI_COMM_WORLD, &value, MPI_STATUS_IGNORE);
  }
  MPI_Op_free(&faulting);
  return reduce(profiler.report(), MPI_COMM_WORLD);
}

}  // namespace mpi_time

using namespace mpi_time;

BOOST_FIXTURE_TEST_SUITE(mpi_polling, LateRank)

BOOST_AUTO_TEST_CASE(a_tight_loop_of_polls_is_one_wait) {
  polling = Polling::tightly;
  BOOST_TEST(share_of_polling(is_done) >= 0.85);
  BOOST_TEST(share_of_polling([](MPI_Request& request) {
               int index = 0;
               int done = 0;
               MPI_Testany(1, &request, &index, &done, MPI_STATUS_IGNORE);
               return done != 0;
             }) >= 0.85);
  const auto probe = [&] {
    for (int there = 0; there == 0;) MPI_Iprobe(1, 0, world, &there, MPI_STATUS_IGNORE);
    receive();
  };
  BOOST_TEST(share(probe, [&] { send(); }) >= 0.85);
  BOOST_TEST(table_of(last).find("measuring took") == std::string::npos);
}

BOOST_AUTO_TEST_CASE(a_loop_that_also_tests_finished_requests_is_one_wait) {
  polling = Polling::tightly;
  const auto test_all = [](MPI_Request& request) {
    MPI_Request finished = MPI_REQUEST_NULL;
    for (int i = 0; i < 7; ++i) is_done(finished);
    return is_done(request);
  };
  BOOST_TEST(share_of_polling(test_all) >= 0.85);
}

BOOST_AUTO_TEST_CASE(work_between_polls_is_not_time_in_mpi) {
  polling = Polling::between_work;
  BOOST_TEST(share_of_polling([](MPI_Request& request) {
               compute_microseconds(100);
               return is_done(request);
             }) < 0.1);
}

BOOST_AUTO_TEST_CASE(a_gap_with_a_region_in_it_is_counted_once) {
  profiler = Profiler{};
  const AnnotationGuard quick = profiler.collect_annotations();
  const auto poll = [&] {
    int there = 0;
    MPI_Iprobe(1, 9, world, &there, MPI_STATUS_IGNORE);
  };
  for (int turn = 0; turn < 10'000; ++turn) {
    const Region around = region("around");
    poll();
  }
  Region loop = region("loop");
  for (int turn = 0; turn < 10'000; ++turn) {
    poll();
    region("between").end();
  }
  loop.end();
  const Report report = profiler.report();
  BOOST_TEST(report.self("around", "time").value_or(0) > 0);
  BOOST_TEST(report.self("loop", "time").value_or(0) > 0);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(mpi_waits, LateRank)

BOOST_AUTO_TEST_CASE(a_fence_a_new_communicator_and_a_file_wait_like_any_call) {
  MPI_Win window = MPI_WIN_NULL;
  void* memory = nullptr;
  MPI_Win_allocate(8, 1, MPI_INFO_NULL, world, static_cast<void*>(&memory), &window);
  MPI_Win_fence(0, window);
  BOOST_TEST(share_in([&] { MPI_Win_fence(0, window); }) >= 0.95);
  MPI_Win_free(&window);

  BOOST_TEST(share_in([&] {
               MPI_Comm copy = MPI_COMM_NULL;
               MPI_Comm_dup(world, &copy);
               MPI_Comm_free(&copy);
             }) >= 0.95);

  std::array files{scratch_file(), scratch_file(), scratch_file()};
  std::size_t next = 0;
  const auto write_and_close = [&] {
    MPI_File& file = files.at(next++);
    MPI_File_write_all(file, "text", 4, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
  };
  BOOST_TEST(share_in(write_and_close) >= 0.95);
}

BOOST_AUTO_TEST_CASE(papiarys_own_waits_have_one_row_each) {
  BOOST_TEST(share_in([&] { collectively(world, [] {}); }) >= 0.95);
  BOOST_TEST(last.regions().size() == 1U);
  BOOST_TEST(found(last, {"papiary::collectively"}, "calls").sum == 1);
  DeferredFailure failure;
  BOOST_TEST(share_in([&] { failure.check(world); }) >= 0.95);
  BOOST_TEST(found(last, {"papiary::DeferredFailure::check"}, "calls").sum == 1);

  profiler.reset();
  failure_of([&] {
    MPI_Barrier(world);
    throw std::runtime_error{"failed"};
  });
  static_cast<void>(reduce({}, world));
  const Report report = profiler.report();
  BOOST_TEST(report.regions().size() == 2U);
  BOOST_TEST(found(report, {"MPI_Barrier"}, "calls").sum == 1);
  BOOST_TEST(found(report, {"papiary::collectively"}, "calls").sum == 1);
}

BOOST_AUTO_TEST_CASE(the_wait_on_entry_to_a_first_collectively_is_time_in_mpi_and_no_second_call) {
  std::array<MPI_Comm, 3> fresh{};
  for (MPI_Comm& comm : fresh) MPI_Comm_dup(world, &comm);
  std::size_t next = 0;
  BOOST_TEST(share_in([&] { collectively(fresh.at(next++), [] {}); }) >= 0.95);
  BOOST_TEST(last.regions().size() == 2U);
  BOOST_TEST(found(last, {"papiary::collectively"}, "calls").sum == 1);
  BOOST_TEST(found(last, {"papiary::collectively set-up"}, "calls").sum == 1);
  for (MPI_Comm& comm : fresh) MPI_Comm_free(&comm);
}

BOOST_AUTO_TEST_CASE(a_region_with_a_calls_name_is_work_and_stays_apart_from_the_call) {
  profiler.reset();
  MPI_Barrier(world);
  for (const char* const name : {"MPI_layout", "MPI_Barrier"}) {
    const Region own = region(name);
    compute_microseconds(50'000);
  }
  const Report report = profiler.report();
  BOOST_TEST_REQUIRE(report.regions().size() == 3U);
  BOOST_TEST(report.regions()[0].kind == RegionKind::mpi_call);
  BOOST_TEST(report.regions()[1].kind == RegionKind::work);
  BOOST_TEST(found(report, {"MPI_Barrier (work)"}, "time").max >= 0.05);
  BOOST_TEST(report.mpi_share().value().max * report.run_time().value().max ==
                 found(report, {"MPI_Barrier"}, "time").max,
             boost::test_tools::tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(another_threads_wait_has_its_row_and_is_not_the_ranks_time_in_mpi) {
  const auto compute = [&] {
    std::thread listener{[&] { receive(); }};
    compute_microseconds(200'000);
    listener.join();
  };
  BOOST_TEST(share(compute, [&] { send(); }) < 0.1);
  if (rank_in() == 0) BOOST_TEST(found(last, {"MPI_Recv"}, "time").max > 0.05);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(mpi_events, *needs_perf_event())

BOOST_AUTO_TEST_CASE(events_that_papiary_chose_stay_in_the_parents_self_value) {
  const Report report = step_under(with_events_of_papiarys_choice());
  BOOST_TEST_REQUIRE(report.metrics().size() > 2U);
  const std::string event = report.metrics().back().name;
  BOOST_TEST(found(report, {"step", "MPI_Allreduce"}, "calls").sum == 2);
  BOOST_TEST(!report.find({"step", "MPI_Allreduce"}, event));
  BOOST_TEST(found(report, {"step"}, event).sum >= 500);
  BOOST_TEST((report.self("step", event) == found(report, {"step"}, event).sum));
  BOOST_TEST(says(details_of(report), "were only timed"));
  BOOST_TEST(report.problems().empty());

  const Report counted = step_under(Profiler{event});
  BOOST_TEST(compare(counted, report).regressions(event, 1000, 0).empty());
}

BOOST_AUTO_TEST_CASE(a_warning_says_how_to_make_counted_calls_cheap) {
  const Profiler profiler{faults};
  const AnnotationGuard collecting = profiler.collect_annotations();
  for (int i = 0; i < 20'000; ++i) MPI_Send(nullptr, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
  const std::string warning = profiler.report().notes().back();
  BOOST_TEST(says(warning, "above all in \"MPI_Send\""));
  BOOST_TEST(says(warning, "Without PAPI_EVENTS"));
}

BOOST_AUTO_TEST_CASE(events_that_were_named_are_read_but_never_around_a_poll) {
  const Report report = step_under(Profiler{faults});
  const double inside = found(report, {"step", "MPI_Allreduce"}, faults).sum;
  BOOST_TEST(inside >= 500);
  BOOST_TEST(!report.find({"step", "MPI_Iprobe"}, faults));
  BOOST_TEST((report.self("step", faults) == found(report, {"step"}, faults).sum - inside));
  BOOST_TEST(found(report, {"step", "MPI_Allreduce"}, "bytes_sent").sum == 8);
}

BOOST_AUTO_TEST_SUITE_END()
