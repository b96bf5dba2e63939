#include <optional>

#include "papi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(component)

using namespace papiary;
using namespace papiary::test;

BOOST_AUTO_TEST_CASE(each_option_equals_what_the_c_call_returns) {
  const bool unknown_cpu = papi_says(libpfm4_lacks_cpu);
  const std::vector<Component> all = components();
  BOOST_TEST(std::ssize(all) == PAPI_num_components());
  for (const Component& each : all) {
    if (each == Component::cpu() && unknown_cpu) continue;  // The suite `direct` has its options.
    const ComponentInfo info = each.get(opt::component_info);
    PAPI_option_t raw{};
    const auto by_c = [&](int option) { return PAPI_get_cmp_opt(option, &raw, each.index()); };
    BOOST_TEST(each.get(opt::max_hardware_counters) == by_c(PAPI_MAX_HWCTRS));
    BOOST_TEST(each.get(opt::max_multiplex_counters) == by_c(PAPI_MAX_MPX_CTRS));
    BOOST_TEST(static_cast<int>(each.get(opt::default_domain)) == by_c(PAPI_DEFDOM));
    BOOST_TEST(static_cast<int>(each.get(opt::default_granularity)) == by_c(PAPI_DEFGRN));

    by_c(PAPI_COMPONENTINFO);
    BOOST_TEST(each.name() == raw.cmp_info->name);
    BOOST_TEST(each.enabled() == (raw.cmp_info->disabled == 0));
    BOOST_TEST(each.disabled_reason() == (each.enabled() ? "" : raw.cmp_info->disabled_reason));
    BOOST_TEST(info.description == raw.cmp_info->description);
    BOOST_TEST(info.native_events == raw.cmp_info->num_native_events);
    BOOST_TEST(static_cast<int>(info.domains) == raw.cmp_info->available_domains);
    BOOST_TEST(info.inherit == (raw.cmp_info->inherit != 0));

    const std::vector<AddressMap> libraries = each.get(opt::shared_libraries);
    by_c(PAPI_SHLIBINFO);
    BOOST_REQUIRE(std::ssize(libraries) == raw.shlib_info->count);
    BOOST_TEST(libraries.at(0).name == raw.shlib_info->map[0].name);
    BOOST_TEST(libraries.at(0).text.begin == raw.shlib_info->map[0].text_start);
  }
}

BOOST_AUTO_TEST_CASE(it_is_found_by_index_or_by_name_as_typed) {
  BOOST_TEST(Component::cpu().name() == "perf_event");
  BOOST_TEST((Component{" PERF_Event\r\n"} == Component{0}));
  for (const Component& each : components())
    BOOST_TEST(Component{each.name()}.index() == each.index());
}

BOOST_AUTO_TEST_CASE(a_bad_index_or_name_lists_the_components) {
  BOOST_TEST(refuses(PapiErrc::no_component, "0 perf_event", [] { return Component{-1}; }));
  BOOST_TEST(refuses(PapiErrc::no_component, "0 perf_event", [] { return Component{99}; }));
  BOOST_TEST(refuses(PapiErrc::no_component, "0 perf_event", [] { return Component{"gpu"}; }));
}

BOOST_AUTO_TEST_CASE(a_scoped_kernel_domain_counts_the_kernels_faults_and_is_undone,
                     *needs_kernel_domain()) {
  const Component cpu = Component::cpu();
  const auto faults_in_the_kernel = [] {
    return EventSet{faults}.measure([] { fill_pages_in_kernel(500); })[0];
  };
  {
    std::optional<ScopedOption<Domain>> restore;
    restore.emplace(cpu.scoped(opt::default_domain, Domain::kernel));
    BOOST_TEST(about(faults_in_the_kernel(), 500));
  }
  BOOST_TEST(to_string(cpu.get(opt::default_domain)) == "user");
  BOOST_TEST(about(faults_in_the_kernel(), 0));
}

BOOST_AUTO_TEST_CASE(a_default_that_the_component_lacks_is_refused, *needs_perf_event()) {
  const Component cpu = Component::cpu();
  BOOST_TEST(refuses(PapiErrc::invalid_domain, "It has: user",
                     [&] { cpu.set(opt::default_domain, Domain{}); }));
  BOOST_TEST(refuses(PapiErrc::not_supported, "granularity process",
                     [&] { cpu.set(opt::default_granularity, Granularity::process); }));
  BOOST_TEST(to_string(cpu.get(opt::default_granularity)) == "thread");
}

BOOST_AUTO_TEST_CASE(a_set_on_any_component_is_made_or_refused_without_a_crash) {
  for (const Component& each : components()) {
    if (each.enabled() && each.get(opt::max_multiplex_counters) > 0) {
      BOOST_TEST(EventSet{each}.size() == 0U);
    } else {
      BOOST_CHECK_THROW(EventSet{each}, PapiError);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_component_is_disabled_before_papi_starts_and_not_after) {
  library::disable_component("perf_event");
  BOOST_TEST(!Component::cpu().enabled());
  BOOST_TEST(refuses(PapiErrc::component_disabled, "perf_event is disabled",
                     [] { return EventSet{faults}; }));
  BOOST_TEST(refuses(PapiErrc::is_running, "started already",
                     [] { library::disable_component("perf_event_uncore"); }));
}

BOOST_AUTO_TEST_SUITE_END()
