#pragma once

// The visits that one thread has open, the innermost on top.

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/recording/node_tree.hpp"

namespace papiary::detail {

class ThreadLog;

// What a Region points to.
struct Visit {
  ThreadLog* log = nullptr;
  Node* node = nullptr;     // Where its values go.
  Node* context = nullptr;  // What later regions nest under: `node`, until a visit around it ends.
  Groups groups = 0;  // What was read at its entry, and has counted since. If none, see `fault`.
  Fault fault = no_fault;
  bool for_team = false;  // It is this thread's part of another's visit.
  std::vector<long long> entry;

  // Guarded by the lock.
  bool ended = false;           // It has ended where it stood, and waits to be taken off the stack.
  std::unique_ptr<Visit> self;  // Once its thread has left the log, it lives until it ends,
  std::shared_ptr<void> profiler;  // and so does what it points to.

  void spoil(Fault why) noexcept {
    groups = 0;
    fault = why;
  }
};

class VisitStack {
 public:
  VisitStack(ThreadLog& log, Node& root, std::size_t slots) : log_{log}, slots_{slots} {
    grow();
    top().context = &root;
  }

  [[nodiscard]] bool empty() const noexcept { return depth_ == 0; }
  [[nodiscard]] Visit& top() const noexcept { return *visits_[depth_]; }
  [[nodiscard]] std::span<const std::unique_ptr<Visit>> open() const noexcept {
    return std::span{visits_}.subspan(1, depth_);
  }

  // Null if it would lie too deep. Without a `parent` it nests under the top.
  [[gnu::always_inline]] Visit* push(NodeTree& tree, const Node* parent, std::string_view name,
                                     Groups groups) {
    if (depth_ + 1 == visits_.size()) [[unlikely]]
      grow();
    Node& enclosing = *top().context;
    Node* const node = tree.node(parent != nullptr ? *parent : enclosing, enclosing, name, groups);
    if (node == nullptr) return nullptr;
    node->count_entry(1);
    Visit& visit = *visits_[++depth_];
    visit.node = visit.context = node;
    visit.groups = groups;
    return &visit;
  }

  [[gnu::always_inline]] void pop() noexcept { visits_[depth_--]->node->count_entry(-1); }

  // Takes off the visits that have ended in its middle. What comes later nests as if they had never
  // been, or regions that keep overlapping would make an endless path.
  void tidy(const Lock& /*held*/, NodeTree& tree) noexcept {
    std::size_t kept = 0;
    for (std::size_t i = 1; i <= depth_; ++i) {
      Visit& visit = *visits_[i];
      if (std::exchange(visit.ended, false)) {
        visit.for_team = false;
      } else if (++kept != i) {
        std::swap(visits_[kept], visits_[i]);
        nest_anew(visit, *visits_[kept - 1]->context, tree);
      }
    }
    depth_ = kept;
  }

  // Hands the top over to the Region that points to it.
  void release_top(const Lock& /*held*/, std::shared_ptr<void> profiler) noexcept {
    Visit& visit = top();
    visit.self = std::move(visits_[depth_]);
    visit.profiler = std::move(profiler);
    visits_.erase(visits_.begin() + static_cast<std::ptrdiff_t>(depth_--));
  }

 private:
  [[gnu::noinline]] void grow() {
    auto visit = std::make_unique<Visit>();
    visit->log = &log_;
    visit->entry.resize(slots_);
    visits_.push_back(std::move(visit));
  }

  static void nest_anew(Visit& visit, Node& enclosing, NodeTree& tree) noexcept {
    const Node& old = *visit.context;
    const Node& parent = old.parent == old.enclosing ? enclosing : *old.parent;
    try {
      if (Node* const node = tree.node(parent, enclosing, old.name, old.totals.groups()))
        visit.context = node;
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the old path will do.
    }
  }

  std::vector<std::unique_ptr<Visit>>
      visits_;  // The first stands for no region; spare ones follow the top.
  std::size_t depth_ = 0;
  ThreadLog& log_;
  std::size_t slots_;
};

}  // namespace papiary::detail
