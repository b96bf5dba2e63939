#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "papiary/detail/text.hpp"

namespace papiary::detail {

// Ranks in words, as "ranks 0-62, 70". The ranges are added in rising order.
class RankList {
 public:
  void add(int first, int last) {
    if (first > last) return;
    count_ += last - first + 1;
    if (!ranges_.empty() && ranges_.back().second + 1 == first) {
      ranges_.back().second = last;
    } else {
      ranges_.emplace_back(first, last);
    }
  }

  [[nodiscard]] int count() const noexcept { return count_; }

  [[nodiscard]] std::string in_words(std::size_t most_ranges) const {
    std::string text;
    int named = 0;
    for (std::size_t i = 0; i < std::min(ranges_.size(), most_ranges); ++i) {
      const auto [first, last] = ranges_[i];
      add_to_list(text, ", ", decimal(first) + (first < last ? "-" + decimal(last) : ""));
      named += last - first + 1;
    }
    if (named < count_) text += concat({" and ", decimal(count_ - named), " more"});
    return (count_ == 1 ? "rank " : "ranks ") + text;
  }

 private:
  std::vector<std::pair<int, int>> ranges_;
  int count_ = 0;
};

}  // namespace papiary::detail
