// opt::all_threads. Each thread's first run takes some faults of its own, as for its stack.

#include <array>
#include <latch>

#include "papi/helpers.hpp"

using namespace papiary;
using namespace papiary::test;

EventSet of_every_thread(std::initializer_list<Name> events) {
  EventSet set{events};
  set.set(opt::all_threads, true);
  return set;
}

// TSan cannot see how an OpenMP run time orders its threads, so it leaves this suite out.
BOOST_AUTO_TEST_SUITE(all_threads_openmp, *needs_perf_event())

void touch_in_a_team() {
#pragma omp parallel for num_threads(4) schedule(static)
  for (int i = 0; i < 4; ++i) touch_pages(1000);
}

BOOST_AUTO_TEST_CASE(a_pool_that_exists_already_is_counted_each_time) {
  touch_in_a_team();
  EventSet set = of_every_thread({faults, minor_faults});
  BOOST_TEST(set.get(opt::all_threads));
  for (int run = 0; run < 3; ++run) {
    for (const long long count : set.measure(touch_in_a_team).raw()) BOOST_TEST(about(count, 4000));
  }
  set.set(opt::all_threads, false);
  BOOST_TEST(about(set.measure(touch_in_a_team)[0], 1000));
}

BOOST_AUTO_TEST_CASE(an_ordinary_user_counts_the_pool_too, *needs_restricted_users()) {
  become_ordinary_user();
  prctl(PR_SET_DUMPABLE, 1);  // A process that has changed its user may not look at itself.
  touch_in_a_team();
  BOOST_TEST(about(of_every_thread({faults}).measure(touch_in_a_team)[0], 4000));
}

BOOST_AUTO_TEST_CASE(a_reset_and_other_sets_leave_it_right) {
  touch_in_a_team();
  EventSet set = of_every_thread({faults});
  EventSet own{faults};
  set.start();
  BOOST_TEST(about(own.measure(touch_in_a_team)[0], 1000));
  BOOST_TEST(within(set.read()[0], 4000, 4900));
  set.reset();
  touch_in_a_team();
  BOOST_TEST(about(set.stop()[0], 4000));
}

BOOST_AUTO_TEST_CASE(too_few_descriptors_for_the_pool_are_named) {
  touch_in_a_team();
  EventSet set = of_every_thread({faults, minor_faults});
  {
    const DescriptorLimit limit{4};
    BOOST_TEST(refuses(PapiErrc::no_descriptors, "ulimit -n", [&] { set.start(); }));
  }
  BOOST_TEST(counter_descriptors().empty());
  BOOST_TEST(about(set.measure(touch_in_a_team)[0], 4000));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(all_threads, *needs_perf_event())

BOOST_AUTO_TEST_CASE(threads_that_start_or_end_in_the_run_count_once) {
  std::latch go{1};
  std::thread old{[&] {
    go.wait();
    touch_pages(4000);
    on_another_thread(touching(8000));
  }};
  const Counts counts = of_every_thread({faults}).measure([&] {
    go.count_down();
    old.join();
    on_another_thread(touching(16'000));
  });
  BOOST_TEST(within(counts[0], 28'000, 29'900));
}

// Every thread that is born during the start is a candidate for being missed, or counted twice. One
// whose creation spans the whole start is missed, but that is rare.
BOOST_AUTO_TEST_CASE(threads_that_are_born_during_the_start_count_once) {
  constexpr int threads = 12;
  EventSet set = of_every_thread({faults});
  int whole = 0;
  for (int round = 0; round < 5; ++round) {
    std::latch go{1};
    std::thread parent{[&] {
      on_threads(threads, [&](std::size_t) {
        go.wait();
        touch_pages(4000);
      });
    }};
    std::this_thread::yield();
    set.start();
    go.count_down();
    parent.join();
    const long long counted_threads = set.stop()[0] / 4000;
    BOOST_TEST(within(counted_threads, threads - 1, threads));
    whole += counted_threads == threads ? 1 : 0;
  }
  BOOST_TEST(whole >= 4);
}

BOOST_AUTO_TEST_CASE(with_attach_it_counts_the_threads_of_that_process) {
  std::array<int, 2> orders{};
  std::array<int, 2> answers{};
  BOOST_REQUIRE((pipe(orders.data()) == 0 && pipe(answers.data()) == 0));
  char byte = 0;
  const pid_t child = fork_to([&] {
    on_another_thread([&] {
      if (write(answers[1], &byte, 1) == 1 && read(orders[0], &byte, 1) == 1) touch_pages(4000);
    });
  });
  BOOST_REQUIRE(read(answers[0], &byte, 1) == 1);
  EventSet set = of_every_thread({faults});
  set.set(opt::attach, child);
  const Counts counts = set.measure([&] {
    touch_pages(1000);
    BOOST_TEST((write(orders[1], &byte, 1) == 1 && succeeded(child)));
  });
  BOOST_TEST(within(counts[0], 4000, 4900));
}

BOOST_AUTO_TEST_CASE(a_pool_counts_hardware_events, *needs_pmu()) {
  const auto work = [] { on_threads(3, [](std::size_t) { run_instructions(10'000'000); }); };
  std::latch go{1};
  std::thread old{[&] {
    go.wait();
    work();
  }};
  const Counts counts = of_every_thread({"PAPI_TOT_INS", faults}).measure([&] {
    go.count_down();
    old.join();
  });
  BOOST_TEST(within(counts[0], 3e7, 3.05e7));
}

BOOST_AUTO_TEST_CASE(options_for_one_thread_or_cpu_are_refused) {
  EventSet set = of_every_thread({faults});
  const auto refused = [](auto use) {
    return refuses(PapiErrc::bad_combination, "opt::all_threads", use);
  };
  BOOST_TEST(refused([&] { set.set(opt::cpu, 0U); }));
  BOOST_TEST(refused([&] { set.set(opt::multiplex, Multiplex::software); }));
}

BOOST_AUTO_TEST_CASE(several_events_start_while_other_threads_start_threads) {
  EventSet set = of_every_thread({faults, task_clock, minor_faults});
  const auto spawn = [](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      on_another_thread([] { usleep(200); });
      usleep(200);
    }
  };
  const std::array spawners{std::jthread{spawn}, std::jthread{spawn}};
  for (int run = 0; run < 100; ++run) BOOST_TEST(set.measure(touching(100))[minor_faults] >= 100);
}

BOOST_AUTO_TEST_CASE(the_proc_of_another_namespace_is_an_error_and_no_zero,
                     *needs([] { return succeeded(fork_to([] { _exit(unshare(CLONE_NEWPID)); })); },
                            "a PID namespace is not allowed")) {
  in_child([] {
    BOOST_REQUIRE(unshare(CLONE_NEWPID) == 0);
    in_child([] {
      BOOST_TEST(refuses(PapiErrc::not_supported, "PID namespace",
                         [] { return of_every_thread({faults}).measure([] {}); }));
    });
  });
}

BOOST_AUTO_TEST_SUITE_END()
