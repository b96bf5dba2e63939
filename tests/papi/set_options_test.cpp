// Each option is proved by what is counted, since PAPI reads back options that it ignores.

#include <sched.h>

#include <array>
#include <functional>

#include "papi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(set_options, *papiary::test::needs_perf_event())

using namespace papiary;
using namespace papiary::test;

// Checks a set whose options were written before its events, after them, and before a rebuild under
// other defaults.
void in_any_order(const std::vector<std::string>& events,
                  const std::function<void(EventSet&)>& write_options,
                  const std::function<void(EventSet&)>& check) {
  BOOST_TEST_CONTEXT("options first") {
    EventSet set;
    write_options(set);
    for (const std::string& event : events) set.add(event);
    check(set);
  }
  EventSet set{events};
  write_options(set);
  BOOST_TEST_CONTEXT("events first") check(set);

  const Component cpu = Component::cpu();
  const auto domain = cpu.scoped(opt::default_domain, Domain::supervisor);
  const auto granularity = cpu.scoped(opt::default_granularity, Granularity::system);
  set.remove(events.back());
  set.add(events.back());
  BOOST_TEST_CONTEXT("rebuilt") check(set);
}

// A child that touches pages each time it is told to.
class Worker {
 public:
  Worker() {
    BOOST_REQUIRE((pipe(orders_.data()) == 0 && pipe(answers_.data()) == 0));
    id = fork_to([&] {
      close(orders_[1]);
      for (int pages = 0; read(orders_[0], &pages, sizeof pages) > 0;) {
        touch_pages(pages);
        if (write(answers_[1], &pages, sizeof pages) < 0) return;
      }
    });
    touch(1);
  }
  ~Worker() {
    close(orders_[1]);
    succeeded(id);
  }

  void touch(int pages) {
    BOOST_REQUIRE(write(orders_[1], &pages, sizeof pages) > 0);
    BOOST_REQUIRE(read(answers_[0], &pages, sizeof pages) > 0);
  }

  pid_t id = 0;

 private:
  std::array<int, 2> orders_{};
  std::array<int, 2> answers_{};
};

void touch_here_and_in_kernel() {
  touch_pages(1000);
  fill_pages_in_kernel(300);
}

void touch_here_and_in_children() {
  touch_pages(2000);
  on_another_thread(touching(4000));
  in_child(touching(8000));
}

BOOST_AUTO_TEST_CASE(the_user_domain_leaves_out_the_kernels_faults) {
  in_any_order(
      {major_faults, faults}, [](EventSet& set) { set.set(opt::domain, Domain::user); },
      [](EventSet& set) {
        BOOST_TEST(about(set.measure(touch_here_and_in_kernel)[faults], 1000));
      });
}

BOOST_AUTO_TEST_CASE(an_event_of_the_kernel_alone_is_counted_there, *needs_kernel_domain()) {
  for (const bool inherit : {false, true}) {
    in_any_order(
        {faults, switches}, [&](EventSet& set) { set.set(opt::inherit, inherit); },
        [](EventSet& set) {
          const Counts counts = set.measure([] {
            touch_here_and_in_kernel();
            sleep_times(100);
          });
          BOOST_TEST(about(counts[faults], 1000));
          BOOST_TEST(about(counts[switches], 100));
        });
  }
}

BOOST_AUTO_TEST_CASE(the_kernel_domain_counts_its_faults_and_leaves_the_default,
                     *needs_kernel_domain()) {
  in_any_order(
      {major_faults, faults}, [](EventSet& set) { set.set(opt::domain, Domain::kernel); },
      [](EventSet& set) {
        BOOST_TEST(about(set.measure(touch_here_and_in_kernel)[faults], 300));
        BOOST_TEST(to_string(set.get(opt::domain)) == "kernel");
      });
  BOOST_TEST(to_string(Component::cpu().get(opt::default_domain)) == "user");
}

BOOST_AUTO_TEST_CASE(a_set_keeps_the_defaults_that_it_was_bound_with) {
  in_any_order(
      {faults, minor_faults}, [](EventSet&) {},
      [](EventSet& set) {
        BOOST_TEST(about(set.measure(touching(1000))[minor_faults], 1000));
        BOOST_TEST(to_string(set.get(opt::granularity)) == "thread");
      });
}

BOOST_AUTO_TEST_CASE(system_granularity_counts_other_processes_until_it_is_undone,
                     *needs_whole_cpus()) {
  pin_to(sched_getcpu());
  Worker worker;
  const auto counted = [&](EventSet& set) { return set.measure([&] { worker.touch(2000); })[0]; };
  in_any_order(
      {faults}, [](EventSet& set) { set.set(opt::granularity, Granularity::system); },
      [&](EventSet& set) { BOOST_TEST(counted(set) >= 2000); });

  const auto restore = Component::cpu().scoped(opt::default_granularity, Granularity::system);
  EventSet set{faults};
  BOOST_TEST(counted(set) >= 2000);
  set.set(opt::granularity, Granularity::thread);
  BOOST_TEST(about(counted(set), 0));
}

BOOST_AUTO_TEST_CASE(inherit_counts_children_in_their_own_run_only) {
  in_any_order(
      {faults}, [](EventSet& set) { set.set(opt::inherit, true); },
      [](EventSet& set) {
        BOOST_TEST(within(set.measure(touch_here_and_in_children)[0], 14'000, 15'900));
        BOOST_TEST(about(set.measure([] {})[0], 0));
      });
}

BOOST_AUTO_TEST_CASE(reset_forgets_children_and_inherit_turns_off) {
  EventSet set{faults};
  set.set(opt::inherit, true);
  set.start();
  touch_here_and_in_children();
  set.reset();
  touch_pages(500);
  BOOST_TEST(about(set.stop()[0], 500));

  set.set(opt::inherit, false);
  BOOST_TEST(!set.get(opt::inherit));
  BOOST_TEST(within(set.measure(touch_here_and_in_children)[0], 2000, 3900));
}

BOOST_AUTO_TEST_CASE(an_attached_set_counts_the_child_and_a_detached_one_the_caller) {
  Worker worker;
  const auto both = [&] {
    worker.touch(3000);
    touch_pages(1000);
  };
  in_any_order(
      {faults}, [&](EventSet& set) { set.set(opt::attach, worker.id); },
      [&](EventSet& set) { BOOST_TEST(about(set.measure(both)[0], 3000)); });

  EventSet set{faults};
  EventSet own{faults};
  set.set(opt::attach, worker.id);
  BOOST_TEST(set.get(opt::attach).value_or(0) == worker.id);
  set.start();
  BOOST_TEST(about(own.measure(both)[0], 1000));
  BOOST_TEST(about(set.stop()[0], 3000));
  set.set(opt::attach, std::nullopt);
  BOOST_TEST(about(set.measure(both)[0], 1000));
}

BOOST_AUTO_TEST_CASE(a_set_is_attached_to_a_thread_that_counts_itself) {
  EventSet own{faults};
  own.start();
  EventSet watcher{faults};
  watcher.set(opt::attach, getpid());
  BOOST_TEST(within(watched_from_another_thread(watcher, touching(2000))[0], 2000, 2900));
  BOOST_TEST(within(own.stop()[0], 2000, 2900));
}

BOOST_AUTO_TEST_CASE(attaching_to_a_process_that_has_ended_is_refused) {
  const pid_t ended = Worker{}.id;
  EventSet set{faults};
  BOOST_TEST(
      refuses(PapiErrc::invalid_argument, "no process", [&] { set.set(opt::attach, ended); }));
  BOOST_TEST(about(set.measure(touching(500))[0], 500));

  set.set(opt::attach, Worker{}.id);
  BOOST_TEST(refuses(PapiErrc::invalid_argument, "no process", [&] { set.start(); }));
}

BOOST_AUTO_TEST_CASE(on_two_cpus_a_set_counts_only_its_own, *needs_two_cpus()) {
  const auto on_both = [] {
    pin_to(0);
    touch_pages(1000);
    pin_to(1);
    touch_pages(3000);
  };
  in_any_order(
      {faults}, [](EventSet& set) { set.set(opt::cpu, 1U); },
      [&](EventSet& set) { BOOST_TEST(about(set.measure(on_both)[0], 3000)); });

  EventSet set{faults};
  set.set(opt::cpu, 0U);
  BOOST_TEST(about(set.measure(on_both)[0], 1000));
  set.set(opt::cpu, std::nullopt);
  BOOST_TEST(about(set.measure(on_both)[0], 4000));
}

BOOST_AUTO_TEST_CASE(on_two_cpus_an_estimate_leaves_out_the_other_cpu, *needs_two_cpus()) {
  EventSet set{faults};
  set.set(opt::multiplex, Multiplex::kernel);
  set.set(opt::cpu, 0U);
  const auto mostly_elsewhere = [] {
    pin_to(0);
    touch_pages(1000);
    spin_milliseconds(30);
    pin_to(1);
    spin_milliseconds(90);
  };
  BOOST_TEST(within(set.measure(mostly_elsewhere)[0], 1000, 1100));
}

BOOST_AUTO_TEST_CASE(multiplexing_estimates_more_events_than_counters, *needs_pmu()) {
  library::set(opt::multiplex_interval, std::chrono::milliseconds{4});
  constexpr long long length = 600'000'000;
  const std::vector<std::string> events = twelve_instruction_counters();
  for (const Multiplex mode : ways_to_multiplex()) {
    EventSet set{events[0], events[1]};
    set.set(opt::multiplex, mode);
    for (std::size_t i = 2; i < events.size(); ++i) set.add(events[i]);
    const auto restore = Component::cpu().scoped(opt::default_domain, Domain::supervisor);
    for (int run = 0; run < 2; ++run) {
      const Counts counts = set.measure([] { run_instructions(length); });
      for (const long long count : counts.raw())
        BOOST_TEST(within(count, 0.6 * length, 1.4 * length));
    }
    BOOST_TEST(refuses(PapiErrc::too_many_events, "opt::multiplex",
                       [&] { set.set(opt::multiplex, Multiplex::off); }));
    BOOST_TEST((set.get(opt::multiplex) == mode));
  }
}

BOOST_AUTO_TEST_CASE(a_multiplexed_event_that_had_no_turn_is_an_error_and_no_zero, *needs_pmu()) {
  for (const Multiplex mode : ways_to_multiplex()) {
    EventSet set;
    set.set(opt::multiplex, mode);
    for (const std::string& event : twelve_instruction_counters()) set.add(event);
    try {
      const Counts counts = set.measure([] { run_instructions(1000); });
      for (const long long count : counts.raw()) BOOST_TEST(count > 0);
    } catch (const PapiError& error) {
      BOOST_TEST((error.code() == PapiErrc::run_too_short));
    }
    BOOST_TEST(!set.running());
  }
}

BOOST_AUTO_TEST_CASE(a_read_before_every_event_has_had_its_turn_is_an_error, *needs_pmu()) {
  library::set(opt::multiplex_interval, std::chrono::milliseconds{4});
  for (const Multiplex mode : ways_to_multiplex()) {
    EventSet set;
    set.set(opt::multiplex, mode);
    for (const std::string& event : twelve_instruction_counters()) set.add(event);
    std::array<long long, 12> raw{};
    std::error_code error;
    set.start();
    set.read(raw, error);
    BOOST_TEST(refuses(PapiErrc::run_too_short, "its turn", [&] { return set.read(); }));
    BOOST_TEST((error == PapiErrc::run_too_short));
    set.reset();
    run_instructions(600'000'000);
    for (const long long count : set.read().raw()) BOOST_TEST(within(count, 3.6e8, 8.4e8));
  }
}

BOOST_AUTO_TEST_CASE(a_read_that_fails_is_an_error_and_not_the_last_values) {
  for (const bool inherit : {true, false}) {
    EventSet set{faults};
    inherit ? set.set(opt::inherit, true) : set.set(opt::multiplex, Multiplex::kernel);
    set.start();
    touch_pages(500);
    BOOST_TEST(about(set.read()[0], 500));
    const int unreadable = open("/", O_PATH);
    for (const int descriptor : counter_descriptors()) dup2(unreadable, descriptor);
    close(unreadable);
    BOOST_TEST(refuses(PapiErrc::system, "Bad file descriptor", [&] { return set.read(); }));
  }
}

BOOST_AUTO_TEST_CASE(a_short_stretch_after_a_reset_is_too_short_as_well,
                     *needs_pmu() * needs_papi()) {
  EventSet set;
  set.set(opt::multiplex, Multiplex::software);
  for (const std::string& event : twelve_instruction_counters()) set.add(event);
  set.start();
  spin_milliseconds(150);
  set.reset();
  Counts totals;
  BOOST_TEST(refuses(PapiErrc::run_too_short, "its turn", [&] { set.accumulate(totals); }));
  BOOST_TEST(refuses(PapiErrc::run_too_short, "its turn", [&] { set.stop(); }));
}

BOOST_AUTO_TEST_CASE(a_second_timer_driven_set_is_refused, *needs_pmu() * needs_papi()) {
  const auto multiplexed = [] {
    EventSet set{"PAPI_TOT_INS"};
    set.set(opt::multiplex, Multiplex::software);
    return set;
  };
  EventSet set = multiplexed();
  set.start();
  on_another_thread([&] {
    BOOST_TEST(refuses(PapiErrc::is_running, "one timer", [&] { multiplexed().start(); }));
  });
}

BOOST_AUTO_TEST_CASE(options_that_would_count_wrongly_together_are_refused) {
  EventSet set{faults};
  set.set(opt::inherit, true);
  BOOST_TEST(refuses(PapiErrc::bad_combination, "opt::cpu", [&] { set.set(opt::cpu, 0U); }));
  BOOST_TEST(refuses(PapiErrc::bad_combination, "Multiplex::software",
                     [&] { set.set(opt::multiplex, Multiplex::software); }));
  BOOST_TEST(!set.get(opt::cpu));
}

BOOST_AUTO_TEST_CASE(values_that_make_no_sense_are_refused) {
  EventSet set{faults};
  const int data = 0;
  const AddressRange range{&data, &data + 1};
  BOOST_TEST(refuses(PapiErrc::invalid_argument, "no CPU", [&] { set.set(opt::cpu, 100'000U); }));
  BOOST_TEST(refuses(PapiErrc::invalid_argument, "no process", [&] { set.set(opt::attach, 0); }));
  BOOST_TEST(
      refuses(PapiErrc::invalid_domain, "other", [&] { set.set(opt::domain, Domain::other); }));
  BOOST_TEST(refuses(PapiErrc::not_supported, "all_cpus",
                     [&] { set.set(opt::granularity, Granularity::all_cpus); }));
  BOOST_TEST(refuses(PapiErrc::not_supported, "has no opt::data_range",
                     [&] { set.set(opt::data_range, range); }));
  BOOST_TEST(refuses(PapiErrc::not_supported, "has no opt::instruction_range",
                     [&] { set.set(opt::instruction_range, range); }));
  BOOST_TEST(about(set.measure(touching(500))[0], 500));
}

BOOST_AUTO_TEST_CASE(a_set_without_events_reads_the_defaults_that_it_would_get) {
  const auto restore = Component::cpu().scoped(opt::default_granularity, Granularity::system);
  BOOST_TEST(to_string(EventSet{}.get(opt::granularity)) == "system");
  BOOST_TEST(to_string(EventSet{}.get(opt::domain)) == "user");
}

BOOST_AUTO_TEST_SUITE_END()
