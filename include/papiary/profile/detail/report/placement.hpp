#pragma once

// Where a job's ranks have run. A report keeps only the first nodes and ranks, and so stays small.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "papiary/detail/text.hpp"
#include "papiary/papi/detail/names/spelling.hpp"

namespace papiary::detail {

using Cpus = std::set<int>;

// As Linux writes such a list: "0-3,8".
inline std::string text_of_cpus(const Cpus& cpus) {
  std::string text;
  for (const int cpu : cpus) {
    if (!cpus.contains(cpu - 1)) {
      add_to_list(text, ",", decimal(cpu));
    } else if (!cpus.contains(cpu + 1)) {
      text += '-' + decimal(cpu);
    }
  }
  return text;
}

// Reads such a list, and skips what is not the number of a CPU.
inline Cpus cpus_in(std::string_view text) {
  constexpr int most_cpus = 8192;
  const auto number = [](std::string_view digits, int otherwise) {
    std::from_chars(digits.data(), digits.data() + digits.size(), otherwise);
    return otherwise;
  };
  Cpus cpus;
  for (int next = 0; !text.empty();) {
    std::string_view range = take_until(text, ",");
    const int first = number(take_until(range, "-"), most_cpus);
    const int last = std::min(number(range, first), most_cpus - 1);
    for (next = std::max(next, first); next <= last; ++next) cpus.insert(next);
  }
  return cpus;
}

struct Binding {
  std::string host{};
  std::string cpus{};  // Those on which any of its threads may run.
  int threads = 1;     // Those that work.

  static auto members(auto& self) { return std::tie(self.host, self.cpus, self.threads); }
};

struct RanksOfNode {
  int first = 0;
  int count = 0;
};

// The cores that some ranks have together, and the threads that they have on them.
struct SharedCores {
  std::vector<int> ranks{};
  Cpus cpus{};
  int threads = 0;
};

struct Placement {
  static constexpr std::size_t most_nodes = 256;
  static constexpr std::size_t most_bindings = 256;

  std::map<std::string, RanksOfNode> nodes{};  // By host.
  std::map<int, Binding> bindings{};           // By rank.

  static auto members(auto& self) { return std::tie(self.nodes, self.bindings); }

  static Placement of_one(const Binding& binding, int rank) {
    return {{{binding.host, {rank, 1}}}, {{rank, binding}}};
  }

  void add(const Placement& other) {
    for (const auto& [host, theirs] : other.nodes) {
      RanksOfNode& ours = nodes.try_emplace(host, RanksOfNode{theirs.first, 0}).first->second;
      ours = {std::min(ours.first, theirs.first), ours.count + theirs.count};
    }
    bindings.insert(other.bindings.begin(), other.bindings.end());
    while (bindings.size() > most_bindings) bindings.erase(std::prev(bindings.end()));
    const auto first_rank = [](const auto& node) { return node.second.first; };
    while (nodes.size() > most_nodes) nodes.erase(std::ranges::max_element(nodes, {}, first_rank));
  }

  // The ranks that may run on a core of this rank, with all their cores and threads. It is empty if
  // the report lacks this rank's binding.
  [[nodiscard]] SharedCores around(int rank) const {
    const auto own = bindings.find(rank);
    if (own == bindings.end()) return {};
    const Cpus of_rank = cpus_in(own->second.cpus);
    SharedCores shared;
    for (const auto& [other, binding] : bindings) {
      if (binding.host != own->second.host) continue;
      Cpus cpus = cpus_in(binding.cpus);
      if (std::ranges::none_of(cpus, [&](int cpu) { return of_rank.contains(cpu); })) continue;
      shared.ranks.push_back(other);
      shared.cpus.merge(cpus);
      shared.threads += binding.threads;
    }
    return shared;
  }

  // How many cores the ranks have together, as far as their bindings are known.
  [[nodiscard]] std::size_t cores() const {
    std::set<std::pair<std::string_view, int>> all;
    for (const auto& [rank, binding] : bindings) {
      for (const int cpu : cpus_in(binding.cpus)) all.emplace(binding.host, cpu);
    }
    return all.size();
  }
};

}  // namespace papiary::detail
