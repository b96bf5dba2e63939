// Shows, converts and compares stored reports. `compare` exits with 1 on a regression, so that it
// can gate a CI job.

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <locale>
#include <papiary/profile.hpp>
#include <papiary/profile/read_json.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace {

constexpr const char* usage = R"(Usage: report show REPORT.json [--flat] [--top N]
       report convert REPORT.json OUTPUT.{txt,html,csv,folded,json}
       report compare BEFORE.json AFTER.json [--metric NAME] [--threshold PERCENT]
compare exits with 1 if the metric (time) got worse by more than the threshold (5%): in a region,
on the rank that has most, or through new regions. For IPC and rates, less is worse.
Any error exits with 2.)";

struct Arguments {
  std::vector<std::string> words;
  papiary::TableOptions table;
  std::string metric = "time";
  double percent = 5;
};

template <class Number>
Number number_in(const std::string& option, std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc{} && end == text.data() + text.size()) return number;
  throw std::invalid_argument{option + " needs a number, not \"" + std::string{text} + '"'};
}

// 0.05 could be meant as 5%, so only a percentage with its sign is taken.
double percentage_in(const std::string& option, std::string_view text) {
  if (!text.ends_with('%')) throw std::invalid_argument{option + " needs a percentage, as in 5%"};
  return number_in<double>(option, text.substr(0, text.find_last_not_of(" %") + 1));
}

Arguments parse(const std::vector<std::string>& given) {
  Arguments arguments;
  for (auto word = given.begin(); word != given.end(); ++word) {
    const std::string option = word->substr(0, word->find('='));
    const auto value = [&] {
      if (option != *word) return word->substr(option.size() + 1);
      if (++word == given.end()) throw std::invalid_argument{option + " needs a value"};
      return *word;
    };
    if (!option.starts_with("--")) {
      arguments.words.push_back(*word);
    } else if (option == "--flat" && given.front() == "show") {
      arguments.table.flat = true;
    } else if (option == "--top" && given.front() == "show") {
      arguments.table.top = number_in<std::size_t>(option, value());
    } else if (option == "--metric" && given.front() == "compare") {
      arguments.metric = value();
    } else if (option == "--threshold" && given.front() == "compare") {
      arguments.percent = percentage_in(option, value());
    } else {
      throw std::invalid_argument{option + " is no option here\n" + usage};
    }
  }
  return arguments;
}

papiary::Report load(const std::string& path) {
  try {
    std::ifstream file{path};
    return papiary::read_json(file);
  } catch (const papiary::Error& error) {
    throw std::runtime_error{path + ": " + std::string{error.message()}};
  }
}

std::string lower_case(std::string text) {
  for (char& c : text) c = std::tolower(c, std::locale::classic());
  return text;
}

void convert(const papiary::Report& report, const std::filesystem::path& path) {
  const std::string kind = lower_case(path.extension());
  std::ofstream file;
  const auto open = [&]() -> std::ostream& {
    file.open(path);
    return file;
  };
  if (kind == ".txt") return papiary::write_table(open(), report);
  if (kind == ".html") return papiary::write_html(open(), report);
  if (kind == ".csv") return papiary::write_csv(open(), report);
  if (kind == ".folded") return papiary::write_folded(open(), report);
  if (kind == ".json") return papiary::write_json(open(), report);
  throw std::invalid_argument{path.string() + " must end in .txt, .html, .csv, .folded or .json"};
}

using Path = std::vector<std::string>;

// A gate for one metric. Each rule prints the regressions that it finds.
class Gate {
 public:
  Gate(const papiary::Report& before, const papiary::Report& after, std::string metric,
       double threshold)
      : before_{before}, after_{after}, metric_{std::move(metric)}, threshold_{threshold} {}

  bool passes(const papiary::Comparison& comparison) {
    // This throws if a report lacks the metric, so that the gate cannot pass for lack of numbers.
    const auto grown = comparison.regressions(metric_, threshold_);
    if (more_is_better()) {
      check_for_falls();
    } else {
      for (const papiary::MetricChange& change : grown) fail() << change << '\n';
    }
    if (adds_up()) {
      check_ranks(comparison);
      check_new_regions(comparison);
    }
    return passes_;
  }

  [[nodiscard]] bool more_is_better() const {
    return std::ranges::any_of(after_.metrics(), [&](const papiary::Metric& metric) {
      return lower_case(metric.name) == lower_case(metric_) &&
             (metric.name == "IPC" || metric.units.ends_with("/s"));
    });
  }

 private:
  std::ostream& fail() {
    passes_ = false;
    return std::cout << "Regression: ";
  }

  // Only sums have self values.
  [[nodiscard]] bool adds_up() const {
    Path path;
    for (const papiary::RegionResult& region : after_.regions()) {
      path.resize(region.depth);
      path.push_back(region.name);
      if (after_.self(path, metric_)) return true;
    }
    return false;
  }

  // Over the regions at the top, the sum of one member of their statistics.
  [[nodiscard]] double whole(const papiary::Report& report,
                             double papiary::Statistic::* member) const {
    double sum = 0;
    for (const papiary::RegionResult& region : report.regions()) {
      if (region.depth == 0)
        sum += report.find(region.name, metric_).value_or(papiary::Statistic{}).*member;
    }
    return sum;
  }

  // A fall is a growth from the later report to the earlier one.
  void check_for_falls() {
    if (threshold_ >= 1) return;
    for (auto change :
         papiary::compare(after_, before_).regressions(metric_, threshold_ / (1 - threshold_))) {
      std::swap(change.before, change.after);
      fail() << change << '\n';
    }
  }

  // The mean over ranks can stay the same while one rank holds up the job.
  void check_ranks(const papiary::Comparison& comparison) {
    constexpr auto ranks = papiary::StatisticsOver::ranks;
    if (before_.over() != ranks || after_.over() != ranks) return;
    const double least = whole(after_, &papiary::Statistic::max) / 100;
    for (const papiary::MetricChange& region : comparison.changes()) {
      if (region.metric != "calls") continue;  // Each region once.
      const auto was = before_.find(region.path, metric_);
      const auto is = after_.find(region.path, metric_);
      if (!was || !is || is->max < least || is->max == is->min) continue;
      const papiary::MetricChange most{region.path, metric_, was->max, is->max};
      if (most.relative() > threshold_)
        fail() << most << " on rank " << is->max_at << ", which has most\n";
    }
  }

  // A new region at the top has no region around it that would grow. Work that has only moved
  // there, or got a new name, leaves the whole as it was.
  void check_new_regions(const papiary::Comparison& comparison) {
    const auto sum = &papiary::Statistic::sum;
    if (!(whole(after_, sum) > whole(before_, sum) * (1 + threshold_))) return;
    for (const Path& path : comparison.added()) {
      const auto value = after_.find(path, metric_);
      if (path.size() == 1 && value && value->sum > 0)
        fail() << papiary::MetricChange{path, metric_, 0, value->sum} << '\n';
    }
  }

  const papiary::Report& before_;
  const papiary::Report& after_;
  std::string metric_;
  double threshold_;
  bool passes_ = true;
};

int compare(const papiary::Report& before, const papiary::Report& after,
            const Arguments& arguments) {
  const papiary::Comparison comparison = papiary::compare(before, after);
  papiary::write_table(std::cout, comparison);
  std::cout << '\n';
  Gate gate{before, after, arguments.metric, arguments.percent / 100};
  if (!gate.passes(comparison)) return 1;
  std::cout << "No region's " << arguments.metric << (gate.more_is_better() ? " fell" : " grew")
            << " by over " << arguments.percent << "%\n";
  return 0;
}

int run(const Arguments& arguments) {
  const std::vector<std::string>& words = arguments.words;
  if (words.size() == 2 && words[0] == "show") {
    papiary::write_table(std::cout, load(words[1]), arguments.table);
  } else if (words.size() == 3 && words[0] == "convert") {
    convert(load(words[1]), words[2]);
  } else if (words.size() == 3 && words[0] == "compare") {
    const papiary::Report before = papiary::derive(load(words[1]));
    const papiary::Report after = papiary::derive(load(words[2]));
    return compare(before, after, arguments);
  } else {
    std::cerr << usage << '\n';
    return 2;
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> given{argv + 1, argv + argc};
    if (given != std::vector<std::string>{"--help"}) return run(parse(given));
    std::cout << usage << '\n';
    return 0;
  } catch (const papiary::Error& error) {
    std::cerr << "report: " << error.message() << '\n';
  } catch (const std::exception& error) {
    std::cerr << "report: " << error.what() << '\n';
  }
  return 2;
}
