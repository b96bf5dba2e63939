#include <array>
#include <list>
#include <sstream>

#include "papi/helpers.hpp"
#include "support/heap.hpp"

BOOST_AUTO_TEST_SUITE(event_set, *papiary::test::needs_perf_event())

using namespace papiary;
using namespace papiary::test;

BOOST_AUTO_TEST_CASE(touching_1000_pages_counts_1000_faults_each_time) {
  EventSet set{task_clock, faults};
  for (int run = 0; run < 3; ++run) {
    const Counts counts = set.measure(touching(1000));
    BOOST_TEST(about(counts[faults], 1000));
    BOOST_TEST(counts[0] > 10'000);
    BOOST_TEST(!set.running());
  }
}

BOOST_AUTO_TEST_CASE(a_loop_of_known_length_gives_its_instructions, *needs_pmu()) {
  EventSet set{"PAPI_TOT_INS", "PAPI_TOT_CYC"};
  const Counts counts = set.measure([] { run_instructions(20'000'000); });
  BOOST_TEST(within(counts["PAPI_TOT_INS"], 20'000'000, 20'005'000));
  BOOST_TEST(counts["PAPI_TOT_CYC"] > 2'000'000);
}

BOOST_AUTO_TEST_CASE(measure_stops_the_set_when_the_work_throws) {
  EventSet set{faults};
  BOOST_CHECK_THROW(set.measure([] { throw std::range_error{"work"}; }), std::range_error);
  BOOST_TEST(!set.running());
  BOOST_TEST(about(set.measure(touching(500))[0], 500));
}

BOOST_AUTO_TEST_CASE(read_counts_on_and_reset_starts_from_zero) {
  EventSet set{faults};
  set.start();
  touch_pages(300);
  BOOST_TEST(about(set.read()[0], 300));
  touch_pages(200);
  std::array<long long, 2> buffer{-1, -1};
  set.read(buffer);
  BOOST_TEST(about(buffer[0], 500));
  BOOST_TEST(buffer[1] == -1);
  set.reset();
  touch_pages(100);
  BOOST_TEST(about(set.stop()[0], 100));
}

BOOST_AUTO_TEST_CASE(accumulate_adds_and_resets) {
  EventSet set{faults};
  Counts totals;
  set.start();
  for (const int pages : {300, 400}) {
    touch_pages(pages);
    set.accumulate(totals);
  }
  BOOST_TEST(about(set.stop()[0], 0));
  BOOST_TEST(about(totals[faults], 700));

  EventSet other{minor_faults};
  other.start();
  BOOST_TEST(
      refuses(PapiErrc::invalid_argument, "other events", [&] { other.accumulate(totals); }));
}

BOOST_AUTO_TEST_CASE(removing_any_event_leaves_the_others_counting_in_order) {
  EventSet set{task_clock, major_faults, faults};
  set.remove("task-clock");
  Counts counts = set.measure(touching(1000));
  BOOST_TEST(counts[0] < 10);
  BOOST_TEST(about(counts[1], 1000));

  set.remove(major_faults);
  set.add(major_faults);
  counts = set.measure(touching(1000));
  BOOST_TEST(names_of(counts.events()) == "perf::PAGE-FAULTS perf::MAJOR-FAULTS");
  BOOST_TEST(about(counts[0], 1000));
  BOOST_TEST(counts[1] < 10);
}

BOOST_AUTO_TEST_CASE(a_refused_change_leaves_the_set_as_it_was) {
  EventSet set{faults};
  BOOST_TEST(refuses(PapiErrc::no_event, "no event", [&] { set.add("NO_SUCH_EVENT"); }));
  BOOST_TEST(refuses(PapiErrc::conflict, "already", [&] { set.add("page-faults"); }));
  BOOST_TEST(refuses(PapiErrc::no_event, faults, [&] { set.remove(task_clock); }));
  BOOST_TEST(names_of(set.events()) == faults);
  BOOST_TEST(about(set.measure(touching(500))[0], 500));
}

BOOST_AUTO_TEST_CASE(a_running_set_refuses_changes_and_counts_on) {
  EventSet set{faults};
  set.start();
  touch_pages(500);
  BOOST_TEST(refuses(PapiErrc::is_running, "Stop it", [&] { set.add(task_clock); }));
  BOOST_TEST(refuses(PapiErrc::is_running, "Stop it", [&] { set.remove(faults); }));
  BOOST_TEST(refuses(PapiErrc::is_running, "Stop it", [&] { set.set(opt::domain, Domain::user); }));
  BOOST_TEST(refuses(PapiErrc::is_running, "Stop it", [&] { set.start(); }));
  BOOST_TEST(within(set.stop()[0], 500, 900));
}

BOOST_AUTO_TEST_CASE(a_stopped_or_empty_set_gives_no_counts) {
  EventSet set{faults};
  std::array<long long, 1> buffer{};
  BOOST_TEST(refuses(PapiErrc::not_running, "Start it", [&] { return set.read(); }));
  BOOST_TEST(refuses(PapiErrc::not_running, "Start it", [&] { set.read(buffer); }));
  BOOST_TEST(refuses(PapiErrc::not_running, "Start it", [&] { set.stop(); }));
  BOOST_TEST(refuses(PapiErrc::not_running, "Start it", [&] { set.accumulate(buffer); }));
  BOOST_TEST(refuses(PapiErrc::invalid_argument, "no events", [] { EventSet{}.start(); }));
  set.remove(faults);
  BOOST_TEST(refuses(PapiErrc::invalid_argument, "no events", [&] { set.start(); }));
}

BOOST_AUTO_TEST_CASE(a_short_buffer_is_never_written_past) {
  EventSet set{faults, task_clock};
  std::array<long long, 2> buffer{-1, -1};
  const std::span<long long> first{buffer.data(), 1};
  std::error_code error;
  set.start();
  BOOST_TEST(refuses(PapiErrc::buffer_size, "2 events", [&] { set.read(first); }));
  BOOST_TEST(refuses(PapiErrc::buffer_size, "2 events", [&] { set.accumulate(first); }));
  set.read(first, error);
  BOOST_TEST((error == PapiErrc::buffer_size));
  BOOST_TEST(buffer[1] == -1);
  set.read(buffer, error);
  BOOST_TEST(!error);
  BOOST_TEST(buffer[1] > 0);
}

BOOST_AUTO_TEST_CASE(a_running_set_moves_and_leaves_an_empty_one) {
  EventSet set{faults};
  set.start();
  touch_pages(300);
  EventSet moved = std::move(set);
  touch_pages(300);
  BOOST_TEST(about(moved.stop()[0], 600));

  // NOLINTBEGIN(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  BOOST_TEST(set.size() == 0U);
  BOOST_TEST(set.native_handle() == PAPI_NULL);
  set.add(minor_faults);
  // NOLINTEND(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  set.start();
  set = std::move(moved);
  BOOST_TEST(about(set.measure(touching(200))[faults], 200));
}

BOOST_AUTO_TEST_CASE(other_sets_come_and_go_without_disturbing_a_running_one) {
  EventSet set{faults};
  set.start();
  touch_pages(1000);
  BOOST_TEST(EventSet({task_clock, minor_faults}).size() == 2U);
  BOOST_TEST(bool(probe(major_faults)));
  touch_pages(1000);
  BOOST_TEST(within(set.stop()[0], 2000, 2600));
}

BOOST_AUTO_TEST_CASE(a_set_is_made_from_names_or_events) {
  const std::string both = "perf::PAGE-FAULTS perf::TASK-CLOCK";
  BOOST_TEST(names_of(EventSet{parse_event_list("page-faults, task-clock")}.events()) == both);
  BOOST_TEST(names_of(EventSet{std::list{faults, task_clock}}.events()) == both);
  BOOST_TEST(names_of(EventSet{Event{faults}, Event{task_clock}}.events()) == both);
}

BOOST_AUTO_TEST_CASE(a_stop_into_a_buffer_allocates_nothing_alone_or_shared) {
  EventSet set{major_faults, faults};
  EventSet host{faults, major_faults};
  for (const bool shared : {false, true}) {
    if (shared) host.start();
    std::array<long long, 3> values{-1, -1, -1};
    set.start();
    BOOST_TEST(
        refuses(PapiErrc::buffer_size, "too small", [&] { set.stop(std::span{values}.first(1)); }));
    set.reset();
    touch_pages(500);
    const long long before = heap.allocations;
    set.stop(values);
    const long long allocations = heap.allocations - before;
    BOOST_TEST(allocations == 0);
    BOOST_TEST((values[0] == 0 && about(values[1], 500) && values[2] == -1 && !set.running()));
    BOOST_TEST(refuses(PapiErrc::not_running, "Start it first", [&] { set.stop(values); }));
  }
}

BOOST_AUTO_TEST_CASE(counts_are_made_from_given_values) {
  const std::vector events{Event{"PAPI_TOT_INS"}, Event{faults}};
  const Counts given{events, {300, 7}};
  BOOST_TEST(printed(given) == "PAPI_TOT_INS: 300\nperf::PAGE-FAULTS: 7");
  BOOST_TEST((given - Counts{events, {100, 2}} == Counts{events, {200, 5}}));
  BOOST_TEST(refuses(PapiErrc::invalid_argument, "1 values for 2 events",
                     [&] { return Counts{events, {1}}; }));
}

BOOST_AUTO_TEST_CASE(the_c_interface_sees_a_set_by_its_native_handle, *needs_papi()) {
  EventSet bound{Component::cpu()};
  BOOST_TEST(PAPI_get_eventset_component(bound.native_handle()) == 0);
  bound.add(faults);
  BOOST_TEST(PAPI_num_events(bound.native_handle()) == 1);
}

BOOST_AUTO_TEST_CASE(counts_are_found_by_position_or_name_and_print) {
  const Counts counts = EventSet{major_faults, faults}.measure(touching(100));
  BOOST_TEST(counts[" Page-Faults "] == counts[1]);
  BOOST_TEST(counts.as<double>(faults) == static_cast<double>(counts[1]));
  BOOST_TEST(refuses(PapiErrc::no_event, "perf::MAJOR-FAULTS", [&] { return counts["cs"]; }));
  BOOST_TEST(refuses(PapiErrc::invalid_argument, "among 2", [&] { return counts[2]; }));

  std::ostringstream text;
  text << counts;
  BOOST_TEST(text.str() == "perf::MAJOR-FAULTS: " + std::to_string(counts[0]) +
                               "\nperf::PAGE-FAULTS: " + std::to_string(counts[1]));
}

BOOST_AUTO_TEST_CASE(the_cpu_component_says_that_it_cannot_write) {
  EventSet set{faults};
  set.start();
  BOOST_TEST(refuses(PapiErrc::not_supported, "cannot write", [&] { set.write(std::array{5LL}); }));
}

BOOST_AUTO_TEST_CASE(a_range_for_keeps_the_counts_of_a_temporary_alive) {
  EventSet set(faults);
  for (const long long count : set.measure(touching(500)).raw()) BOOST_TEST(about(count, 500));
  for (const Event& event : EventSet{faults}.events()) BOOST_TEST(event.name() == faults);
  BOOST_TEST(about(set.measure(touching(500)).as<std::uint64_t>(0), 500));
}

BOOST_AUTO_TEST_CASE(a_set_is_made_from_papis_codes, *needs_papi()) {
  const std::array codes{Event{major_faults}.code(), Event{faults}.code()};
  BOOST_TEST(about(EventSet{codes[0], codes[1]}.measure(touching(500))[faults], 500));
  BOOST_TEST(about(EventSet{codes}.measure(touching(500))[1], 500));
  BOOST_TEST(EventSet({}).size() == 0U);
}

BOOST_AUTO_TEST_CASE(a_set_is_made_from_the_macros_of_presets, *needs_pmu()) {
  const Counts counts =
      EventSet{PAPI_TOT_INS, PAPI_TOT_CYC}.measure([] { run_instructions(1'000'000); });
  BOOST_TEST(names_of(counts.events()) == "PAPI_TOT_INS PAPI_TOT_CYC");
  BOOST_TEST(within(counts[Event{PAPI_TOT_INS}], 1e6, 1.001e6));
}

BOOST_AUTO_TEST_CASE(buffers_may_be_of_int64_t) {
  EventSet set{major_faults, faults};
  std::array<std::int64_t, 2> values{};
  std::array<std::int64_t, 2> totals{0, 1000};
  std::error_code error;
  set.start();
  touch_pages(500);
  set.read(values);
  BOOST_TEST(about(values[1], 500));
  set.accumulate(totals);
  BOOST_TEST(about(totals[1], 1500));
  touch_pages(200);
  set.read(values, error);
  BOOST_TEST((!error && about(values[1], 200)));
  BOOST_TEST(refuses(PapiErrc::not_supported, "cannot write", [&] { set.write(values); }));
  touch_pages(1000);
  set.stop(values);
  BOOST_TEST(within(values[1], 1200, 1900));
}

BOOST_AUTO_TEST_CASE(a_code_in_place_of_a_position_is_named) {
  const Counts counts{{Event{"PAPI_TOT_INS"}}, {300}};
  for (const int code : {int{PAPI_TOT_INS}, PAPI_NATIVE_MASK | 19}) {
    BOOST_TEST(refuses(PapiErrc::invalid_argument,
                       std::to_string(code) + " is PAPI's code for an event",
                       [&] { return counts[static_cast<std::size_t>(code)]; }));
  }
  BOOST_TEST(refuses(PapiErrc::invalid_argument, "among 1", [&] { return counts[SIZE_MAX]; }));
}

BOOST_AUTO_TEST_CASE(counts_tell_which_events_they_contain) {
  const Counts counts = EventSet{"page-faults"}.measure([] {});
  for (const char* name : {"page-faults", faults, " Page-Faults "})
    BOOST_TEST(counts.contains(name));
  for (const char* name : {minor_faults, "no such event", ""}) BOOST_TEST(!counts.contains(name));
  BOOST_TEST(!Counts{}.contains(faults));
}

BOOST_AUTO_TEST_SUITE_END()
