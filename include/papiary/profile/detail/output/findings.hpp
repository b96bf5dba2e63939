#pragma once

// Each loss as one paragraph: what it costs, where it lies, and one thing to try.

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/rank_list.hpp"
#include "papiary/profile/detail/output/remarks.hpp"
#include "papiary/profile/detail/output/short_names.hpp"
#include "papiary/profile/detail/report/rank_losses.hpp"
#include "papiary/profile/detail/report/thread_losses.hpp"

namespace papiary::detail {

struct Finding {
  double part = 0;  // Of the run.
  std::string text{};
  std::vector<RegionTree::Row> regions{};  // Those that the text names.
};

// The bytes written and read, in words. Empty if they are no more than any program moves as it
// starts.
inline std::string bytes_moved(const ReportData& data) {
  constexpr double usual = 1e5;
  if (!data.bytes_written || !data.bytes_read) return {};
  if (data.bytes_written->max < usual && data.bytes_read->max < 10 * usual) return {};
  return concat({readable_bytes(data.bytes_written->sum), " written and ",
                 readable_bytes(data.bytes_read->sum), " read"});
}

// Each function `of_...` words one kind of loss, and gives no text if the loss is too small.
class Findings {
 public:
  explicit Findings(const JudgedRun& run) : run_{run} {}

  [[nodiscard]] Finding of_cpu_wait() const {
    const Delay loss = loss_to_cpu_wait(run_);
    if (!(loss.part > least_loss)) return {};
    const SharedCores shared = data_.placement.around(loss.rank);
    const auto cores = std::ssize(shared.cpus);
    const bool has_too_many = shared.threads > cores;
    const bool are_threads = has_too_many && shared.threads > std::ssize(shared.ranks);
    const bool spin = mean_of(data_.team_spin_time) > mean_of(data_.team_work_time) / 10;
    std::string had;
    if (!shared.ranks.empty()) {
      had = concat({is_reduced(tree_) ? capitalised(in_words(shared.ranks)) : "The program",
                    " had ", so_many(shared.threads, "thread"), " on ", so_many(cores, "core"),
                    " (CPU ", cut_to(widest_name, text_of_cpus(shared.cpus)), ")",
                    has_too_many ? "" : ", which other work seems to have shared", "."});
    }
    const char* const remedy =
        are_threads ? "Try fewer threads, as with OMP_NUM_THREADS, or more cores."
        : has_too_many
            ? "Try to give each rank a core of its own, by binding it or by starting fewer."
            : "Try cores that nothing else uses, with one thread bound to each.";
    return finding(
        "Waiting for a CPU costs", loss,
        {had,
         !are_threads ? ""
         : spin       ? "The threads spin while they wait for each other, and there are too many."
                      : "There are too many threads.",
         mpi_time_of_run(data_) ? "The times in MPI are inflated by this wait." : "", remedy});
  }

  [[nodiscard]] Finding of_start_up() const {
    const StartUpLoss loss = loss_to_start_up(run_);
    if (!(loss.part > least_loss)) return {};
    const double before = max_of(data_.time_before_mpi);
    if (loss.late_rank) {
      return finding(
          "Start-up costs", {loss.part},
          {concat({"Rank ", decimal(*loss.late_rank), " is late: it calls MPI_Init after ",
                   readable(before, "s"), ", and the others wait for it."}),
           loss.work.is_known() ? "Until then it is in " + name_of(loss.work) + "." : "",
           "Try to share that work among the ranks, after MPI_Init."},
          {loss.work.region});
    }
    const double all = max_of(data_.start_up_time);
    if (before > all / 2) {
      return finding("Start-up costs", {loss.part},
                     {concat({"It takes ", readable(before, "s"), " until MPI_Init is called."}),
                      "Try to load and set up less before that call."});
    }
    return finding("Start-up costs", {loss.part},
                   {concat({"MPI_Init takes about ", readable(all - before, "s"), "."}),
                    "Try to do more work in one run."});
  }

  [[nodiscard]] Finding of_files() const {
    const FileLoss loss = loss_to_files(run_);
    if (!(loss.part > least_loss)) return {};
    const std::string bytes = bytes_moved(data_);
    const char* const remedy =
        max_of(data_.bytes_read) > 2 * max_of(data_.bytes_written)
            ? "Try to read less, or in larger pieces, or from a faster file system."
            : "Try to write and sync less often, in larger pieces, or to a faster file system.";
    std::string place = loss.mpi_call ? " in " + call_in_words(*loss.mpi_call)
                                      : from_fact(" in ", fact::file_function);
    place += from_fact(", for ", fact::slowest_file);
    if (!place.empty())
      place = "The longest wait is" + place.substr(place.starts_with(',') ? 1 : 0) + ".";
    return finding(
        "Files cost", loss,
        {bytes.empty() ? "" : "There are " + bytes + ", with any pipes and sockets.", place,
         loss.is_on_few_ranks ? "Try to share the reading and writing among the ranks." : remedy},
        {loss.mpi_call});
  }

  [[nodiscard]] Finding of_imbalance() const {
    const Imbalance loss = loss_to_imbalance(run_);
    if (!(loss.part > least_loss)) return {};
    const Statistic& useful = loss.useful;
    const std::string wait = loss.wait ? " in " + call_in_words(*loss.wait) : "";
    const auto on_average = [](double sum, double ranks) {
      return readable(sum / ranks, "s") + (ranks > 1 ? " on average" : "");
    };
    if (const auto light = static_cast<double>(loss.light_ranks.size()); light > 0) {
      const bool is_idle = loss.of_light_ranks < useful.max / 10;
      const bool is_one = light == 1;
      return finding(
          "Imbalance costs", {loss.part},
          {concat(
               {capitalised(in_words(loss.light_ranks)), is_one ? " has " : " have ",
                is_idle ? "no work to speak of: " : "less work: ",
                on_average(loss.of_light_ranks * light, light), ", where the others have ",
                on_average(useful.sum - loss.of_light_ranks * light, useful.contributors - light),
                "."}),
           loss.wait ? concat({is_one ? "It waits" : "They wait", wait, "."}) : "",
           is_one ? "Try to give it an equal share." : "Try to give them equal shares."},
          {loss.wait});
    }
    const bool is_pair = useful.contributors == 2;
    const char* const work = loss.ranks_do_different_work
                                 ? "The ranks do different things, and this one is mostly in "
                                 : "The extra work is in ";
    return finding(
        "Imbalance costs", {loss.part},
        {concat({useful.max_at < 0 ? "One rank" : "Rank " + decimal(useful.max_at), " works for ",
                 readable(useful.max, "s"),
                 is_pair ? " and the other for " : " and the others for ",
                 on_average(useful.sum - useful.max, useful.contributors - 1), "."}),
         loss.extra_work.is_known() ? concat({work, name_of(loss.extra_work), "."}) : "",
         loss.wait ? concat({is_pair ? "The other waits" : "The others wait", wait, "."}) : "",
         "Try to give the ranks equal work."},
        {loss.extra_work.region, loss.wait});
  }

  [[nodiscard]] Finding of_unequal_times() const {
    const RegionLoss loss = loss_to_unequal_times(run_);
    if (!(loss.part > least_loss) || !loss.row) return {};
    const Statistic time = tree_.rows[*loss.row].statistics[time_metric].value_or(Statistic{});
    return {loss.part,
            concat({"The ranks differ by ", whole_percent(loss.part),
                    " of the run, in work or in waiting. Rank ", decimal(time.max_at), " spends ",
                    so_many_times(time.imbalance()), " the mean time in ",
                    path_of(tree_, *loss.row, "/"),
                    ". Try to record MPI's calls, which tell the two apart."}),
            {loss.row}};
  }

  [[nodiscard]] Finding of_communication() const {
    const CommunicationLoss loss = loss_to_communication(run_);
    if (!(loss.part > least_loss)) return {};
    const std::string all = "Every rank spends at least that in MPI";
    if (loss.lone_region) {
      const int rank = useful_time_of(tree_, *loss.lone_region).value_or(Statistic{}).max_at;
      return finding(
          "Communication costs", {loss.part},
          {concat({all, ", since the ranks take turns: only rank ", decimal(rank), " enters ",
                   path_of(tree_, *loss.lone_region, "/"), ", while the rest wait."}),
           "Try to share that work, or to overlap it with theirs."},
          {loss.lone_region});
    }
    if (!loss.call) {
      return finding(
          "Communication costs", {loss.part},
          {all + ", in several calls.", "Try fewer ranks, or more work between messages."});
    }
    // The time of one call, on the rank that spends least in it. The other ranks' times include
    // their wait for that rank.
    const auto& statistics = tree_.rows[*loss.call].statistics;
    const double each = per_call(statistics[time_metric].value_or(Statistic{}).min,
                                 mean_of(statistics[calls_metric]))
                            .value_or(0);
    const double bytes = total_of(tree_, *loss.call, Extra::bytes_per_call).value_or(0);
    constexpr double short_call = 50e-6;
    constexpr double slow_network = 200e6;  // Bytes a second.
    const char* const remedy =
        bytes > std::max(each * slow_network, 1e4)
            ? "Try to send less, or to compute while the messages travel."
        : each < short_call
            ? "Try fewer and larger messages."
            : "The ranks may take turns being late, so try to balance each step by itself.";
    return finding(
        "Communication costs", {loss.part},
        {concat({all, ", mostly in ", call_in_words(*loss.call), ", where a call takes ",
                 readable(each, "s"), bytes > 0 ? " and sends " + readable_bytes(bytes) : "", "."}),
         remedy},
        {loss.call});
  }

  [[nodiscard]] Finding of_idle_team() const {
    const TeamLoss loss = loss_to_idle_team(run_);
    if (!(loss.part > least_loss)) return {};
    const std::string work = loss.work.is_known() ? name_of(loss.work) : "";
    const std::string efficiency = concat(
        {is_reduced(tree_) ? "A rank's " : "The ", so_many(threads_per_rank(data_), "thread"),
         " have an efficiency of ", whole_percent(loss.efficiency), "."});
    if (loss.is_serial) {
      return finding("Idle threads cost", {loss.part},
                     {efficiency,
                      concat({"One works alone outside parallel regions",
                              work.empty() ? "" : ", most in ", work, "."}),
                      "Try to run that work in parallel."});
    }
    if (work.empty()) {
      return finding("Idle threads cost", {loss.part},
                     {efficiency, "They wait for each other.",
                      "Try fewer barriers and locks, or fewer threads."});
    }
    return finding("Idle threads cost", {loss.part},
                   {efficiency, "One has more of " + work + " than the rest.", equal_threads});
  }

  [[nodiscard]] Finding of_uneven_threads() const {
    const RegionLoss loss = loss_to_uneven_threads(run_);
    if (!(loss.part > least_loss) || !loss.row) return {};
    return finding(
        "Idle threads cost", {loss.part},
        {concat({"In ", path_of(tree_, *loss.row, "/"), " the busiest has ",
                 so_many_times(mean_of(statistic_of(tree_, *loss.row, Extra::thread_imbalance))),
                 " the mean work."}),
         equal_threads},
        {loss.row});
  }

  [[nodiscard]] Finding of_serial_work() const {
    const RegionLoss loss = loss_to_serial_work(run_);
    if (!(loss.part > least_loss)) return {};
    const int threads = threads_per_rank(data_);
    return finding("Serial work costs", {loss.part},
                   {concat({"All but one of ", decimal(threads), " threads are idle for ",
                            whole_percent(loss.part * threads / (threads - 1)), " of the time",
                            loss.row ? ", mostly in " + path_of(tree_, *loss.row, "/") : "", "."}),
                    "Try to run that work in parallel."},
                   {loss.row});
  }

  [[nodiscard]] Finding of_growth() const {
    const RegionLoss loss = loss_to_growth(run_);
    if (!(loss.part > least_loss) || !loss.row) return {};
    return finding(
        "Slowing down costs", {loss.part},
        {concat({"In ", path_of(tree_, *loss.row, "/"), " ",
                 growth_remark(growth_of(data_, *loss.row).value_or(Trend{}).factor()), "."}),
         "Try to find what grows there, such as a list or the number of iterations."},
        {loss.row});
  }

  // This and the next are facts, and no losses.
  [[nodiscard]] std::string of_sleep() const {
    const Delay sleep = run_.largest_of(data_.sleep_time);
    // A process also sleeps for some milliseconds while it waits for its watcher's answers.
    constexpr double least_seconds = 0.05;
    if (!(sleep.part > 2 * least_loss) || max_of(data_.sleep_time) < least_seconds) return {};
    return concat({time_spent("asleep", sleep, max_of(data_.sleep_time)),
                   from_fact(", mostly in ", fact::sleep_function),
                   ". That counts as work, since a program may mean it."});
  }

  [[nodiscard]] std::string of_kernel() const {
    const Delay kernel = run_.largest_of(data_.kernel_time);
    if (!(kernel.part > 5 * least_loss)) return {};
    return time_spent("in the kernel", kernel, max_of(data_.kernel_time)) +
           ". That is for page faults and system calls, apart from reading and writing files.";
  }

 private:
  static constexpr std::size_t widest_name = 60;
  static constexpr const char* equal_threads =
      "Try to give the threads equal work, as with a dynamic schedule.";

  static Finding finding(std::string_view what_costs, const Delay& loss,
                         std::initializer_list<std::string_view> sentences,
                         std::initializer_list<RegionTree::Row> regions = {}) {
    std::string text =
        concat({what_costs, " ", whole_percent(loss.part), " of the run",
                loss.is_on_few_ranks ? ", above all on rank " + decimal(loss.rank) : "", "."});
    for (const std::string_view sentence : sentences) add_to_list(text, " ", sentence);
    return {loss.part, text, regions};
  }

  [[nodiscard]] std::string time_spent(std::string_view how, const Delay& delay,
                                       double seconds) const {
    const bool is_job = has_several_ranks(tree_);
    const std::string who = !is_job                 ? "The program is "
                            : delay.is_on_few_ranks ? "Rank " + decimal(delay.rank) + " is "
                                                    : "The ranks are ";
    return concat({who, how, is_job && !delay.is_on_few_ranks ? " for up to " : " for ",
                   readable(seconds, "s"), ", which is ", whole_percent(delay.part),
                   " of the run"});
  }

  static std::string in_words(const std::vector<int>& ranks) {
    RankList list;
    for (const int rank : ranks) list.add(rank, rank);
    return list.in_words(4);
  }

  [[nodiscard]] std::string name_of(const Culprit& culprit) const {
    std::string region = culprit.region ? path_of(tree_, *culprit.region, "/") : "";
    if (!culprit.function || !data_.samples) return region;
    const std::string function = sampled_name(data_.samples->functions.rows[*culprit.function]);
    return region.empty() ? function : concat({region, ", in the function ", function});
  }

  // Empty if the report does not have the fact.
  [[nodiscard]] std::string from_fact(std::string_view before, const char* name) const {
    const std::string_view value = fact_of(data_, name);
    return value.empty() ? "" : concat({before, printable(value)});
  }

  // The call's path, and its main caller. The samples of a call are not kept by region, so the
  // caller is named only if one region makes the call.
  [[nodiscard]] std::string call_in_words(std::size_t row) const {
    const std::string& call = tree_.rows[row].name;
    std::string path = path_of(tree_, row, "/");
    const RegionTree::Row caller = main_caller_of(data_, call);
    if (!caller || !data_.samples || std::ranges::count(tree_.rows, call, &RegionResult::name) > 1)
      return path;
    return concat({path, " from ", sampled_name(data_.samples->call_sites.rows[*caller])});
  }

  [[nodiscard]] std::string sampled_name(const RegionResult& row) const {
    return cut_to(widest_name,
                  printable(data_.samples ? ShortNames{*data_.samples}.of(row) : row.name));
  }

  const JudgedRun& run_;
  const ReportData& data_ = run_.data;
  const RegionTree& tree_ = run_.tree;
};

}  // namespace papiary::detail
