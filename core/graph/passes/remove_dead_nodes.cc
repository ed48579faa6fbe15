#include <algorithm>
#include <span>

#include "core/graph/passes/passes.h"

namespace tenon {

void RemoveDeadNodes(Rewriter& rewriter) {
  const auto is_read = [&](ValueId value) { return rewriter.Readers(value) != 0; };
  // Backwards, so that a removal is seen by the nodes that fed it.
  const std::span<Node> nodes = rewriter.nodes();
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    if (std::ranges::none_of(node->outputs, is_read)) rewriter.Remove(*node);
  }
}

}  // namespace tenon
