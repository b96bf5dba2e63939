#pragma once

// The visits that one thread has open, the innermost on top.

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/recording/node_tree.hpp"
#include "papiary/profile/detail/recording/visit.hpp"

namespace papiary::detail {

class VisitStack {
 public:
  VisitStack(ThreadLog& log, const Mark& functions, Node& root, std::size_t slots)
      : log_{log}, functions_{functions}, slots_{slots} {
    restart(root);
  }

  // For a new tree, while nothing is open.
  void restart(Node& root) {
    root_ = &root;
    top_ = nullptr;
    visits_.clear();
    grow();
  }

  [[nodiscard]] bool empty() const noexcept { return top_->depth_ == 0; }
  [[nodiscard]] Visit& top() const noexcept { return *top_; }
  [[nodiscard]] std::span<const std::unique_ptr<Visit>> open() const noexcept {
    return std::span{visits_}.subspan(1, top_->depth_);
  }

  // The place above the top, if a poll has left it while waiting.
  [[nodiscard]] Visit* last_idle_poll() const noexcept {
    Visit* const last = top_->above_;
    return last != nullptr && last->idle_since != 0 ? last : nullptr;
  }

  // Null if the visit would lie too deep. Without a `parent` the visit nests under the top.
  [[gnu::always_inline]] Visit* push(NodeTree& tree, const Node* parent, std::string_view name,
                                     RegionKind kind, Groups groups) {
    Node& enclosing = *top_->context_;
    if (parent == nullptr) parent = &enclosing;
    // Programs loop, so the node is most likely the one that came next at this depth the last time.
    Visit* const visit = top_->above_;
    if (visit != nullptr && NodeTree::is(*visit->node->successor, *parent, enclosing, name, kind))
        [[likely]]
      return place(*visit, *visit->node->successor, groups);
    return look_up_and_push(tree, *parent, name, kind, groups);
  }

  [[gnu::always_inline]] void pop(Visit& top) noexcept { top_ = top.below_; }

  // Takes off the visits that have ended in the middle of the stack. Later regions nest as if those
  // had never begun, or else regions that keep overlapping would make an endless path.
  void tidy(const Lock& held, NodeTree& tree) noexcept {
    std::size_t kept = 0;
    for (std::size_t i = 1; i <= top_->depth_; ++i) {
      Visit& visit = *visits_[i];
      if (std::exchange(visit.late_end(held).ended, false)) {
        visit.kind = Visit::Kind::scoped;
      } else if (++kept != i) {
        std::swap(visits_[kept], visits_[i]);
        nest_anew(visit, *visits_[kept - 1]->context_, tree);
      }
    }
    link(kept);
  }

  // Takes the top visit off the stack, to live on until its `Region` ends.
  void release_top(const Lock& held, std::shared_ptr<void> profiler) noexcept {
    Visit& visit = top();
    visit.late_end(held).self = std::move(visits_[visit.depth_]);
    visit.late_end(held).profiler = std::move(profiler);
    visits_.erase(visits_.begin() + static_cast<std::ptrdiff_t>(visit.depth_));
    link(visit.depth_ - 1);
  }

 private:
  [[gnu::always_inline]] Visit* place(Visit& visit, Node& node, Groups groups) noexcept {
    node.count_entry();
    visit.node = visit.context_ = &node;
    visit.entry.groups = groups;
    return top_ = &visit;
  }

  [[gnu::noinline]] Visit* look_up_and_push(NodeTree& tree, const Node& parent,
                                            std::string_view name, RegionKind kind, Groups groups) {
    Visit& visit = top_->above_ != nullptr ? *top_->above_ : *grow();
    Node* const node = tree.find_or_create(parent, *top_->context_, name, kind, groups);
    if (node == nullptr) return nullptr;
    visit.node->successor = node;
    return place(visit, *node, groups);
  }

  [[gnu::noinline]] Visit* grow() {
    auto visit = std::make_unique<Visit>(functions_, log_);
    visit->node = visit->context_ = root_;
    visit->entry.values.resize(slots_);
    visits_.push_back(std::move(visit));
    link(top_ != nullptr ? top_->depth_ : 0);
    return visits_.back().get();
  }

  void link(std::size_t top) noexcept {
    for (std::size_t i = 0; i < visits_.size(); ++i) {
      visits_[i]->below_ = i > 0 ? visits_[i - 1].get() : nullptr;
      visits_[i]->above_ = i + 1 < visits_.size() ? visits_[i + 1].get() : nullptr;
      visits_[i]->depth_ = i;
    }
    top_ = visits_[top].get();
  }

  static void nest_anew(Visit& visit, Node& enclosing, NodeTree& tree) noexcept {
    const Node& old = *visit.context_;
    const Node& parent = old.parent == old.enclosing ? enclosing : *old.parent;
    try {
      if (Node* const node =
              tree.find_or_create(parent, enclosing, old.name, old.kind, old.totals.groups()))
        visit.context_ = node;
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the old path will do.
    }
  }

  // The first stands for no region, and spare ones follow the top.
  std::vector<std::unique_ptr<Visit>> visits_;
  Visit* top_ = nullptr;
  Node* root_ = nullptr;
  ThreadLog& log_;
  Mark functions_;
  std::size_t slots_;
};

}  // namespace papiary::detail
