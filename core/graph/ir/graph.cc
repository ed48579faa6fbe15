#include "core/graph/ir/graph.h"

#include "absl/strings/str_join.h"

namespace tenon {

std::string Node::Describe() const { return absl::StrCat("node '", name, "' (", Label(), ")"); }

std::string Node::Label() const {
  if (replaced.empty()) return op.valid() ? std::string(op.name()) : unsupported_op;
  return absl::StrJoin(replaced, "+",
                       [](std::string* out, const Node& node) { out->append(node.Label()); });
}

}  // namespace tenon
