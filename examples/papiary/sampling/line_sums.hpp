#pragma once

// The samples at each address, which become those of each line when a report is made. Reading debug
// information is slow, so it is done late, and only for functions with enough samples.

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <papiary/profile/detail/report/estimates.hpp>
#include <papiary/profile/detail/report/tree_builder.hpp>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "sampling/address_space.hpp"
#include "sampling/source_lines.hpp"

namespace command::sampling {

using namespace papiary::detail;
using papiary::RegionKind;

// Code without a symbol goes by its library.
inline const std::string& name_of(const Frame& frame) noexcept {
  const std::optional<Function>& function = frame.place->function;
  return function ? function->name : frame.binary->name();
}

inline RegionKind kind_of(const Frame& frame) noexcept {
  return frame.place->function ? RegionKind::work : RegionKind::library;
}

inline std::size_t function_row(TreeBuilder& tree, std::size_t parent, const Frame& frame) {
  return tree.region(parent, name_of(frame), kind_of(frame));
}

struct Amount {
  double samples = 0;
  double value = 0;

  // `metric` has the samples, and the next one the value.
  void add_to(TreeBuilder& tree, std::size_t row, std::size_t metric = samples_metric) const {
    auto& statistics = tree.result(row).statistics;
    statistics.resize(tree.metrics().size());
    for (const double more : {samples, value}) {
      std::optional<papiary::Statistic>& sum = statistics[metric++];
      sum = single(sum.value_or(papiary::Statistic{}).sum + more, 0);
    }
  }
};

// For a tree that has libraries or MPI calls at its top, and functions inside those.
class LineSums {
 public:
  using TopRow = std::pair<std::string, RegionKind>;

  void add(TopRow top, const Frame& frame, Amount more) {
    constexpr std::size_t most_addresses = 10'000;
    const std::shared_ptr<const BinaryFile>& file = frame.binary->file();
    if (!frame.place->function || !file) return;
    const auto [entry, is_new] = sums_.try_emplace({file->version, frame.address, std::move(top)});
    Sum& sum = entry->second;
    if (is_new) sum = {file, name_of(frame)};
    sum.amount = {sum.amount.samples + more.samples, sum.amount.value + more.value};
    if (sums_.size() <= most_addresses) return;
    for (double least = 2; sums_.size() > most_addresses / 2; least *= 2)
      std::erase_if(sums_, [&](const auto& one) { return one.second.amount.samples < least; });
  }

  // After the deadline, no further line is looked up.
  [[nodiscard]] RegionTree added_to(TreeBuilder tree, Nanoseconds deadline) const {
    std::optional<FileVersion> opened;
    std::optional<SourceLines> lines;
    for (const auto& [key, sum] : sums_) {
      const auto& [version, address, top] = key;
      const std::size_t function = tree.region(tree.region(TreeBuilder::top, top.first, top.second),
                                               sum.function, RegionKind::work);
      if (samples_in(tree, function) < least_samples) continue;
      if (!sum.line && now() < deadline) {
        if (std::exchange(opened, version) != version) lines.emplace(sum.file->path());
        if (lines) sum.line = lines->at(address);
      }
      if (sum.line && !sum.line->empty())
        sum.amount.add_to(tree, tree.region(function, *sum.line, RegionKind::source_line));
    }
    return std::move(tree).finish();
  }

 private:
  // It does not hold its binary, whose tables are large, and of no use once its process has ended.
  struct Sum {
    std::shared_ptr<const BinaryFile> file;
    std::string function;
    Amount amount{};
    mutable std::optional<std::string> line{};  // Once it has been looked up.
  };

  static double samples_in(TreeBuilder& tree, std::size_t row) noexcept {
    if (!tree.has(row, samples_metric)) return 0;
    return tree.result(row).statistics[samples_metric].value_or(papiary::Statistic{}).sum;
  }

  std::map<std::tuple<FileVersion, Address, TopRow>, Sum> sums_;
};

}  // namespace command::sampling
