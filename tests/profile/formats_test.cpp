#include <fstream>
#include <iomanip>
#include <locale>

#include "profile/helpers.hpp"
#include "profile/sample.hpp"

BOOST_AUTO_TEST_SUITE(formats)

using namespace papiary;
using namespace papiary::test;

using Writer = void (*)(std::ostream&, const Report&);
const Writer writers[] = {[](auto& out, const auto& report) { write_table(out, report); },
                          [](auto& out, const auto& report) { write_json(out, report); },
                          [](auto& out, const auto& report) { write_csv(out, report); },
                          [](auto& out, const auto& report) { write_html(out, report); },
                          [](auto& out, const auto& report) { write_folded(out, report); }};

BOOST_AUTO_TEST_CASE(a_byte_that_is_not_utf8_becomes_the_replacement_character) {
  // Latin-1, a surrogate, a needlessly long form and a character that is cut off.
  const Report report =
      sample_report({"gr\xf6\xdf"
                     "e",
                     "\xed\xa0\x80|\xc0\xaf|\xe6\xb8", "größe 🔥"});
  for (const Writer write : std::span{writers}.first(4)) {
    std::ostringstream text;
    write(text, report);
    for (const char* name :
         {"gr\ufffd\ufffde", "\ufffd\ufffd\ufffd|\ufffd\ufffd|\ufffd\ufffd", "größe 🔥"}) {
      BOOST_TEST(says(text.str(), name));
    }
  }
}

BOOST_AUTO_TEST_CASE(an_empty_report_says_so) {
  BOOST_TEST(says(table_of(Report{}), "No region was measured"));
}

BOOST_AUTO_TEST_CASE(a_report_prints_as_its_table) {
  const Report report = sample_report({"a", "b", "c"});
  BOOST_TEST(printed(report) == table_of(report));
  BOOST_TEST(printed(StatisticsOver::threads, ' ', report.over()) == "threads ranks");
}

BOOST_AUTO_TEST_CASE(folded_stacks_hold_each_regions_own_share) {
  std::ostringstream time;
  std::ostringstream cycles;
  write_folded(time, sample_report());
  write_folded(cycles, sample_report(), " papi_tot_cyc");
  BOOST_TEST(time.str() == "solve 3500000000\nsolve;sweep 4000000000\nsolve;output 500000000\n");
  BOOST_TEST(cycles.str() == "solve 4000000000\nsolve;sweep 4000000000\n");
  BOOST_TEST(refuses(PapiErrc::no_event, "no metric", [&] { write_folded(time, Report{}, "x"); }));
}

BOOST_AUTO_TEST_CASE(the_locale_and_the_streams_flags_change_nothing) {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  for (const Writer write : writers) {
    std::ostringstream plain;
    write(plain, sample_report());
    const std::locale usual = std::locale::global({std::locale::classic(), new German});
    std::ostringstream odd;
    odd << std::hex << std::setw(500) << std::setprecision(1);
    write(odd, sample_report());
    std::locale::global(usual);
    BOOST_TEST(odd.str() == plain.str());
  }
}

BOOST_AUTO_TEST_CASE(a_failed_stream_throws) {
  for (const Writer write : writers) {
    for (const char* path : {"/dev/full", "/no/such/folder/report"}) {
      std::ofstream file{path};
      BOOST_TEST(says(thrown_by<Error>([&] { write(file, sample_report()); }), "stream failed"));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
