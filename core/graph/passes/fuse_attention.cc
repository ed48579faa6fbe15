// Finds MatMul(Softmax(MatMul(Q * a, K * b) * scale + mask), V), in which each factor and the mask
// may be missing, and NaN after the Softmax may be replaced by 0.
#include <algorithm>
#include <cmath>
#include <vector>

#include "core/graph/passes/passes.h"
#include "core/ops/nn/attention.h"

namespace tenon {
namespace {

using enum FusedAttentionParams::Input;

// Walks up from the last MatMul. Each step takes the nodes that make `value_`, if they are there.
class Matcher {
 public:
  Matcher(const Rewriter& rewriter, Node& last)
      : rewriter_(rewriter), value_(last.inputs[0]), parts_{&last} {
    fusion_.SetInput(kValue, last.inputs[1]);
  }

  bool Match() {
    TakeGuard();
    if (!TakeSoftmax()) return false;
    TakeMask();
    TakeScale();
    const Node* product = Take(value_, "MatMul");
    if (product == nullptr) return false;
    TakeOperand(product->inputs[0], kQuery, kQueryFactor);
    TakeOperand(product->inputs[1], kKey, kKeyFactor);
    // An operand that is also an inner value would be gone.
    return std::ranges::none_of(parts_, [&](const Node* part) {
      return std::ranges::count(fusion_.inputs, part->outputs[0]) != 0;
    });
  }

  // They lie in one list, in an order in which they can run.
  std::vector<Node*> parts() {
    std::ranges::sort(parts_);
    return parts_;
  }
  const Rewriter::Fusion& fusion() const { return fusion_; }

 private:
  Node* Take(ValueId value, std::string_view op_name) {
    Node* node = rewriter_.Producer(value, op_name);
    if (node != nullptr) parts_.push_back(node);
    return node;
  }

  void TakeGuard() {
    const Node* where = rewriter_.Producer(value_, "Where");
    const Node* test = where != nullptr ? rewriter_.Producer(where->inputs[0], "IsNaN") : nullptr;
    if (test == nullptr || test->inputs[0] != where->inputs[2] ||
        rewriter_.Scalar(where->inputs[1], 1) != 0.0)
      return;
    Take(Take(value_, "Where")->inputs[0], "IsNaN");
    value_ = where->inputs[2];
    fusion_.attributes.push_back({"zero_if_hidden", int64_t{1}});
  }

  // Before opset 13 it is spelled on a matrix, between a Flatten and a Reshape.
  bool TakeSoftmax() {
    const Node* reshape = Take(value_, "Reshape");
    const Node* softmax = Take(reshape != nullptr ? reshape->inputs[0] : value_, "Softmax");
    if (softmax == nullptr) return false;
    const Node* first = softmax;
    if (reshape != nullptr) {
      first = Take(softmax->inputs[0], "Flatten");
      const Node* shape = Take(reshape->inputs[1], "Shape");
      if (first == nullptr || shape == nullptr || shape->inputs != first->inputs ||
          shape->op.Int("start") != 0 || shape->op.Has("end") || softmax->op.Int("axis") != -1)
        return false;
    }
    value_ = first->inputs[0];
    fusion_.attributes.push_back({"axis", first->op.Int("axis")});
    return true;
  }

  // The side of a Mul or Div that is a plain number, or -1.
  int ConstantSide(const Node* node) const {
    if (node == nullptr || !(Is(*node, "Mul") || Is(*node, "Div"))) return -1;
    for (const int side : {1, Is(*node, "Mul") ? 0 : 1}) {
      if (std::isnormal(static_cast<float>(rewriter_.Scalar(node->inputs[side], 3).value_or(0))))
        return side;
    }
    return -1;
  }

  bool IsScores(ValueId value) const {
    const Node* node = rewriter_.Producer(value);
    const int side = ConstantSide(node);
    return rewriter_.Producer(side < 0 ? value : node->inputs[1 - side], "MatMul") != nullptr;
  }

  void TakeMask() {
    const Node* add = Take(value_, "Add");
    if (add == nullptr) return;
    const size_t side = IsScores(add->inputs[0]) ? 0 : 1;
    value_ = add->inputs[side];
    fusion_.SetInput(kMask, add->inputs[1 - side]);
  }

  void TakeScale() {
    Node* node = rewriter_.Producer(value_);
    const int side = ConstantSide(node);
    if (side < 0) return;
    const double number = rewriter_.Scalar(node->inputs[side], 3).value_or(1);
    fusion_.attributes.push_back(
        {"scale", static_cast<float>(Is(*node, "Mul") ? number : 1 / number)});
    parts_.push_back(node);
    value_ = node->inputs[1 - side];
  }

  // Exporters work the factor out from the shape, ending in a Sqrt, when that is not fixed.
  void TakeOperand(ValueId value, size_t input, size_t factor) {
    const Node* mul = rewriter_.Producer(value, "Mul");
    if (mul != nullptr && rewriter_.Readers(value) == 1 &&
        (ConstantSide(mul) == 1 || rewriter_.Producer(mul->inputs[1], "Sqrt") != nullptr)) {
      Take(value, "Mul");
      fusion_.SetInput(factor, mul->inputs[1]);
      value = mul->inputs[0];
    }
    fusion_.SetInput(input, value);
  }

  const Rewriter& rewriter_;
  ValueId value_;
  std::vector<Node*> parts_;
  Rewriter::Fusion fusion_ = {.op_name = "FusedAttention", .falls_back = true};
};

}  // namespace

absl::Status FuseAttention(Rewriter& rewriter) {
  for (Node& node : rewriter.nodes()) {
    if (!Is(node, "MatMul")) continue;
    Matcher matcher(rewriter, node);
    if (matcher.Match()) TENON_RETURN_IF_ERROR(rewriter.Fuse(matcher.parts(), matcher.fusion()));
  }
  return absl::OkStatus();
}

}  // namespace tenon
