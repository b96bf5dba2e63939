// What a thread leaves behind in PAPI.

#include <malloc.h>

#include <future>

#include "papi/helpers.hpp"
#include "papiary/papi/detail/runtime/thread_registration.hpp"

using namespace papiary;
using namespace papiary::test;

// A process in which the next thread that ends is the first to unregister.
struct AfterManyThreads {
  AfterManyThreads() {
    static_cast<void>(VirtualClock::now());
    for (int i = 0; i < detail::threads_left_registered; ++i) on_another_thread(use_papi);
  }

  static void use_papi() { static_cast<void>(VirtualClock::now()); }
  static void use_a_set() { BOOST_TEST(about(EventSet{faults}.measure(touching(100))[0], 100)); }

  static int threads_in_papi() {
    int count = 0;
    PAPI_list_threads(nullptr, &count);
    return count;
  }
};

BOOST_FIXTURE_TEST_SUITE(thread_end, AfterManyThreads, *needs_perf_event())

BOOST_AUTO_TEST_CASE(threads_that_have_used_a_set_leave_no_memory) {
  // The bytes that the heap gains for each thread. A sanitizer's heap does not show here.
  const auto growth_with = [](auto work) {
    constexpr int threads = 100;
    for (int i = 0; i < 10; ++i) on_another_thread(work);
    const int listed = threads_in_papi();
    const auto before = static_cast<double>(mallinfo2().uordblks);
    for (int i = 0; i < threads; ++i) on_another_thread(work);
    BOOST_TEST(threads_in_papi() == listed);
    return (static_cast<double>(mallinfo2().uordblks) - before) / threads;
  };
  EventSet handed_on{faults};
  BOOST_TEST(growth_with([] { EventSet{faults}.measure([] {}); }) < 32);
  BOOST_TEST(growth_with([&] { handed_on.measure([] {}); }) < 32);
  BOOST_TEST(growth_with(use_papi) < 32);
  BOOST_TEST(about(handed_on.measure(touching(500))[0], 500));
}

BOOST_AUTO_TEST_CASE(a_set_that_the_host_made_on_the_thread_outlives_it) {
  int theirs = PAPI_NULL;
  on_another_thread([&] {
    use_a_set();
    PAPI_create_eventset(&theirs);
  });
  BOOST_TEST(PAPI_destroy_eventset(&theirs) == PAPI_OK);

  // Such a host might also shut PAPI down while a thread ends.
  const int before = threads_in_papi();
  on_another_thread(use_a_set);
  BOOST_TEST(threads_in_papi() == before + 1);
}

BOOST_AUTO_TEST_CASE(a_pointer_that_the_host_stored_for_the_thread_stays) {
  const int before = threads_in_papi();
  on_another_thread([] {
    static int data = 0;
    use_a_set();
    PAPI_set_thr_specific(PAPI_USR1_TLS, &data);
  });
  BOOST_TEST(threads_in_papi() == before + 1);
}

BOOST_AUTO_TEST_CASE(a_set_keeps_its_native_handle_past_the_thread_that_made_it, *needs_papi()) {
  const int before = threads_in_papi();
  EventSet asked;
  EventSet not_asked;
  int handle = PAPI_NULL;
  on_another_thread([&] {
    asked.add(faults);
    handle = asked.native_handle();
  });
  on_another_thread([&] { not_asked.add(faults); });
  BOOST_TEST(threads_in_papi() == before + 1);
  BOOST_TEST(PAPI_num_events(handle) == 1);
  BOOST_TEST(PAPI_num_events(not_asked.native_handle()) == 1);
}

BOOST_AUTO_TEST_CASE(a_set_that_is_attached_to_the_thread_reads_its_last_count) {
  std::promise<pid_t> id;
  std::promise<void> go;
  std::thread watched{[&] {
    use_a_set();
    id.set_value(gettid());
    go.get_future().wait();
    touch_pages(2000);
  }};
  EventSet set{faults};
  set.set(opt::attach, id.get_future().get());
  const Counts counts = set.measure([&] {
    go.set_value();
    watched.join();
  });
  BOOST_TEST(within(counts[0], 2000, 2900));
}

BOOST_AUTO_TEST_SUITE_END()
