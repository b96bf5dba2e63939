#pragma once

// The visits that one thread has open, the innermost on top.

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/detail/marker.hpp"
#include "papiary/profile/detail/recording/node_tree.hpp"

namespace papiary::detail {

class ThreadLog;
struct Visit;

struct TeamMember {
  pid_t thread = no_thread;
  Visit* visit = nullptr;
};

// What a Region points to.
struct Visit : Mark {
  explicit Visit(const Mark& functions) noexcept : Mark{functions} {}

  ThreadLog* log = nullptr;
  Node* node = nullptr;     // Where its values go.
  Node* context = nullptr;  // What later regions nest under: `node`, until a visit around it ends.
  Groups groups = 0;  // What was read at its entry, and has counted since. If none, see `fault`.
  Fault fault = no_fault;
  bool for_team = false;  // It is this thread's part of another's visit.
  bool begun = false;     // No Region points to it: it ends by its name.
  std::vector<long long> entry;
  Team team{};
  std::vector<TeamMember> members;  // If it is a team's visit, those of the other threads.

  // Its place in the stack, kept so that entering and leaving need no index.
  Visit* below = nullptr;
  Visit* above = nullptr;
  std::size_t depth = 0;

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

  [[nodiscard]] bool empty() const noexcept { return top_->depth == 0; }
  [[nodiscard]] Visit& top() const noexcept { return *top_; }
  [[nodiscard]] std::span<const std::unique_ptr<Visit>> open() const noexcept {
    return std::span{visits_}.subspan(1, top_->depth);
  }

  // Null if it would lie too deep. Without a `parent` it nests under the top.
  [[gnu::always_inline]] Visit* push(NodeTree& tree, const Node* parent, std::string_view name,
                                     Groups groups) {
    Visit& visit = top_->above != nullptr ? *top_->above : *grow();
    Node& enclosing = *top().context;
    Node* const node =
        tree.node(parent != nullptr ? *parent : enclosing, enclosing, name, groups, *visit.node);
    if (node == nullptr) return nullptr;
    node->count_entry();
    top_ = &visit;
    visit.node = visit.context = node;
    visit.groups = groups;
    return &visit;
  }

  [[gnu::always_inline]] void pop(Visit& top) noexcept { top_ = top.below; }

  // Takes off the visits that have ended in its middle. What comes later nests as if they had never
  // been, or regions that keep overlapping would make an endless path.
  void tidy(const Lock& /*held*/, NodeTree& tree) noexcept {
    std::size_t kept = 0;
    for (std::size_t i = 1; i <= top_->depth; ++i) {
      Visit& visit = *visits_[i];
      if (std::exchange(visit.ended, false)) {
        visit.for_team = false;
      } else if (++kept != i) {
        std::swap(visits_[kept], visits_[i]);
        nest_anew(visit, *visits_[kept - 1]->context, tree);
      }
    }
    link(kept);
  }

  // Hands the top over to the Region that points to it.
  void release_top(const Lock& /*held*/, std::shared_ptr<void> profiler) noexcept {
    Visit& visit = top();
    visit.self = std::move(visits_[visit.depth]);
    visit.profiler = std::move(profiler);
    visits_.erase(visits_.begin() + static_cast<std::ptrdiff_t>(visit.depth));
    link(visit.depth - 1);
  }

 private:
  [[gnu::noinline]] Visit* grow() {
    auto visit = std::make_unique<Visit>(functions_);
    visit->log = &log_;
    visit->node = visit->context = root_;
    visit->entry.resize(slots_);
    visits_.push_back(std::move(visit));
    link(top_ != nullptr ? top_->depth : 0);
    return visits_.back().get();
  }

  void link(std::size_t top) noexcept {
    for (std::size_t i = 0; i < visits_.size(); ++i) {
      visits_[i]->below = i > 0 ? visits_[i - 1].get() : nullptr;
      visits_[i]->above = i + 1 < visits_.size() ? visits_[i + 1].get() : nullptr;
      visits_[i]->depth = i;
    }
    top_ = visits_[top].get();
  }

  static void nest_anew(Visit& visit, Node& enclosing, NodeTree& tree) noexcept {
    const Node& old = *visit.context;
    const Node& parent = old.parent == old.enclosing ? enclosing : *old.parent;
    try {
      if (Node* const node = tree.node(parent, enclosing, old.name, old.totals.groups(), enclosing))
        visit.context = node;
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the old path will do.
    }
  }

  std::vector<std::unique_ptr<Visit>>
      visits_;  // The first stands for no region; spare ones follow the top.
  Visit* top_ = nullptr;
  Node* root_ = nullptr;
  ThreadLog& log_;
  Mark functions_;
  std::size_t slots_;
};

}  // namespace papiary::detail
