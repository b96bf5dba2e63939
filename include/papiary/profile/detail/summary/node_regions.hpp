#pragma once

// Which region of the report each node of a thread belongs to.

#include <cstddef>
#include <unordered_map>

#include "papiary/profile/detail/recording/node.hpp"
#include "papiary/profile/detail/report/tree_builder.hpp"

namespace papiary::detail {

// Regions that were entered after a missing end are listed beside the region that lacks its end.
// That also folds the repeats of such a region, in a loop, into one row.
inline const Node& beyond_lost_ends(const Node& node, const Node* Node::* link,
                                    bool unconfirmed) noexcept {
  const Node* around = node.*link;
  while (unconfirmed && (around->faults & (never_ended | end_in_doubt)) != 0)
    around = around->*link;
  return *around;
}

inline const Node& meant_enclosing(const Node& node) noexcept {
  return beyond_lost_ends(node, &Node::enclosing, node.unconfirmed);
}

class NodeRegions {
 public:
  NodeRegions(TreeBuilder& builder, RootLayout layout) : builder_{builder}, layout_{layout} {}

  // A node gets a region only if something is to be said of the node, or of a node inside.
  std::size_t region_of(const Node& node) {
    if (node.depth == 0) return TreeBuilder::top;
    std::size_t& known = regions_[&node];
    if (known == TreeBuilder::top) known = builder_.region(parent_of(node), node.name, node.kind);
    return known;
  }

  std::size_t parent_of(const Node& node) {
    if (node.kind == RegionKind::root) return TreeBuilder::top;
    const Node* const leader = node.team_leader;
    const Node& parent =
        beyond_lost_ends(node, &Node::parent, (leader != nullptr ? *leader : node).unconfirmed);
    if (parent.depth > 0 && parent.kind != RegionKind::root) return region_of(parent);
    // The outermost regions of all threads are listed together, so a team's visits get one row.
    return layout_ == RootLayout::inside
               ? builder_.region(TreeBuilder::top, root_name(layout_), RegionKind::root)
               : TreeBuilder::top;
  }

 private:
  TreeBuilder& builder_;
  RootLayout layout_;
  std::unordered_map<const Node*, std::size_t> regions_;
};

}  // namespace papiary::detail
