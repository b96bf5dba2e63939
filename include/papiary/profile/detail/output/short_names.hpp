#pragma once

// Functions' names for people. A report stores each with all its scopes and template arguments.

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/readable.hpp"
#include "papiary/profile/detail/report/samples.hpp"

namespace papiary::detail {

// The length of the operator's name that the text starts with, or 0. In such a name, < and :: are
// no brackets or scopes.
inline std::size_t size_of_operator(std::string_view text) noexcept {
  const bool is_one = text.starts_with("operator") && text.find_first_of(" <>-", 8) == 8;
  return is_one ? std::min({text.find(" <"), text.find("::{"), text.size()}) : 0;
}

// The function and the scope around it, without long template arguments. A lambda is named after
// the function that it is in.
inline std::string short_name(std::string_view name) {
  constexpr std::size_t longest_arguments = 24;
  std::vector<std::string> parts{""};
  std::size_t arguments = 0;  // Where the outermost list began.
  int depth = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (depth == 0 && name.substr(i).starts_with("::") && name.substr(i + 2, 1) != "{") {
      parts.emplace_back();
      ++i;
      continue;
    }
    std::string& part = parts.back();
    if (const std::size_t size = part.empty() ? size_of_operator(name.substr(i)) : 0; size > 0) {
      part = name.substr(i, size);
      i += size - 1;
      continue;
    }
    if (name[i] == '<' && depth == 0) arguments = part.size() + 1;
    if (name[i] == '>' && depth == 1 && part.size() - arguments > longest_arguments)
      part.replace(arguments, part.npos, "...");
    if (name[i] == '<') ++depth;
    if (name[i] == '>' && depth > 0) --depth;
    part += name[i];
  }
  return parts.size() == 1 ? parts.back() : concat({parts[parts.size() - 2], "::", parts.back()});
}

// Two functions of a report never get one short name: both keep their stored ones.
class ShortNames {
 public:
  explicit ShortNames(const Samples& samples) {
    for (const SampledTree& kind : sampled_trees) {
      for (const RegionResult& row : (samples.*kind.member).rows) {
        if (row.kind != RegionKind::work) continue;
        std::string_view& owner = owners_.try_emplace(short_name(row.name), row.name).first->second;
        if (owner != row.name) owner = {};
      }
    }
  }

  [[nodiscard]] std::string of(const RegionResult& row) const {
    if (row.kind != RegionKind::work) return row.name;
    std::string name = short_name(row.name);
    return owners_.at(name).empty() ? row.name : name;
  }

 private:
  std::map<std::string, std::string_view> owners_;  // Empty if there are several.
};

}  // namespace papiary::detail
