#pragma once

// Joins samples, in trees of a bounded size.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <queue>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "papiary/profile/detail/report/link_rows.hpp"
#include "papiary/profile/detail/report/samples.hpp"
#include "papiary/profile/detail/report/tree_builder.hpp"

namespace papiary::detail {

// The limit for each tree of a report. While a tree is built it has room for more, since a small
// row may grow.
inline constexpr std::size_t most_sampled_rows = 1000;

inline RegionTree columns_of(const RegionTree& tree) {
  return {tree.over, tree.participants, tree.metrics};
}

// A row is ranked by the most that any rank has, so that the hot code of one rank among many is
// kept.
inline double size_of_sampled(const RegionResult& row) noexcept {
  const std::size_t widest = std::min(with_callees_metric, row.statistics.size() - 1);
  return std::max(max_of(row.statistics[sampled_metric]), max_of(row.statistics[widest]));
}

// The largest rows, each before its smaller siblings. The others stay a part of their parents'
// values. The formats repeat a row's whole path, so long paths make for fewer rows.
inline TreeBuilder largest_rows(RegionTree tree, std::size_t most) {
  constexpr std::size_t bytes_per_path = 2000;
  struct Candidate {
    double size;
    std::string_view name;
    std::size_t parent;
    std::size_t row;
    std::size_t path_bytes;

    bool operator<(const Candidate& other) const noexcept {
      return std::tie(size, other.name, other.parent) < std::tie(other.size, name, parent);
    }
  };
  index_rows(tree);
  std::priority_queue<Candidate> candidates;
  const auto offer = [&](std::size_t first, std::size_t end, std::size_t parent,
                         std::size_t bytes) {
    for (std::size_t row = first; row < end; row = tree.ends[row]) {
      const RegionResult& own = tree.rows[row];
      candidates.push({size_of_sampled(own), own.name, parent, row, bytes + own.name.size()});
    }
  };
  TreeBuilder kept{columns_of(tree)};
  offer(0, tree.rows.size(), TreeBuilder::top, 0);
  for (std::size_t bytes = 0;
       !candidates.empty() && kept.size() <= most && bytes < most * bytes_per_path;) {
    const Candidate next = candidates.top();
    candidates.pop();
    const std::size_t id = kept.region(next.parent, next.name, tree.rows[next.row].kind);
    kept.result(id).statistics = std::move(tree.rows[next.row].statistics);
    bytes += next.path_bytes;
    offer(next.row + 1, tree.ends[next.row], id, next.path_bytes);
  }
  return kept;
}

// Drops the smallest rows of a tree that has grown too large. That changes the rows' numbers, so
// the caller must hold none.
inline void keep_bounded(TreeBuilder& tree) {
  if (tree.size() > 8 * most_sampled_rows)
    tree = largest_rows(std::move(tree).finish(), 4 * most_sampled_rows);
}

// Cuts the trees to the size that a report has. This is done once, after all joining, so that its
// order does not matter.
inline void trim(Samples& samples) {
  for (const SampledTree& kind : sampled_trees) {
    RegionTree& tree = samples.*kind.member;
    tree = largest_rows(std::move(tree), most_sampled_rows).finish();
  }
}

// Joins the samples of ranks.
class SamplesBuilder {
 public:
  // Returns false for samples of another event, which cannot be added.
  bool add(const Samples& other) {
    if (trees_.empty()) {
      for (const SampledTree& kind : sampled_trees)
        trees_.emplace_back(RegionTree{StatisticsOver::ranks, 0, (other.*kind.member).metrics});
    }
    if (trees_.front().metrics()[sampled_metric] != sampled_event(other)) return false;
    for (std::size_t i = 0; const SampledTree& kind : sampled_trees)
      add_rows(trees_[i++], other.*kind.member);
    return true;
  }

  std::optional<Samples> finish() && {
    if (trees_.empty()) return std::nullopt;
    Samples samples;
    for (std::size_t i = 0; const SampledTree& kind : sampled_trees)
      count_in_zeros(samples.*kind.member = std::move(trees_[i++]).finish());
    return samples;
  }

 private:
  static void add_rows(TreeBuilder& tree, const RegionTree& other) {
    tree.add_participants(other.participants);
    std::vector<std::size_t> ancestors{TreeBuilder::top};
    for (const RegionResult& row : other.rows) {
      ancestors.resize(row.depth + 1);
      const std::size_t id =
          ancestors.emplace_back(tree.region(ancestors.back(), row.name, row.kind));
      for (std::size_t i = 0; i < row.statistics.size(); ++i) {
        if (const auto& statistic = row.statistics[i]) tree.add(id, i, *statistic);
      }
    }
    keep_bounded(tree);
  }

  // A rank that was sampled, and has no sample of a function, has measured that function as 0.
  static void count_in_zeros(RegionTree& tree) noexcept {
    for (RegionResult& row : tree.rows) {
      for (std::optional<Statistic>& statistic : row.statistics) {
        if (!statistic || statistic->contributors >= tree.participants) continue;
        statistic->min = 0;
        statistic->contributors = tree.participants;
      }
    }
  }

  std::vector<TreeBuilder> trees_;  // As in `sampled_trees`; empty until a rank has samples.
};

}  // namespace papiary::detail
