#include <iomanip>

#include "papi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(printing)

using namespace papiary;
using namespace papiary::test;

// "first|second|…", for the enumerators from 0 on.
template <class Enum>
std::string names_up_to(Enum last) {
  std::string names = printed(Enum{});
  for (int i = 1; i <= static_cast<int>(last); ++i) names += printed('|', static_cast<Enum>(i));
  return names;
}

BOOST_AUTO_TEST_CASE(every_enum_prints_its_name) {
  BOOST_TEST(printed(Domain::user | Domain::kernel, ' ', Granularity::system) ==
             "user+kernel system");
  BOOST_TEST(names_up_to(Multiplex::software) == "off|kernel|software");
  BOOST_TEST(names_up_to(EventScope::node) == "thread|process|node");
  BOOST_TEST(names_up_to(OptionScope::library) == "event_set|component|library");
  BOOST_TEST(names_up_to(OptionAccess::read_write) == "read|write|read_write");
  BOOST_TEST(printed(DataType::floating_point) == "floating_point");
  BOOST_TEST(printed(CacheKind::unified) == "unified");
  BOOST_TEST(printed(DeviceKind::cpu) == "cpu");
  BOOST_TEST(printed(DebugLevel::quiet) == "quiet");
  BOOST_TEST(printed(ItimerClock::real) == "real");
  BOOST_TEST(printed(OverflowMode::software) == "software");
  BOOST_TEST(printed(PapiErrc::no_event) == make_error_condition(PapiErrc::no_event).message());
}

BOOST_AUTO_TEST_CASE(a_width_applies_to_the_whole_name) {
  BOOST_TEST(printed(std::setw(13), Domain::user | Domain::kernel, '|') == "  user+kernel|");
}

BOOST_AUTO_TEST_CASE(a_value_without_a_name_prints_its_number) {
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
  BOOST_TEST(printed(static_cast<Multiplex>(42)) == "42");
}

BOOST_AUTO_TEST_CASE(two_domains_intersect) {
  Domain domain = Domain::all;
  BOOST_TEST((domain &= Domain::user | Domain::kernel) == (Domain::user | Domain::kernel));
  BOOST_TEST((domain & Domain::kernel) == Domain::kernel);
  BOOST_TEST((Domain::user & Domain::kernel) == Domain{});
}

BOOST_AUTO_TEST_CASE(an_intersection_is_a_condition_and_a_domain) {
  constexpr Domain both = Domain::user | Domain::kernel;
  static_assert((both & Domain::kernel) && !(both & Domain::other));
  static_assert(static_cast<int>(both & Domain::all & Domain::kernel) == PAPI_DOM_KERNEL);
  static_assert(ValueFor<decltype(both & both), Domain> && !std::is_convertible_v<Domain, bool>);
  auto common = both & Domain::kernel;
  common |= Domain::other;
  common &= both;
  BOOST_TEST(printed(common, ' ', to_string(common | Domain::user)) == "kernel user+kernel");
  common = Domain::user;
  BOOST_TEST(common == (both & Domain::user));
}

BOOST_AUTO_TEST_CASE(every_value_of_an_option_prints) {
  BOOST_TEST(printed(Version{7, 2, 0}) == "7.2.0");
  BOOST_TEST(printed(Itimer{}) == "every 10000000 ns of user_and_kernel time");
  BOOST_TEST(printed(library::get(opt::multiplex_interval)) == "10000000ns");
  BOOST_TEST(printed(library::get(opt::preload)) == "LD_PRELOAD, LD_LIBRARY_PATH");
  BOOST_TEST(says(printed(library::get(opt::hardware)), "CPUs: "));
  BOOST_TEST(printed(CacheInfo{1, CacheKind::data, 32768, 64, 8}) ==
             "L1 data cache: 32768 bytes, lines of 64, 8 ways");
  BOOST_TEST(printed(TlbInfo{2, CacheKind::unified, 512, 4096, 4}) ==
             "L2 unified TLB: 512 entries, pages of 4096, 4 ways");
  BOOST_TEST(says(printed(library::get(opt::executable)), ": text 0x"));

  const Component cpu = Component::cpu();
  BOOST_TEST(printed(cpu) == "perf_event");
  BOOST_TEST(printed(cpu.get(opt::component_info)).starts_with("perf_event: "));
  BOOST_TEST(says(printed(cpu.get(opt::shared_libraries)), "libc.so.6: text 0x"));

  BOOST_TEST(printed(EventSet{}.get(opt::attach), ' ', EventSet{}.get(opt::cpu)) == "none none");
  BOOST_TEST(printed(std::optional<pid_t>{42}, ' ', std::optional{3U}) == "42 3");
}

template <OptionScope Scope, class T, OptionAccess Access>
std::string described(OptionTag<Scope, T, Access> /*tag*/) {
  return printed(Scope, ' ', Access);
}

template <ReadableOption Tag>
  requires WritableOption<Tag>
typename Tag::value_type exchanged(EventSet& set, Tag tag,
                                   const ValueFor<typename Tag::value_type> auto& value) {
  const auto old = set.get(tag);
  set.set(tag, value);
  return old;
}

static_assert(!WritableOption<decltype(opt::version)> &&
              !ReadableOption<decltype(opt::data_range)>);
static_assert(!ReadableOption<int> && !ValueFor<int, bool>);

BOOST_AUTO_TEST_CASE(generic_code_can_name_an_option) {
  BOOST_TEST(described(opt::default_domain) == "component read_write");
  BOOST_TEST(described(opt::data_range) == "event_set write");
  BOOST_TEST(described(opt::version) == "library read");
}

BOOST_AUTO_TEST_CASE(generic_code_can_get_and_set_an_option, *needs_kernel_domain()) {
  EventSet set{faults};
  BOOST_TEST(exchanged(set, opt::domain, Domain::kernel) == Domain::user);
  BOOST_TEST(set.get(opt::domain) == Domain::kernel);
}

BOOST_AUTO_TEST_SUITE_END()
