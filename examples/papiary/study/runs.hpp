#pragma once

// The stored runs that `compare` and `scale` study, and what speaks against comparing them.

#include <algorithm>
#include <map>
#include <papiary/profile/derive.hpp>
#include <papiary/profile/detail/output/remarks.hpp>
#include <papiary/profile/detail/report/process_losses.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "verbs.hpp"

namespace command::study {

using namespace papiary::detail;

struct Run {
  // A run that was cut short would pass for a faster one.
  explicit Run(const std::string& path)
      : file{printable(path)}, report{papiary::derive(load(path))} {
    if (const std::string why = why_cut_short(data()); !why.empty())
      throw std::invalid_argument{concat({path, " ", printable(why), ", so it cannot be judged"})};
    const Shares shares{data()};
    const JudgedRun judged{data(), shares};
    seconds = judged.seconds;
    if (const double part = loss_to_cpu_wait(judged).part; part > least_loss) cpu_wait_share = part;
  }

  [[nodiscard]] const ReportData& data() const noexcept { return data_of(report); }
  [[nodiscard]] int ranks() const noexcept { return rank_count(data().regions); }

  // The threads of one rank.
  [[nodiscard]] int threads() const {
    const RegionTree& tree = data().regions;
    return std::max(threads_per_rank(data()), is_reduced(tree) ? 1 : tree.participants);
  }

  [[nodiscard]] std::string in_words() const {
    std::string text = concat({file, ": ", size_of_run(data()), ", ", readable(seconds, "s")});
    add_to_list(text, ", ", origin(data()));
    return text;
  }

  std::string file;  // Printable.
  papiary::Report report;
  double seconds = 0;
  double cpu_wait_share = 0;  // Of the run; 0 unless its verdict has that finding.
};

using Runs = std::vector<Run>;

// Texts that several runs may share, each with the files of those, in the order of the runs.
class TextsOfRuns {
 public:
  void add(const std::string& text, const Run& run) {
    const auto [place, is_new] = places_.try_emplace(text, entries.size());
    if (is_new) entries.push_back({text, {}});
    entries[place->second].files.push_back(run.file);
  }

  struct Entry {
    std::string text;
    Words files;
  };
  std::vector<Entry> entries;

 private:
  std::map<std::string, std::size_t> places_;
};

// A sentence on why the runs may not be comparable. This and the next are empty if nothing is
// amiss.
inline std::string doubt_of_programs(const Runs& runs) {
  TextsOfRuns programs;
  for (const Run& run : runs) {
    if (const std::string_view name = fact_of(run.data(), "program"); !name.empty())
      programs.add(printable(name), run);
  }
  if (programs.entries.size() < 2) return {};
  Words names;
  for (const auto& [name, files] : programs.entries)
    names.push_back(concat({name, " (", in_a_list(files, ", "), ")"}));
  return concat({"These are runs of different programs: ", in_a_list(names, " and "), "."});
}

inline std::string doubt_of_cpus(const Runs& runs) {
  Words waited;
  Words others;
  for (const Run& run : runs) {
    if (run.cpu_wait_share > 0) {
      const bool is_first = waited.empty();
      waited.push_back(concat({run.file, is_first ? " waited for a CPU for " : " for ",
                               whole_percent(run.cpu_wait_share), is_first ? " of its run" : ""}));
    } else if (run.data().cpu_wait_time) {
      others.push_back(run.file);
    }
  }
  if (waited.empty()) return {};
  return concat({in_a_list(waited, " and "),
                 others.empty() || others.size() > 2
                     ? ""
                     : ", and " + in_a_list(others, " and ") + " did not",
                 ". Such a run's times are not the program's own. Try it again with a free core "
                 "for each thread."});
}

inline Words problems_of(const Runs& runs) {
  TextsOfRuns problems;
  for (const Run& run : runs) {
    for (const std::string& warning : warning_remarks(run.data(), Shares{run.data()}))
      problems.add(warning, run);
    for (const std::string& gap : minor_problem_remarks(run.data())) problems.add(gap, run);
  }
  Words lines;
  for (const auto& [text, files] : problems.entries)
    lines.push_back(concat({in_a_list(files, " and "), ": ", text}));
  return lines;
}

}  // namespace command::study
