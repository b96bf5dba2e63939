// The command line of `papiary`. It exits with 1 on a regression, and with 2 on any error.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <new>
#include <optional>
#include <papiary/error.hpp>
#include <papiary/version.hpp>
#include <stdexcept>

#include "verbs.hpp"

namespace {

using command::Words;

constexpr int status_of_regression = 1;
constexpr int status_of_error = 2;

// 0.05 could be meant as 5%, so a percentage other than 0 needs its sign.
double fraction_in(const std::string& text) {
  const std::string digits = text.substr(0, text.find_last_not_of(" %") + 1);
  double percent = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), percent);
  if ((text.find('%') != text.npos || percent == 0) && error == std::errc{} && *end == '\0')
    return percent / 100;
  throw std::invalid_argument{"--threshold needs a percentage, as in 5%"};
}

std::string refuse_unless_digits(const std::string& text) {
  const bool digits = !text.empty() && text.find_first_not_of("0123456789") == text.npos;
  return digits ? "" : "needs a number, not \"" + text + '"';
}

class CommandLine {
 public:
  CommandLine() {
    app_.require_subcommand(0, 1);
    app_.set_version_flag("--version", "papiary " + std::to_string(PAPIARY_VERSION_MAJOR) + '.' +
                                           std::to_string(PAPIARY_VERSION_MINOR) + '.' +
                                           std::to_string(PAPIARY_VERSION_PATCH));
    app_.footer(
        "Each verb has a --help of its own. The status is 1 for a regression, and 2 for an error.");
    add_run();
    add_show();
    add_convert();
    add_compare();
    add_scale();
    add_merge();
    add_doctor();
    add_events();
  }

  int execute(Words words) {
    // CLI11 would take some of a program's arguments for lists or for its own.
    if (const auto dashes = std::ranges::find(words, "--");
        dashes != words.end() && words.front() == "run") {
      after_dashes_.emplace(dashes + 1, words.end());
      words.erase(dashes, words.end());
    }
    std::ranges::reverse(words);
    try {
      app_.parse(words);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : status_of_error;
    }
    if (app_.get_subcommands().empty()) {
      std::cerr << app_.help();
      return status_of_error;
    }
    if (!std::cout.flush()) throw std::runtime_error{"cannot write to stdout"};
    return passes_ ? 0 : status_of_regression;
  }

 private:
  CLI::App& verb(const std::string& name, const std::string& purpose, const std::string& example,
                 const std::string& launcher = "") {
    return *app_.add_subcommand(name, purpose)
                ->footer("Example:\n  " + launcher + "papiary " + name + example);
  }

  void add_run() {
    CLI::App& run = verb("run", "Profile a program that nobody has changed",
                         " --events cpu --report stdout,run.html -- ./app input", "mpiexec -n 4 ");
    // An option that is given twice makes a longer list.
    const auto list = [&](const char* option, const char* variable, const char* help) {
      const auto add = [=, this](const std::string& text) { variables_[variable] = text; };
      return run.add_option_function<std::string>(option, add, help)
          ->multi_option_policy(CLI::MultiOptionPolicy::Join);
    };
    const auto flag = [&](const char* option, const char* variable, const std::string& help) {
      run.add_flag(option, help)->each([=, this](const std::string& on) {
        variables_[variable] = on;
      });
    };
    list("--events", "PAPI_EVENTS", "Events and groups to count, or NONE (PAPI_EVENTS)");
    flag("--multiplex", "PAPI_MULTIPLEX", "Let events take turns (PAPI_MULTIPLEX)");
    list("--sample", "PAPIARY_SAMPLE", "off, or an event in place of CPU time (PAPIARY_SAMPLE)")
        ->take_last();
    list("--report", "PAPIARY_REPORT", "stderr, stdout and files (PAPIARY_REPORT)");
    flag("--details", "PAPIARY_DETAILS", "Show every row and column (PAPIARY_DETAILS)");
    list("--labels", "PAPIARY_LABELS", "As in commit=4f2a,size=512 (PAPIARY_LABELS)");
    flag("--subtract-overhead", "PAPIARY_SUBTRACT_OVERHEAD",
         "Take the cost of measuring out (PAPIARY_SUBTRACT_OVERHEAD)");
    list("--save-every", "PAPIARY_SAVE_EVERY",
         "Save a partial report so often (PAPIARY_SAVE_EVERY)")
        ->take_last();
    flag("--save-on-sigterm", "PAPIARY_SAVE_ON_SIGTERM",
         "On, unless given as =false (PAPIARY_SAVE_ON_SIGTERM)");
    run.prefix_command()->callback([&] { command::run(program(run.remaining()), variables_); });
  }

  // The first dashes may be the program's own, if its name comes before them.
  [[nodiscard]] Words program(Words words) const {
    if (!words.empty() && words.front().starts_with('-'))
      throw std::invalid_argument{words.front() + " is no option of run. See papiary run --help"};
    if (after_dashes_ && !words.empty()) words.emplace_back("--");
    if (after_dashes_) words.insert(words.end(), after_dashes_->begin(), after_dashes_->end());
    if (words.empty())
      throw std::invalid_argument{"run needs a program, as in papiary run -- ./app input"};
    return words;
  }

  void add_show() {
    CLI::App& show = verb("show", "Print a stored report as a table", " run.json --flat --top 10");
    show.add_option("report", input_, "A report in JSON")->required();
    auto* const flat = show.add_flag("--flat", table_.flat,
                                     "Join the regions by name, and rank them by self time");
    show.add_flag("--functions", table_.functions,
                  "List all sampled functions, libraries and callers of MPI")
        ->excludes(flat);
    show.add_flag("--details", table_.details, "Show every row and column");
    show.add_option("--top", table_.top, "Show only so many regions or functions")
        ->check(refuse_unless_digits);
    show.callback([&] { papiary::write_table(std::cout, command::load(input_), table_); });
  }

  void add_convert() {
    CLI::App& convert =
        verb("convert", "Write a stored report in another format", " run.json run.html");
    convert.add_option("report", input_, "A report in JSON")->required();
    convert
        .add_option("output", output_, "A file that ends in .txt, .html, .csv, .folded or .json")
        ->required();
    const auto choose = [&](const char* option, command::Folded tree, const char* help) {
      return convert.add_flag_callback(option, [=, this] { folded_ = tree; }, help);
    };
    choose("--functions", command::Folded::functions,
           "Fold the sampled stacks, even if the program marks regions")
        ->excludes(choose("--regions", command::Folded::regions,
                          "Fold the regions, even if it marks none"));
    convert.callback([&] {
      const papiary::Report report = command::load(input_);
      folded_ ? command::store_folded(report, *folded_, output_) : command::store(report, output_);
    });
  }

  void add_compare() {
    CLI::App& compare =
        verb("compare", "Compare runs, and exit with 1 if the later are worse",
             " old.json new.json --metric PAPI_TOT_INS --threshold 2%\n"
             "  papiary compare --before old/*.json --after new/*.json --output change.html");
    auto* const two = compare.add_option("reports", words_, "An earlier report and a later one");
    auto* const before =
        compare.add_option("--before", before_, "Several earlier runs")->excludes(two);
    compare.add_option("--after", after_, "Several later runs")->needs(before);
    compare.add_option("--metric", metric_, "What to judge by. For IPC and rates, less is worse")
        ->capture_default_str()
        ->take_last();
    compare.add_option("--threshold", threshold_, "How much worse it may get")
        ->capture_default_str()
        ->take_last();
    compare.add_option("--output", output_, "Write a page there too");
    compare.callback([&] {
      if (words_.size() == 2) {
        before_ = {words_[0]};
        after_ = {words_[1]};
      }
      if (after_.empty())
        throw std::invalid_argument{"compare needs two reports, or --before and --after"};
      passes_ = command::compare(before_, after_, {metric_, fraction_in(threshold_)}, output_);
    });
  }

  void add_scale() {
    CLI::App& scale =
        verb("scale", "Find the largest size that is worth its cores, and what limits it",
             " 1.json 8.json 64.json --output scaling.html");
    scale.add_option("reports", words_, "A report in JSON for each size")->required();
    scale.add_flag("--weak", weak_,
                   "The work grows with the size. Without this, it stays the same");
    scale.add_option("--output", output_, "Write a page with a plot there too");
    scale.callback([&] {
      command::scale(words_, weak_ ? command::Scaling::weak : command::Scaling::strong, output_);
    });
  }

  void add_merge() {
    CLI::App& merge = verb("merge", "Join the reports of a job's ranks, and print the table",
                           " run.partial-*.json --output run.json");
    merge.add_option("reports", words_, "A report in JSON for each rank")->required();
    merge.add_option("--output", outputs_, "Write the result there too")->allow_extra_args(false);
    merge.callback([&] { command::merge(words_, outputs_); });
  }

  void add_doctor() {
    CLI::App& doctor = verb("doctor", "Tell what works on this machine, and why not the rest", "");
    doctor.add_flag("--details", table_.details, "List every group, component and event too");
    doctor.callback([&] {
      command::doctor(table_.details ? command::Verbosity::details : command::Verbosity::summary);
    });
  }

  void add_events() {
    CLI::App& events =
        verb("events", "Search the events, and tell whether each opens here", " cache miss");
    events.add_option("words", words_, "All must be in an event's name or description");
    events.callback([&] { command::events(words_); });
  }

  CLI::App app_{"Profiles programs with PAPI, and works on their reports.", "papiary"};
  std::optional<Words> after_dashes_;
  std::map<std::string, std::string> variables_;
  std::string input_;
  std::string output_;
  Words words_;
  Words before_;
  Words after_;
  Words outputs_;
  bool weak_ = false;
  papiary::TableOptions table_;
  std::optional<command::Folded> folded_;
  std::string metric_ = "time";
  std::string threshold_ = "5%";
  bool passes_ = true;
};

[[noreturn]] void end_for_lack_of_memory() noexcept {
  std::fputs("papiary: out of memory\n", stderr);
  std::_Exit(status_of_error);
}

// Memory may also run out where no exception can pass, as in the destructor of a JSON document.
void watch_for_lack_of_memory() {
  static const std::terminate_handler usual = std::set_terminate([] {
    try {
      if (std::current_exception()) throw;
    } catch (const std::bad_alloc&) {
      end_for_lack_of_memory();
    } catch (...) {
      usual();
    }
    usual();
  });
}

}  // namespace

int main(int argc, char** argv) {
  watch_for_lack_of_memory();
  try {
    return CommandLine{}.execute({argv + 1, argv + argc});
  } catch (const std::bad_alloc&) {
    end_for_lack_of_memory();
  } catch (const papiary::Error& error) {
    std::cerr << "papiary: " << error.message() << '\n';
  } catch (const std::exception& error) {
    std::cerr << "papiary: " << error.what() << '\n';
  }
  return status_of_error;
}
