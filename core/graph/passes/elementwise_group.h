// The elementwise nodes that serve one result and nothing else, and so can be one program.
#ifndef TENON_CORE_GRAPH_PASSES_ELEMENTWISE_GROUP_H_
#define TENON_CORE_GRAPH_PASSES_ELEMENTWISE_GROUP_H_

#include <optional>
#include <span>
#include <vector>

#include "core/graph/passes/rewriter.h"
#include "core/ops/fused/program_builder.h"

namespace tenon {

// kUndefined unless it is known to be a tensor of one dtype.
DType DTypeOf(const Rewriter& rewriter, ValueId value);

class ElementwiseGroup {
 public:
  // Grows backwards from the node that makes the result. Empty if that is not elementwise.
  ElementwiseGroup(const Rewriter& rewriter, Node& last);

  bool empty() const { return members_.empty(); }
  // In an order in which they can run.
  std::vector<Node*> nodes() const;
  // The nodes outside it whose results it reads, latest first.
  std::span<Node* const> sources() const { return sources_; }

  // Whether the node that makes the value may join, even though its algorithms round differently.
  bool TakesInexact(ValueId value) const;

  // Adds the values that it reads to the operator's `inputs`. The program's input 0 stands for
  // `first`, unless that is kNoValue.
  std::optional<ProgramCode> Compose(std::vector<ValueId>& inputs, ValueId first) const;

 private:
  // What a last place of a value can do to the result. The checker allows a final rounding to go
  // either way, but it could not tell any other jump from a fault.
  enum class Reach { kSmooth, kFinalRounding, kJump };

  struct Member {
    Node* node;
    ProgramCode code;
    Reach operands;
  };

  // Empty unless the group is its only reader, and reads it element by element.
  std::optional<Reach> ReachOf(ValueId value) const;
  bool TryAdd(Node& node, Reach reach);

  const Rewriter& rewriter_;
  std::vector<Member> members_;  // Latest first.
  std::vector<Node*> sources_;
  int instructions_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_PASSES_ELEMENTWISE_GROUP_H_
