#pragma once

// Which ranks of a job have left a report, and where those were that had not finished.

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "papiary/profile/detail/output/position.hpp"
#include "papiary/profile/detail/output/rank_list.hpp"

namespace papiary::detail {

class RollCall {
 public:
  // Returns false if the rank is there already.
  bool add(int rank, const ReportData& data) {
    const auto place = static_cast<std::size_t>(rank);
    if (place >= is_present_.size()) is_present_.resize(place + 1);
    if (is_present_[place]) return false;
    is_present_[place] = true;
    ++present_;
    const std::string_view why = fact_of(data, fact::partial);
    if (why.empty()) return true;
    if (reasons_.size() < most_groups) reasons_.emplace(why);
    const std::optional<Position> own = position_of(data);
    if (!own) return true;
    Group& group = groups_.try_emplace(own->path, Group{*own, {}}).first->second;
    group.position.milliseconds = std::min(group.position.milliseconds, own->milliseconds);
    group.ranks.push_back(rank);
    return true;
  }

  [[nodiscard]] int present() const noexcept { return present_; }

  void write_facts(Texts& facts, int job_size) const {
    std::string why;
    for (const std::string& reason : reasons_) add_to_list(why, "; ", reason);
    add_to_list(why, "; ", missing(job_size));
    if (!why.empty()) facts[fact::partial] = why;
    if (!groups_.empty()) facts[fact::positions] = positions();
  }

 private:
  static constexpr std::size_t most_groups = 8;

  // The ranks that were in one region, and the time for which all of them had been.
  struct Group {
    Position position;
    std::vector<int> ranks;
  };

  [[nodiscard]] std::string missing(int job_size) const {
    constexpr std::size_t most_ranges = 64;
    RankList list;
    int rank = 0;
    for (const bool present : is_present_) {
      if (!present) list.add(rank, rank);
      ++rank;
    }
    list.add(rank, job_size - 1);
    if (list.count() == 0) return {};
    return list.in_words(most_ranges) + (list.count() == 1 ? " is missing" : " are missing");
  }

  // The largest groups come first. Of too many groups, the middle ones are left out, since the rank
  // that holds up a job is mostly in a group of its own.
  [[nodiscard]] std::string positions() const {
    std::map<std::pair<long long, int>, const Group*> by_size;
    for (const auto& [path, group] : groups_)
      by_size[{-std::ssize(group.ranks), std::ranges::min(group.ranks)}] = &group;
    std::string text;
    std::size_t place = 0;
    std::size_t left_out = 0;
    for (const auto& [key, group] : by_size) {
      ++place;
      if (place > most_groups / 2 && place + most_groups / 2 <= by_size.size()) {
        left_out += group->ranks.size();
        continue;
      }
      RankList list;
      for (const int rank : std::set<int>{group->ranks.begin(), group->ranks.end()})
        list.add(rank, rank);
      add_to_list(text, "; ",
                  concat({list.in_words(most_groups), " ", group->position.in_words()}));
    }
    return left_out == 0 ? text : concat({text, "; ", std::to_string(left_out), " more elsewhere"});
  }

  std::vector<bool> is_present_;  // By rank.
  int present_ = 0;
  std::set<std::string> reasons_;
  std::map<std::string, Group> groups_;  // By path.
};

}  // namespace papiary::detail
