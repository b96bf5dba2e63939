#pragma once

// Adds stacks up, in the trees of a report.

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <papiary/profile/detail/report/estimates.hpp>
#include <papiary/profile/detail/report/samples_builder.hpp>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sampling/line_sums.hpp"
#include "sampling/mpi_frames.hpp"

namespace command::sampling {

class SampleSums {
 public:
  explicit SampleSums(const Samples& columns)
      : stacks_{columns.stacks}, functions_{columns.functions}, call_sites_{columns.call_sites} {}

  // `value` is what the sample stands for.
  void add(const CallPath& path, double value) {
    const Amount one{1, value};
    add_stack(path, one);
    add_with_callees(path.frames, one);
    if (!path.mpi_call.empty()) {
      add_call_site(path, one);
    } else {
      const Frame& leaf = path.frames.front();
      const std::size_t library = library_row(functions_, leaf);
      for (const std::size_t row : {library, function_row(functions_, library, leaf)})
        one.add_to(functions_, row);
      own_lines_.add({leaf.binary->name(), RegionKind::library}, leaf, one);
    }
    for (TreeBuilder* const tree : {&stacks_, &functions_, &call_sites_}) keep_bounded(*tree);
  }

  // `regions` has the recorded times of MPI's calls.
  [[nodiscard]] Samples samples(const RegionTree& regions) const {
    // Limits the reading of lines, since a rank in MPI_Finalize waits for its report for some
    // seconds only.
    const Nanoseconds deadline = now() + 2 * second;
    Samples samples{TreeBuilder{stacks_}.finish(), own_lines_.added_to(functions_, deadline),
                    call_lines_.added_to(call_sites_, deadline)};
    if (are_of_time(samples)) divide_call_times(regions, samples.call_sites);
    trim(samples);
    return samples;
  }

 private:
  static constexpr std::string_view cut_off_name = "(callers cut off)";

  static std::size_t library_row(TreeBuilder& tree, const Frame& frame) {
    return tree.region(TreeBuilder::top, frame.binary->name(), RegionKind::library);
  }

  // A recursion takes one row, and so does a run of frames that have no symbol.
  void add_stack(const CallPath& path, Amount one) {
    std::size_t row = TreeBuilder::top;
    const auto enter = [&](std::string_view name, RegionKind kind) {
      if (row == TreeBuilder::top || stacks_.result(row).name != name)
        one.add_to(stacks_, row = stacks_.region(row, name, kind));
    };
    if (!path.is_whole && sampled_registers != 0) enter(cut_off_name, RegionKind::cut_off);
    for (const Frame& frame : std::views::reverse(path.frames))
      enter(name_of(frame), kind_of(frame));
    if (!path.mpi_call.empty()) enter(path.mpi_call, RegionKind::mpi_call);
  }

  // Once for each function and library, however often the stack has it.
  void add_with_callees(std::span<const Frame> frames, Amount one) {
    std::vector<std::size_t> rows;
    for (const Frame& frame : frames) {
      const std::size_t library = rows.emplace_back(library_row(functions_, frame));
      rows.push_back(function_row(functions_, library, frame));
    }
    std::ranges::sort(rows);
    for (const std::size_t row : std::span{rows.begin(), std::unique(rows.begin(), rows.end())})
      one.add_to(functions_, row, samples_with_callees_metric);
  }

  void add_call_site(const CallPath& path, Amount one) {
    const std::size_t call =
        call_sites_.region(TreeBuilder::top, path.mpi_call, RegionKind::mpi_call);
    one.add_to(call_sites_, call);
    if (path.frames.empty())
      return one.add_to(call_sites_, call_sites_.region(call, cut_off_name, RegionKind::cut_off));
    one.add_to(call_sites_, function_row(call_sites_, call, path.frames.front()));
    call_lines_.add({std::string{path.mpi_call}, RegionKind::mpi_call}, path.frames.front(), one);
  }

  // An MPI that yields waits in the kernel, where there are no samples. So a call's time is the
  // recorder's, and the samples only divide it.
  static void divide_call_times(const RegionTree& regions, RegionTree& call_sites) {
    std::map<std::string_view, double> recorded;
    for (const papiary::RegionResult& region : regions.rows) {
      const std::optional<papiary::Statistic>& time = region.statistics[time_metric];
      if (region.kind == RegionKind::mpi_call && time) recorded[region.name] += time->sum;
    }
    double per_sampled = 0;
    for (std::size_t row = 0; row < call_sites.rows.size(); ++row) {
      papiary::RegionResult& site = call_sites.rows[row];
      const double sampled = sampled_at(call_sites, row).over_ranks.sum;
      if (site.depth == 0) {
        const auto call = recorded.extract(site.name);
        per_sampled = call && sampled > 0 ? call.mapped() / sampled : 0;
      }
      if (per_sampled > 0) site.statistics[call_time_metric] = single(per_sampled * sampled, 0);
    }
    // Other ranks may have samples of these, and the mean over ranks needs each rank's time.
    for (const auto& [name, time] : recorded) {
      call_sites.rows.push_back(
          {std::string{name}, 0, false, {{}, {}, single(time, 0)}, RegionKind::mpi_call});
    }
  }

  TreeBuilder stacks_;
  TreeBuilder functions_;
  TreeBuilder call_sites_;
  LineSums own_lines_;
  LineSums call_lines_;
};

}  // namespace command::sampling
