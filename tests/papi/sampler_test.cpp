#include "papi/helpers.hpp"

// The linker gives the ends of a section whose name is an identifier.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char __start_hot_code[], __stop_hot_code[];
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

BOOST_AUTO_TEST_SUITE(sampler, *papiary::test::needs_papi())

using namespace papiary;
using namespace papiary::test;

[[gnu::noinline, gnu::section("hot_code")]] void hot() { spin_milliseconds(180); }
[[gnu::noinline]] void cool() { spin_milliseconds(20); }

const AddressRange hot_range{__start_hot_code, __stop_hot_code};

long long samples_in(const Sampler& sampler, AddressRange range) {
  long long samples = 0;
  for (const SampleBucket& bucket : sampler.histogram()) {
    if (bucket.range.end > range.begin && bucket.range.begin < range.end) samples += bucket.samples;
  }
  return samples;
}

BOOST_AUTO_TEST_CASE(a_planted_hot_function_is_found) {
  EventSet set{task_clock};
  const Sampler sampler{set, task_clock, 1'000'000, {.bucket_bytes = 4}};
  set.measure([] {
    hot();
    cool();
  });
  const long long all = samples_in(sampler, library::get(opt::executable).text);
  BOOST_TEST(within(all, 100, 400));
  BOOST_TEST(within(100 * samples_in(sampler, hot_range) / all, 75, 97));
}

BOOST_AUTO_TEST_CASE(several_ranges_are_kept_apart_and_the_rest_is_outside) {
  const auto* const toucher = reinterpret_cast<const char*>(touch_pages);
  const AddressRange touching_range{toucher, toucher + 256};
  for (const bool listed : {true, false}) {
    EventSet set{faults};
    SamplerOptions options{.ranges = {hot_range}, .bucket_bytes = 1};
    if (listed) options.ranges.push_back(touching_range);
    if (listed && touching_range.end > hot_range.begin && toucher < hot_range.end) continue;
    const Sampler sampler{set, faults, 100, options};
    set.measure(touching(1000));
    set.measure(touching(1000));
    BOOST_TEST(samples_in(sampler, touching_range) == (listed ? 20 : 0));
    BOOST_TEST(sampler.histogram().size() == (listed ? 1U : 0U));
    BOOST_TEST(sampler.outside() == (listed ? 0 : 20));
  }
}

BOOST_AUTO_TEST_CASE(ranges_that_make_no_histogram_are_refused) {
  EventSet set{faults};
  const auto refused = [&](std::string_view words, const SamplerOptions& options) {
    return refuses(PapiErrc::invalid_argument, words,
                   [&] { return Sampler{set, faults, 1, options}; });
  };
  BOOST_TEST(refused("bucket_bytes is 0", {.bucket_bytes = 0}));
  BOOST_TEST(refused("reversed", {.ranges = {{hot_range.end, hot_range.begin}}}));
  BOOST_TEST(refused("overlaps", {.ranges = {hot_range, hot_range}}));
  BOOST_TEST(refused("Raise bucket_bytes", {.ranges = {{nullptr, &set}}}));
}

BOOST_AUTO_TEST_SUITE_END()
