// Counts, events and repeated counts as values. Software-defined events make every number exact.

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>
#include <unordered_set>

#include "papi/helpers.hpp"
#include "papiary/sde.hpp"

namespace papiary::test {

struct OwnEvents {
  SdeCounter<> steps{"lib", "steps"};
  SdeCounter<double> bytes{"lib", "bytes"};
  SdeGauge<> level{"lib", "level"};
  EventSet set{steps.event(), bytes.event(), level.event()};

  Counts counted(long long more_steps, double more_bytes, long long new_level) {
    if (!set.running()) set.start();
    steps.add(more_steps);
    bytes.add(more_bytes);
    level.set(new_level);
    return set.read();
  }
};

}  // namespace papiary::test

BOOST_FIXTURE_TEST_SUITE(values, papiary::test::OwnEvents, *papiary::test::needs_sde())

using namespace papiary;
using namespace papiary::test;

static_assert(std::ranges::forward_range<Counts> && std::ranges::sized_range<Counts>);
static_assert(std::regular<Counts> && std::totally_ordered<Event>);

BOOST_AUTO_TEST_CASE(counts_give_each_event_with_its_value) {
  std::string seen;
  for (const auto& [event, value] : counted(3, 0.5, -7)) seen += printed(event, '=', value, ' ');
  BOOST_TEST(seen == "sde:::lib::steps=3 sde:::lib::bytes=0.5 sde:::lib::level=-7 ");

  const Counts counts = set.read();
  const std::map<Event, double> by_event{counts.begin(), counts.end()};
  BOOST_TEST(by_event.at(bytes.event()) == 0.5);
  BOOST_TEST(std::ranges::distance(Counts{}) == 0);
}

BOOST_AUTO_TEST_CASE(counts_are_equal_in_their_events_and_values) {
  const Counts first = counted(3, 0.5, 7);
  BOOST_TEST(first == counted(0, 0, 7));
  BOOST_TEST(first != counted(0, 0.25, 7));
  BOOST_TEST(EventSet{steps.event()}.measure([] {}) != EventSet{bytes.event()}.measure([] {}));
}

BOOST_AUTO_TEST_CASE(a_difference_is_what_was_counted_in_between) {
  const Counts earlier = counted((1LL << 60) + 1, 0.5, 7);
  const Counts later = counted(41, 2.25, 4);
  BOOST_TEST(printed(later - earlier) ==
             "sde:::lib::steps: 41\nsde:::lib::bytes: 2.25\nsde:::lib::level: -3");
  BOOST_TEST((earlier - later)["lib::steps"] == -41);
}

BOOST_AUTO_TEST_CASE(counts_of_other_events_cannot_be_subtracted) {
  const Counts all = counted(1, 1, 1);
  const Counts reordered = EventSet{level.event(), bytes.event(), steps.event()}.measure([] {});
  for (const Counts& other : {reordered, Counts{}}) {
    BOOST_TEST(refuses(PapiErrc::invalid_argument, "same events", [&] { return all - other; }));
  }
}

BOOST_AUTO_TEST_CASE(counts_add_up_and_a_level_keeps_its_last_reading) {
  const Counts first = counted(3, 0.5, 7);
  set.reset();
  const Counts second = counted(4, 2.25, 5);
  Counts totals;
  BOOST_TEST((totals += first) == first);
  BOOST_TEST((totals += Counts{}) == first);
  totals += second;
  BOOST_TEST(printed(totals) == "sde:::lib::steps: 7\nsde:::lib::bytes: 2.75\nsde:::lib::level: 5");
  BOOST_TEST(first + second == totals);

  const Counts other = EventSet{level.event(), bytes.event(), steps.event()}.measure([] {});
  BOOST_TEST(refuses(PapiErrc::invalid_argument, "same events", [&] { totals += other; }));
  BOOST_TEST(first + second == totals);
}

BOOST_AUTO_TEST_CASE(an_index_out_of_range_names_the_callers_line_or_none) {
  const Counts counts = counted(1, 1, 1);
  const auto by_operator = thrown_by<PapiError>([&] { return counts[3]; });
  BOOST_TEST(by_operator.what() == "Counts: there is no count 3 among 3");
  BOOST_TEST(by_operator.where().line() == 0U);
  BOOST_TEST(says(thrown_by<PapiError>([&] { return counts.as<double>(3); }), __FILE__));
}

BOOST_AUTO_TEST_CASE(events_are_keys_whatever_their_spelling) {
  const std::array events{steps.event(), Event{"LIB::Bytes"}, Event{" lib::steps"}, bytes.event()};
  BOOST_TEST((std::unordered_set<Event>{events.begin(), events.end()}.size() == 2U));
  const std::set<Event> ordered{events.begin(), events.end()};
  BOOST_TEST(names_of(std::vector(ordered.begin(), ordered.end())) ==
             "sde:::lib::bytes sde:::lib::steps");
}

BOOST_AUTO_TEST_CASE(repeated_counts_are_those_of_one_call) {
  long long call = 0;
  const auto work = [&] {
    ++call;
    steps.add(call * call);
    bytes.add(-0.5);
    level.set(100 + call);
  };
  BOOST_TEST(printed(measure_repeatedly(set.events(), work, {.repeats = 4})) ==
             "     min    median       max  overhead  for one call, less the overhead\n"
             "       4      12.5        25         0  sde:::lib::steps\n"
             "    -0.5      -0.5      -0.5         0  sde:::lib::bytes\n"
             "     102     103.5       105         0  sde:::lib::level\n");
}

BOOST_AUTO_TEST_CASE(each_component_has_a_pass, *needs_perf_event()) {
  const auto work = [&] {
    steps.add(2);
    touch_pages(200);
  };
  const RepeatedCounts counts = measure_repeatedly({"lib::steps", faults}, work, {.repeats = 3});
  BOOST_TEST(counts.median("steps") == 2);
  BOOST_TEST(about_net(counts.median(faults), 200));
}

BOOST_AUTO_TEST_SUITE_END()
