#pragma once

// One thread's nodes. Only that thread adds to them, and others may walk their list meanwhile.

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/recording/node.hpp"

namespace papiary::detail {

inline constexpr std::size_t max_region_depth = 1024;

class NodeTree {
 public:
  NodeTree(LogMemory& memory, std::size_t slots)
      : memory_{&memory},
        slots_{slots},
        root_{&memory.make<Node>(memory, "", RegionKind::work, slots, Groups{})} {}

  [[nodiscard]] Node& root() const noexcept { return *root_; }

  [[gnu::always_inline]] static bool is(const Node& node, const Node& parent, const Node& enclosing,
                                        std::string_view name, RegionKind kind) noexcept {
    return node.parent == &parent && node.enclosing == &enclosing && node.key == key_of(name) &&
           node.kind == kind && same_middle(node.name, name);
  }

  // Null if the node would lie too deep. `groups` is what a new node expects to be counted.
  Node* find_or_create(const Node& parent, Node& enclosing, std::string_view name, RegionKind kind,
                       Groups groups) {
    for (std::size_t at = hash(&parent, &enclosing, name);; ++at) {
      Node* const known = table_[at & mask_];
      if (known == nullptr) return create(parent, enclosing, name, kind, groups);
      if (is(*known, parent, enclosing, name, kind)) return known;
    }
  }

  void note_stray_end(std::string_view name, Groups groups) {
    constexpr std::size_t more_than_a_report_lists = 101;
    if (stray_ends_ == more_than_a_report_lists) return;
    Node& node = *find_or_create(*root_, *root_, name, RegionKind::work, groups);
    if ((node.faults.fetch_or(stray_end) & stray_end) == 0) ++stray_ends_;
  }

  void forget_visits(Groups groups) noexcept {
    stray_ends_ = 0;
    for (Node* node = root_; node != nullptr; node = node->next) {
      node->forget_visits(groups);
      node->faults &= end_in_doubt;
    }
  }

 private:
  // Open addressing, so that a region costs the same among any number of others. The place is the
  // top bits of a product, since only those depend on every byte.
  [[gnu::always_inline]] std::size_t hash(const Node* parent, const Node* enclosing,
                                          std::string_view name) const noexcept {
    const NameKey key = key_of(name);
    const auto mix = [](std::uint64_t state, std::uint64_t word) {
      return (std::rotl(state, 32) ^ word) * 0x9e3779b97f4a7c15;
    };
    const auto number = [](const Node* node) { return reinterpret_cast<std::uintptr_t>(node); };
    std::uint64_t state = mix(number(parent) + 8 * number(enclosing), key.head);
    for (std::size_t at = 8; at + 8 < key.size; at += 8) {
      state = mix(state, load_word<std::uint64_t>(name.data() + at));
    }
    return mix(state, key.tail) >> std::countl_zero(mask_);
  }

  [[gnu::noinline]] Node* create(const Node& parent, Node& enclosing, std::string_view name,
                                 RegionKind kind, Groups groups) {
    const std::size_t depth = std::max(parent.depth, enclosing.depth) + 1;
    if (depth > max_region_depth) {
      enclosing.faults |= too_deep;
      return nullptr;
    }
    if (4 * (last_->position + 1) > mask_) grow();
    Node& node = memory_->make<Node>(*memory_, name, kind, slots_, groups);
    node.parent = &parent;
    node.enclosing = &enclosing;
    node.depth = depth;
    node.position = last_->position + 1;
    place(node);
    enclosing.add_child(node);
    last_->next.store(&node, std::memory_order_release);
    return last_ = &node;
  }

  void grow() {
    const std::vector<Node*> old = std::exchange(table_, std::vector<Node*>(2 * table_.size()));
    mask_ = table_.size() - 1;
    for (Node* const node : old) {
      if (node != nullptr) place(*node);
    }
  }

  void place(Node& node) noexcept {
    std::size_t at = hash(node.parent, node.enclosing, node.name);
    while (table_[at & mask_] != nullptr) ++at;
    table_[at & mask_] = &node;
  }

  std::size_t mask_ = 255;
  std::vector<Node*> table_ = std::vector<Node*>(mask_ + 1);
  LogMemory* memory_;
  std::size_t slots_;
  Node* root_;
  Node* last_ = root_;
  std::size_t stray_ends_ = 0;
};

}  // namespace papiary::detail
