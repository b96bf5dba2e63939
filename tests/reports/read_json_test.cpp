#include "papiary/profile/read_json.hpp"

#include <fstream>
#include <random>

#include "reports/helpers.hpp"
#include "support/heap.hpp"

BOOST_AUTO_TEST_SUITE(reading_json)

using namespace papiary;
using namespace papiary::test;

Report parsed(const std::string& text) {
  std::istringstream stream{text};
  stream.exceptions(std::ios::failbit | std::ios::eofbit);
  return read_json(stream);
}

std::string why_not(const std::string& text) {
  return refusal([&] { return parsed(text); });
}

std::string replaced(std::string text, const std::string& part, const std::string& by) {
  for (std::size_t at = 0; (at = text.find(part, at)) != text.npos; at += by.size()) {
    text.replace(at, part.size(), by);
  }
  return text;
}

class RandomReports {
 public:
  Report next() {
    ReportContents data;
    const bool ranks = below(2) == 0;
    data.over = ranks ? StatisticsOver::ranks : StatisticsOver::threads;
    data.participants = below(100'000);
    for (int i = below(4); i > 0; --i) {
      data.metrics.push_back({text(), text(), static_cast<EventScope>(below(3)), below(2) == 0,
                              maybe(static_cast<Domain>(below(16))), below(2) == 0, maybe(number()),
                              below(2) == 0});
    }
    for (int i = below(12), depths = 1; i > 0; --i) {
      const int depth = below(depths);
      depths = depth + 2;
      RegionResult& region =
          data.regions.emplace_back(RegionResult{text() + std::to_string(i) + '.',
                                                 static_cast<std::size_t>(depth),
                                                 below(2) == 0,
                                                 {},
                                                 static_cast<RegionKind>(below(3))});
      region.side_by_side = below(4) == 0;
      while (region.statistics.size() < data.metrics.size())
        region.statistics.push_back(statistic());
      for (const detail::ExtraColumn& column : detail::extra_columns) {
        const std::optional<Statistic> value = statistic();
        if (value && (ranks || column.source == detail::ExtraSource::recorded))
          region.extras[column.extra] = *value;
      }
    }
    for (int i = below(3); i > 0; --i) {
      data.problems.push_back({text(), below(9), below(9), static_cast<ProblemKind>(below(5))});
      data.caveats.insert(static_cast<Caveat>(below(2)));
      data.notes.push_back(text());
      data.facts[text()] = text();
      data.labels[text()] = text();
    }
    data.run_time = statistic();
    data.mpi_share = statistic();
    return derive(Report::from(std::move(data)),
                  {"third", text(), {"time"}, [](auto in) { return in[0] / 3; }});
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

  template <class T>
  std::optional<T> maybe(T value) {
    return below(4) == 0 ? std::nullopt : std::optional{value};
  }

  double number() { return std::ldexp(below(2'000'000'000) - 1000, below(2) * (below(400) - 200)); }

  std::optional<Statistic> statistic() {
    return maybe(Statistic{number(), number(), number(), below(64), 1 + below(64)});
  }

  std::string text() {
    static const std::vector<std::string> pieces{"a",  "\"", "\\", "/",    "\n",    {'\0'}, "[{",
                                                 "温", "🔥", " ",  "\x7f", "\\u00", "null", "MPI_"};
    std::string joined;
    for (int i = below(5); i > 0; --i) joined += pieces[random_() % pieces.size()];
    return joined;
  }

  std::mt19937 random_{1};
};

BOOST_AUTO_TEST_CASE(any_report_comes_back_as_it_was_and_can_be_shown) {
  RandomReports reports;
  for (int i = 0; i < 200; ++i) {
    const Report report = reports.next();
    const Report back = parsed(json_of(report));
    BOOST_TEST_REQUIRE((back == report && back.run_time() == report.run_time()));
    BOOST_TEST_REQUIRE(json_of(back) == json_of(report));
    BOOST_TEST_REQUIRE(shown(back) == shown(report));
    BOOST_TEST_REQUIRE(page_of(back) == page_of(report));
  }
}

BOOST_AUTO_TEST_CASE(a_share_in_mpi_of_zero_stays_apart_from_a_missing_one) {
  ReportContents run{.participants = 1, .run_time = detail::single(1, 0)};
  const auto share_read_back = [&] {
    return detail::data_of(parsed(json_of(Report::from(run)))).mpi_share;
  };
  BOOST_TEST((share_read_back() == detail::single(0, 0)));
  run.problems.push_back({"a tool took the calls", 0, 1, ProblemKind::mpi_time});
  BOOST_TEST(!share_read_back());
}

// As a release before 0.4 would have written it.
Report without_kinds(const ReportContents& contents) {
  nlohmann::json document = nlohmann::json::parse(json_of(Report::from(contents)));
  for (const char* const list : {"regions", "problems"}) {
    for (nlohmann::json& element : document[list]) element.erase("kind");
  }
  return parsed(document.dump());
}

BOOST_AUTO_TEST_CASE(names_and_messages_give_kinds_to_an_older_report_alone) {
  ReportContents contents = made_up_data({}, {{"(whole run)", 0, {2}}, {"MPI_Send", 1, {1}}});
  contents.problems = {{"the time in MPI is missing, because of a tool", 0, 1}};
  contents.notes = {"One rank of each node counts the node's events, during its own visits"};
  const Report older = without_kinds(contents);
  BOOST_TEST(older.regions().at(0).kind == RegionKind::root);
  BOOST_TEST(older.regions().at(1).kind == RegionKind::mpi_call);
  BOOST_TEST(older.problems().at(0).kind == ProblemKind::mpi_time);
  BOOST_TEST((older.caveats() == std::set{Caveat::unseen_workers, Caveat::one_reader_per_node}));
  BOOST_TEST((parsed(json_of(Report::from(contents))) == Report::from(contents)));
}

BOOST_AUTO_TEST_CASE(a_task_clock_that_was_stored_with_the_user_domain_still_compares) {
  ReportContents contents = made_up_data({"perf::TASK-CLOCK"}, {{"a", 0, {1, 10}}});
  contents.metrics[2].domain = Domain::user;
  const Report older = without_kinds(contents);
  contents.metrics[2].domain = Domain::user | Domain::kernel;
  BOOST_TEST(compare(older, Report::from(contents)).regressions("task-clock", 0.05).empty());
}

BOOST_AUTO_TEST_CASE(what_release_0_2_wrote_is_read_whole) {
  for (const auto& [path, sample] :
       {std::pair{STORED_REPORTS "/0.2/ranks.json", full_sample_report()},
        std::pair{STORED_REPORTS "/0.2/threads.json", threads_sample_report()}}) {
    std::ifstream file{path};
    const Report report = read_json(file);
    BOOST_TEST((report == derive(sample) && report.run_time() == sample.run_time() &&
                report.mpi_share() == sample.mpi_share()));
    BOOST_TEST((parsed(json_of(report)).efficiency() == sample.efficiency()));
  }
}

BOOST_AUTO_TEST_CASE(what_release_0_1_wrote_is_read_whole) {
  std::ifstream file{STORED_REPORTS "/version-1.json"};
  const Report report = read_json(file);
  BOOST_TEST((report == sample_report() && !report.run_time() && report.facts().empty()));
}

BOOST_AUTO_TEST_CASE(so_are_its_latin_1_names_its_deepest_path_and_numbers_that_were_not_finite) {
  const std::string text = json_of(sample_report({"grXn", "grYn"}));
  const Report latin = parsed(replaced(replaced(text, "grX", "gr\xf6"), "grY", "gr\xfc"));
  BOOST_TEST((latin == sample_report({"gr\ufffdn", "gr\ufffdn"})));
  BOOST_TEST(compare(latin, latin).added().empty());

  const std::string infinite = json_of(made_up({"level"}, {{"a", 0, {1, 7}}}));
  const std::string stored = replaced(replaced(infinite, ": 7,", ": null,"),
                                      R"(null, "imbalance": 1)", R"(null, "imbalance": null)");
  BOOST_TEST(json_of(parsed(stored)) == stored);

  std::vector<MadeUpRegion> chain;
  while (chain.size() < 1024) chain.push_back({"", chain.size(), {1}});
  BOOST_TEST((parsed(json_of(made_up({}, chain))) == made_up({}, chain)));
}

BOOST_AUTO_TEST_CASE(a_file_that_was_reformatted_reads_the_same) {
  const std::string text = json_of(full_sample_report({"größe 🔥"}));
  const nlohmann::json sorted = nlohmann::json::parse(text);
  for (const std::string& variant :
       {"\xef\xbb\xbf" + text, replaced(text, "\n", "\r\n"), sorted.dump(),
        sorted.dump(1, '\t', true), replaced(text, ": 4,", ": 4.0e0,"), "\n\n " + text + "\n\n",
        replaced(text, R"("open")", R"("from a later release": [{}], "open")")}) {
    BOOST_TEST(json_of(parsed(variant)) == text);
  }
}

BOOST_AUTO_TEST_CASE(a_file_that_is_cut_anywhere_is_said_to_be) {
  const std::string text = json_of(full_sample_report());
  for (std::size_t size = 1; size + 1 < text.size(); size += 7) {
    BOOST_TEST_REQUIRE(says(why_not(text.substr(0, size)), "cut off"));
  }
}

BOOST_AUTO_TEST_CASE(another_format_or_a_later_version_is_named) {
  const std::string text = json_of(sample_report());
  BOOST_TEST(says(why_not(" \n"), "empty"));
  BOOST_TEST(says(why_not("version,record,path"), "in CSV"));
  BOOST_TEST(says(why_not(shown(sample_report())), "not a report in JSON"));
  BOOST_TEST(says(why_not("\xff\xfe{"), "UTF-16"));
  BOOST_TEST(says(why_not(R"({"papi_version": "7.0"})"), "no report of papiary's"));
  BOOST_TEST(says(why_not(text + text), "not JSON: parse error at line 24"));
  BOOST_TEST(says(why_not(replaced(text, "\"version\": 1", "\"version\": 2")), "has version 2"));
  for (const char* path : {"/no/such/report.json", "/"}) {
    std::ifstream file{path};
    BOOST_TEST(says(refusal([&] { return read_json(file); }), "the stream failed"));
  }
}

BOOST_AUTO_TEST_CASE(a_damaged_report_is_told_where) {
  const auto with = [](const char* part, const char* by) {
    return why_not(replaced(json_of(sample_report()), part, by));
  };
  BOOST_TEST(
      says(with("0.5, \"mean", "\"x\", \"mean"), "regions[1].statistics[1].min must be a number"));
  BOOST_TEST(says(with("\"open\": true,", ""), "regions[2] lacks \"open\""));
  BOOST_TEST(says(with(", null]", "]"), "one for each metric"));
  BOOST_TEST(
      says(with("\"solve\", \"sweep", "\"other\", \"sweep"), "must follow the region around"));
  BOOST_TEST(says(with("\"output\"", "\"sweep\""), "comes twice"));
  BOOST_TEST(says(with("\"ranks\"", "\"nodes\""), "must be threads or ranks"));
  BOOST_TEST(says(with("\"user\"", "\"root\""), "must be a domain"));
  BOOST_TEST(says(with("\"calls\"", "\"visits\""), "must start with calls and time"));
  BOOST_TEST(says(with("\"contributors\": 1", "\"contributors\": 0"), "whole number from 1"));
  BOOST_TEST(says(with("\"participants\": 4", "\"participants\": 1e12"), "to 2147483647"));
  BOOST_TEST(says(with("\"participants\": 4", "\"participants\": 1e999"), "overflow"));
}

BOOST_AUTO_TEST_CASE(another_tools_large_file_is_refused_without_being_held) {
  std::string text = R"({"inner": {"format": "papiary"}, "a\"": "format", "regions": [)";
  while (text.size() < 4'000'000) text += R"({"name": "papiary", "format": "papiary"}, )";
  std::istringstream file{text + "0]}"};
  std::string why;
  BOOST_TEST(peak_bytes_of([&] { return why = refusal([&] { return read_json(file); }); }) <
             10'000);
  BOOST_TEST(says(why, "no report of papiary's"));
}

BOOST_AUTO_TEST_CASE(the_format_may_be_the_last_member_and_the_stream_need_not_go_back) {
  const std::string text = json_of(sample_report({std::string(100'000, 'x')}));
  const std::string last =
      replaced(replaced(text, R"("format": "papiary",)", ""), "\n}", R"(, "format" : "papiary"})");
  BOOST_TEST(json_of(parsed(last)) == text);

  struct Pipe : std::stringbuf {
    using std::stringbuf::stringbuf;
    pos_type seekoff(off_type /*by*/, std::ios::seekdir /*from*/,
                     std::ios::openmode /*of*/) override {
      return -1;
    }
  } pipe{last};
  std::istream stream{&pipe};
  BOOST_TEST(json_of(read_json(stream)) == text);
}

BOOST_AUTO_TEST_CASE(absurd_sizes_are_refused) {
  BOOST_TEST(says(why_not("{\"a\":" + std::string(1'000'000, '[')), "nests more than 32 deep"));
  // NOLINTNEXTLINE(bugprone-string-constructor)
  BOOST_TEST(says(why_not("{" + std::string(30'000'000, ',')), "more than 30000000 values"));
  const std::string text = json_of(sample_report());
  const std::string many = replaced(std::string(5000, 'x'), "x", "\"a\",");
  BOOST_TEST(says(why_not(replaced(text, "\"path\": [", "\"path\": [" + many)), "1 to 1024 names"));
  BOOST_TEST(says(why_not(replaced(text, "\"metrics\": [", "\"metrics\": [" + many)), "than 4096"));

  struct Endless : std::streambuf {
    std::streamsize xsgetn(char* to, std::streamsize size) override {
      return std::fill_n(to, size, '{') - to;
    }
  } endless;
  std::istream stream{&endless};
  BOOST_TEST(says(refusal([&] { return read_json(stream); }), "more than 256 MiB"));
}

BOOST_AUTO_TEST_SUITE_END()
