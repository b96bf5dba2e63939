// Shows, converts and compares stored reports. `compare` exits with 1 on a regression, so that it
// can gate a CI job.

#include <charconv>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <locale>
#include <papiary/profile.hpp>
#include <papiary/profile/read_json.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace {

constexpr const char* usage = R"(Usage: report show REPORT.json [--flat] [--top N]
       report convert REPORT.json OUTPUT.{txt,html,csv,folded,json}
       report compare BEFORE.json AFTER.json [--metric NAME] [--threshold PERCENT]
compare exits with 1 if the metric (time) grew by more than the threshold (5%) in some region.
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

void convert(const papiary::Report& report, const std::filesystem::path& path) {
  std::string kind = path.extension();
  for (char& c : kind) c = std::tolower(c, std::locale::classic());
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

int gate(const papiary::Comparison& comparison, const std::string& metric, double percent) {
  papiary::write_table(std::cout, comparison);
  const auto regressions = comparison.regressions(metric, percent / 100);
  std::cout << '\n';
  if (regressions.empty())
    std::cout << "No region's " << metric << " grew by over " << percent << "%\n";
  for (const papiary::MetricChange& change : regressions) {
    std::string path;
    for (const std::string& name : change.path) path += '/' + name;
    std::cout << "Regression: " << change.metric << " of " << path.substr(1) << " grew by "
              << std::fixed << std::setprecision(1) << 100 * change.relative().value_or(0) << "%\n";
  }
  return regressions.empty() ? 0 : 1;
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
    return gate(papiary::compare(before, after), arguments.metric, arguments.percent);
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
