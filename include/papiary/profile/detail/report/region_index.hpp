#pragma once

#include <bit>
#include <cstddef>
#include <string_view>
#include <vector>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

// Finds a region by its parent and its name. Regions are numbered from 1, in the order in which
// they are added. The index keeps no names: `name_at(id)` gives them.
class RegionIndex {
 public:
  static constexpr std::size_t top = 0;  // The parent of the outermost regions.

  [[nodiscard]] std::size_t parent(std::size_t id) const noexcept {
    return entries_[id - 1].parent;
  }

  // `top` if there is no such region.
  template <class NameOf>
  [[nodiscard]] std::size_t find(std::size_t parent, std::string_view name, NameOf name_at) const {
    if (table_.empty()) return top;
    const std::size_t hash = hash_of(parent, name);
    for (std::size_t at = hash;; ++at) {
      const std::size_t id = table_[at & (table_.size() - 1)];
      if (id == top) return top;
      const Entry& entry = entries_[id - 1];
      if (entry.hash == hash && entry.parent == parent && name_at(id) == name) return id;
    }
  }

  std::size_t add(std::size_t parent, std::string_view name) {
    reserve(entries_.size() + 1);
    entries_.push_back({hash_of(parent, name), parent});
    place(entries_.size());
    return entries_.size();
  }

  void reserve(std::size_t size) {
    if (2 * size <= table_.size()) return;
    table_.assign(std::bit_ceil(2 * size), top);
    entries_.reserve(table_.size() / 2);
    for (std::size_t id = 1; id <= entries_.size(); ++id) place(id);
  }

 private:
  struct Entry {
    std::size_t hash;
    std::size_t parent;
  };

  static std::size_t hash_of(std::size_t parent, std::string_view name) noexcept {
    return std::hash<std::string_view>{}(name) + parent * 0x9e3779b9U;
  }

  void place(std::size_t id) noexcept {
    std::size_t at = entries_[id - 1].hash;
    while (table_[at & (table_.size() - 1)] != top) ++at;
    table_[at & (table_.size() - 1)] = id;
  }

  std::vector<Entry> entries_;
  std::vector<std::size_t> table_;
};

}  // namespace papiary::detail
