// PAPI's real components, on the files of `tests/nodes/run sensors`.

#include "nodes/sensors.hpp"

#include <sys/stat.h>

#include "profile/helpers.hpp"

BOOST_AUTO_TEST_SUITE(sensors)

using namespace papiary;
using namespace papiary::test;

constexpr const char* rapl = "rapl:::PACKAGE_ENERGY:PACKAGE0";
constexpr const char* powercap = "powercap:::ENERGY_UJ:ZONE0";
constexpr const char* power_limit = "powercap:::POWER_LIMIT_A_UW:ZONE0";
constexpr const char* temperature = "coretemp:::hwmon0:temp1_input";
constexpr const char* infiniband = "infiniband:::mlx5_0_1_ext:port_xmit_data";

// PAPI 7.1 drops the last letter of these names.
constexpr bool is_papi_7_0 = PAPI_VERSION < PAPI_VERSION_NUMBER(7, 1, 0, 0);
constexpr const char* packets = is_papi_7_0 ? "net:::lo:rx:packets" : "net:::lo:rx:packet";
constexpr const char* sent_bytes = is_papi_7_0 ? "net:::lo:tx:bytes" : "net:::lo:tx:byte";

// A running sum. `add(1)` raises it by `step`. `other` is a second event of its component.
struct Sum {
  const char* event;
  void (*add)(long long);
  long long step;
  const char* other;
};

constexpr Sum rapl_sum{rapl, use_rapl_joules, 1'000'000'000, "rapl:::THERMAL_SPEC:PACKAGE0"};
constexpr Sum powercap_sum{powercap, use_powercap_joules, 1'000'000, power_limit};

template <class Check>
void for_each_sum(Check check) {
  for (const Sum& sum :
       {rapl_sum, powercap_sum, Sum{infiniband, send_words, 1, "infiniband:::mlx5_0_1:link_downed"},
        Sum{packets, send_packets, 1, sent_bytes},
        Sum{"io:::wchar", write_bytes, 1, "io:::syscw"}}) {
    sum.add(7);  // What came before must never show.
    BOOST_TEST_CONTEXT(sum.event) { check(sum); }
  }
}

double total(const Profiler& profiler, const std::vector<std::string>& path, const char* event) {
  return found(profiler.report(), path, event).sum;
}

BOOST_AUTO_TEST_CASE(four_accumulations_of_one_give_four) {
  for_each_sum([](const Sum& sum) {
    EventSet set{sum.event};
    Counts totals;
    set.start();
    for (int i = 0; i < 4; ++i) {
      sum.add(1);
      set.accumulate(totals);
    }
    BOOST_TEST(totals[0] == 4 * sum.step);
  });
}

BOOST_AUTO_TEST_CASE(each_run_and_each_reset_starts_from_zero) {
  for_each_sum([](const Sum& sum) {
    EventSet set{sum.event};
    const Counts nothing = set.measure([] {});
    const Counts hundred = set.measure([&] { sum.add(100); });
    sum.add(5);
    set.start();
    sum.add(10);
    set.reset();
    sum.add(3);
    const Counts three = set.stop();
    BOOST_TEST(nothing[0] == 0);
    BOOST_TEST(hundred[0] == 100 * sum.step);
    BOOST_TEST(three[0] == 3 * sum.step);
  });
}

BOOST_AUTO_TEST_CASE(a_region_has_what_happened_in_it_and_the_next_one_nothing) {
  for_each_sum([](const Sum& sum) {
    const Profiler profiler{sum.event};
    visit(profiler, "before");
    {
      const Region busy = profiler.region("busy");
      sum.add(100);
    }
    visit(profiler, "after");
    BOOST_TEST(total(profiler, {"before"}, sum.event) == 0);
    BOOST_TEST(total(profiler, {"busy"}, sum.event) == static_cast<double>(100 * sum.step));
    BOOST_TEST(total(profiler, {"after"}, sum.event) == 0);
  });
}

BOOST_AUTO_TEST_CASE(a_profiler_and_two_sets_share_a_component) {
  for_each_sum([](const Sum& sum) {
    const Profiler profiler{sum.event};
    EventSet same{sum.event};
    EventSet wider{sum.other, sum.event};
    {
      const Region all = profiler.region("all");
      sum.add(1);
      same.start();
      sum.add(10);
      const Counts inner = wider.measure([&] { sum.add(100); });
      sum.add(20);
      const Counts outer = same.stop();
      sum.add(2);
      BOOST_TEST(inner[1] == 100 * sum.step);
      BOOST_TEST(outer[0] == 130 * sum.step);
    }
    BOOST_TEST(total(profiler, {"all"}, sum.event) == static_cast<double>(133 * sum.step));
  });
}

BOOST_AUTO_TEST_CASE(a_name_in_another_letter_case_is_the_same_sum) {
  for_each_sum([](const Sum& sum) {
    std::string typed = sum.event;
    for (char& c : typed)
      c = static_cast<char>(std::islower(c) ? std::toupper(c) : std::tolower(c));
    BOOST_TEST(Event{typed}.name() == sum.event);
    BOOST_TEST(EventSet{typed}.measure([&] { sum.add(2); })[0] == 2 * sum.step);
  });
}

BOOST_AUTO_TEST_CASE(io_counts_the_bytes_of_one_measurement) {
  write_bytes(50'000);
  BOOST_TEST(EventSet{"io:::wchar"}.measure([] { write_bytes(10'000); })[0] == 10'000);
}

BOOST_AUTO_TEST_CASE(a_thousand_steps_of_300_joules_cross_the_wrap) {
  for (const Sum& sum : {rapl_sum, powercap_sum}) {
    const Profiler profiler{sum.event};
    {
      const Region all = profiler.region("all");
      for (int i = 0; i < 1000; ++i) {
        const Region step = profiler.region("step");
        sum.add(300);
      }
    }
    const auto expected = static_cast<double>(300'000 * sum.step);
    BOOST_TEST(total(profiler, {"all"}, sum.event) == expected);
    BOOST_TEST(total(profiler, {"all", "step"}, sum.event) == expected);
  }
}

BOOST_AUTO_TEST_CASE(energy_is_right_over_many_wraps_between_which_the_program_does_not_read) {
  for (const auto& [sum, file] :
       {std::pair{rapl_sum, registers_file}, {powercap_sum, energy_file}}) {
    const Profiler profiler{sum.event};
    EventSet set{sum.event};
    set.start();
    {
      const Region all = profiler.region("all");
      for (int i = 0; i < 5; ++i) {
        sum.add(200'000);
        // The first read that is seen may have begun before the energy was added.
        for (int seen = 0; seen < 2; ++seen) BOOST_TEST(ReadWatch{file}.wait() > 0);
      }
    }
    BOOST_TEST(set.stop()[0] == 1'000'000 * sum.step);
    BOOST_TEST(total(profiler, {"all"}, sum.event) == static_cast<double>(1'000'000 * sum.step));
  }
}

BOOST_AUTO_TEST_CASE(a_forked_child_counts_energy_and_leaves_its_parent_counting) {
  EventSet set{powercap};
  set.start();
  in_child([&] {
    set = EventSet{powercap};
    BOOST_TEST(set.measure([] { use_powercap_joules(2); })[0] == 2'000'000);
  });
  BOOST_TEST(set.stop()[0] == 2'000'000);
}

BOOST_AUTO_TEST_CASE(values_come_with_their_units) {
  const Report report = Profiler{powercap, power_limit, rapl, temperature, infiniband}.report();
  std::string units;
  for (const Metric& metric : report.metrics()) units += metric.units + ",";
  BOOST_TEST(units == ",s,uJ,uW,nJ,millidegrees C,4 B,");
}

BOOST_AUTO_TEST_CASE(a_level_is_its_reading_in_a_set) {
  set_thermal_design_watts(150);
  EventSet design{"rapl:::THERMAL_SPEC:PACKAGE0"};
  BOOST_TEST(design.measure([] {}).as<double>(0) == 150);

  EventSet set{temperature};
  Counts last;
  set.start();
  set.accumulate(last);
  BOOST_TEST(last[0] == 55'000);
  set_number(temperature_file, 50'000);
  set.accumulate(last);
  BOOST_TEST(last[0] == 50'000);
  BOOST_TEST(set.stop()[0] == 50'000);
}

BOOST_AUTO_TEST_CASE(a_level_is_its_reading_in_a_region) {
  set_thermal_design_watts(150);
  const Profiler profiler{temperature, "rapl:::THERMAL_SPEC:PACKAGE0"};
  for (int i = 0; i < 3; ++i) visit(profiler, "steady");
  {
    const Region cooling = profiler.region("cooling");
    set_number(temperature_file, 50'000);
  }
  BOOST_TEST(total(profiler, {"steady"}, temperature) == 55'000);
  BOOST_TEST(total(profiler, {"steady"}, "THERMAL_SPEC:PACKAGE0") == 150);
  BOOST_TEST(within(total(profiler, {"cooling"}, temperature), 50'000, 55'000));
}

BOOST_AUTO_TEST_CASE(each_event_reads_its_own_file) {
  EventSet zones{powercap, "powercap:::ENERGY_UJ:ZONE0_SUBZONE0", "powercap:::TIME_WINDOW_B:ZONE0"};
  const Counts energy = zones.measure(
      [] { set_number("/sys/class/powercap/intel-rapl:0:0/energy_uj", 5'000'000'009); });
  BOOST_TEST((energy[0] == 0 && energy[1] == 9 && energy[2] == 2440));

  EventSet port{infiniband, "infiniband:::mlx5_0_1_ext:out_of_buffer"};
  const Counts dropped = port.measure([] {
    set_number("/sys/class/infiniband/mlx5_0/ports/1/hw_counters/out_of_buffer", 1'000'004);
  });
  BOOST_TEST((dropped[0] == 0 && dropped[1] == 4));
}

// The kernel's zones are package-0, psys and package-1. PAPI's NAME says which one PAPI means.
BOOST_AUTO_TEST_CASE(a_zone_reads_the_folder_that_papi_means) {
  const bool psys = describe("powercap:::NAME:ZONE1").description.starts_with("psys");
  BOOST_TEST(psys == is_papi_7_0);
  const Counts energy = EventSet{"powercap:::ENERGY_UJ:ZONE1"}.measure([] {
    set_number("/sys/class/powercap/intel-rapl:1/energy_uj", 5'000'000'700);
    set_number("/sys/class/powercap/intel-rapl:2/energy_uj", 5'000'000'020);
  });
  BOOST_TEST(energy[0] == (psys ? 700 : 20));
  if (psys) return;
  const Counts dram = EventSet{"powercap:::ENERGY_UJ:ZONE1_SUBZONE0"}.measure(
      [] { set_number("/sys/class/powercap/intel-rapl:2:0/energy_uj", 5'000'000'003); });
  BOOST_TEST(dram[0] == 3);
}

BOOST_AUTO_TEST_CASE(the_group_energy_has_every_package_of_powercap_or_says_which_it_lacks,
                     *boost::unit_test::tolerance(1e-9)) {
  BOOST_TEST_REQUIRE(unlink(registers_file) == 0);  // The group would prefer the component rapl.
  const Profiler profiler{"energy"};
  {
    const Region region = profiler.region("loop");
    use_powercap_joules(1);
    set_number("/sys/class/powercap/intel-rapl:1/energy_uj", 5'700'000'000);
    set_number("/sys/class/powercap/intel-rapl:2/energy_uj", 5'020'000'000);
  }
  const Report report = derive(profiler.report());
  if (is_papi_7_0) {
    BOOST_TEST(!report.find("loop", "watts"));
    BOOST_TEST(says(problems_of(report), "has no zone for package-1"));
  } else {
    BOOST_TEST(found(report, {"loop"}, "watts").mean() * found(report, {"loop"}, "time").max ==
               21.0);
  }
}

BOOST_AUTO_TEST_CASE(a_power_limit_can_be_written) {
  EventSet set{power_limit};
  set.start();
  set.write(std::array{120'000'000LL});
  BOOST_TEST(number_in(limit_file) == 120'000'000);
  BOOST_TEST(set.stop()[0] == 120'000'000);
}

BOOST_AUTO_TEST_CASE(a_cleared_counter_is_an_error_in_a_set) {
  EventSet set{infiniband};
  set.start();
  set_number(sent_file, 5);
  BOOST_TEST(refuses(PapiErrc::counters_lost, "gone backwards", [&] { return set.stop(); }));
  BOOST_TEST(set.measure([] { send_words(3); })[0] == 3);
}

BOOST_AUTO_TEST_CASE(a_cleared_counter_is_missing_from_its_region_and_counts_in_the_next) {
  const Profiler profiler{infiniband};
  {
    const Region cleared = profiler.region("cleared");
    set_number(sent_file, 5);
  }
  {
    const Region next = profiler.region("next");
    send_words(3);
  }
  BOOST_TEST(!profiler.report().find("cleared", infiniband));
  BOOST_TEST(total(profiler, {"next"}, infiniband) == 3);
  BOOST_TEST(says(problems_of(profiler.report()), "gone backwards"));
}

BOOST_AUTO_TEST_CASE(a_sensor_that_fails_is_an_error_and_no_temperature) {
  EventSet set{temperature};
  const Profiler profiler{temperature};
  set.start();
  BOOST_TEST(truncate(temperature_file, 0) == 0);
  BOOST_TEST(refuses(PapiErrc::system, "No data", [&] { return set.read(); }));
  visit(profiler, "blind");
  BOOST_TEST(!profiler.report().find("blind", temperature));
}

BOOST_AUTO_TEST_CASE(an_ordinary_user_is_refused_the_energy_and_reads_the_limit) {
  chmod(energy_file, 0);
  chmod(limit_file, 0444);
  drop_capabilities();
  BOOST_TEST((probe(powercap).code() == PapiErrc::permission));
  BOOST_TEST(refuses(PapiErrc::permission, energy_file, [] { return EventSet{powercap}; }));
  BOOST_TEST(EventSet{power_limit}.measure([] {})[0] == 150'000'000);

  const Profiler profiler{{powercap, power_limit}, {.skip_unavailable = true}};
  visit(profiler, "work");
  BOOST_TEST(!profiler.report().find("work", powercap));
  BOOST_TEST(total(profiler, {"work"}, power_limit) == 150'000'000);
  BOOST_TEST(says(problems_of(profiler.report()), "Permission denied"));
}

BOOST_AUTO_TEST_CASE(an_ordinary_user_is_told_why_the_group_energy_gives_nothing) {
  chmod(energy_file, 0);
  chmod(registers_file, 0);
  drop_capabilities();
  BOOST_TEST(says(problems_of(Profiler{"energy"}.report()), "energy_uj: Permission denied"));
}

BOOST_AUTO_TEST_CASE(a_profiler_refuses_a_mean_over_the_whole_run) {
  BOOST_TEST(refuses(PapiErrc::not_supported, "whole run",
                     [] { return Profiler{"appio:::WRITE_BLOCK_SIZE"}; }));
}

BOOST_AUTO_TEST_CASE(appio_is_refused_where_it_does_not_see_the_calls) {
  BOOST_TEST(refuses(PapiErrc::not_supported, "libpapi.a",
                     [] { return EventSet{"appio:::WRITE_BYTES"}; }));
}

BOOST_AUTO_TEST_CASE(calibration_does_not_read_the_events_of_the_node) {
  const ReadWatch watch{sent_file};
  const Profiler profiler{infiniband};
  BOOST_TEST(watch.wait() < 21);  // So many rounds it has.
}

BOOST_AUTO_TEST_CASE(a_misspelt_name_gets_the_real_one_of_any_component) {
  BOOST_TEST(says(probe("PACKAGE_ENERGY:PACKAGE").reason(), std::string{"mean "} + rapl));
}

BOOST_AUTO_TEST_SUITE_END()
