#include "core/graph/decompose.h"

#include <array>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "core/graph/rewriter.h"
#include "core/ops/catalog.h"
#include "core/ops/composite.h"

namespace tenon {
namespace {

Attribute To(DType dtype) { return {"to", static_cast<int64_t>(dtype)}; }

// Appends the parts of one node. No shape or dtype is known, so each recipe must suit them all.
// After a failure the calls go on harmlessly, and status() has the first error.
class Parts {
 public:
  Parts(const Node& node, Graph& graph, const AllocatorPtr& allocator)
      : node_(node), graph_(graph), allocator_(allocator) {}

  const Operator& op() const { return node_.op; }
  ValueId input(size_t index) const { return InputOf(node_, index); }
  const absl::Status& status() const { return status_; }

  ValueId Emit(std::string_view name, std::vector<ValueId> inputs,
               const std::vector<Attribute>& attributes = {}) {
    const ValueId output = NewValue(Tensor());
    absl::StatusOr<Operator> part = MakeOperator(name, attributes);
    status_.Update(part.status());
    if (part.ok()) {
      graph_.nodes.push_back({.name = node_.name,
                              .op = *std::move(part),
                              .inputs = std::move(inputs),
                              .outputs = {output}});
    }
    return output;
  }

  // Ignores an optional output that is not wanted.
  void SetOutput(size_t index, ValueId value) {
    if (index >= node_.outputs.size()) return;
    Emit("Identity", {value});
    if (status_.ok()) graph_.nodes.back().outputs = {node_.outputs[index]};
  }

  ValueId Ints(std::span<const int64_t> values) {
    return NewValue(Tensor::FromIntegers(allocator_, DType::kI64, {std::ssize(values)}, values));
  }
  ValueId Int(int64_t value) { return Ints({&value, 1}); }
  ValueId Real(double value) {
    return NewValue(Tensor::FromDoubles(allocator_, DType::kF64, {}, {&value, 1}));
  }
  ValueId RealLike(double value, ValueId model) { return Emit("CastLike", {Real(value), model}); }

 private:
  ValueId NewValue(const absl::StatusOr<Tensor>& constant) {
    status_.Update(constant.status());
    graph_.values.push_back({"", constant.value_or(Tensor())});
    return static_cast<ValueId>(graph_.values.size() - 1);
  }

  const Node& node_;
  Graph& graph_;
  const AllocatorPtr& allocator_;
  absl::Status status_;
};

void NegativeLogLikelihood(Parts& parts, ValueId scores) {
  ValueId target = parts.Emit("Cast", {parts.input(1)}, {To(DType::kI64)});
  ValueId ignored = kNoValue;
  if (parts.op().Has("ignore_index")) {
    ignored = parts.Emit("Equal", {target, parts.Int(parts.op().Int("ignore_index"))});
    target = parts.Emit("Where", {ignored, parts.Int(0), target});
  }
  const auto unless_ignored = [&](ValueId value) {
    return ignored == kNoValue ? value
                               : parts.Emit("Where", {ignored, parts.RealLike(0, scores), value});
  };
  const ValueId picked =
      parts.Emit("GatherElements", {scores, parts.Emit("Unsqueeze", {target, parts.Int(1)})},
                 {{"axis", int64_t{1}}});
  const ValueId weights = unless_ignored(
      parts.input(2) != kNoValue
          ? parts.Emit("Gather", {parts.input(2), target})
          : parts.Emit("Expand", {parts.RealLike(1, scores), parts.Emit("Shape", {target})}));
  // Masked before it is weighted, since an ignored score may be infinite.
  const ValueId unweighted =
      unless_ignored(parts.Emit("Neg", {parts.Emit("Squeeze", {picked, parts.Int(1)})}));
  ValueId loss = parts.Emit("Mul", {unweighted, weights});

  const std::string_view reduction = parts.op().String("reduction");
  if (reduction != "none") {
    // The sums of a half-precision mean could overflow.
    const auto sum = [&](ValueId value) {
      return parts.Emit("ReduceSum", {parts.Emit("Cast", {value}, {To(DType::kF64)})},
                        {{"keepdims", int64_t{0}}});
    };
    loss = reduction == "sum" ? sum(loss) : parts.Emit("Div", {sum(loss), sum(weights)});
    loss = parts.Emit("CastLike", {loss, scores});
  }
  parts.SetOutput(0, loss);
}

void SoftmaxCrossEntropy(Parts& parts) {
  const ValueId log_probabilities =
      parts.Emit("LogSoftmax", {parts.input(0)}, {{"axis", int64_t{1}}});
  NegativeLogLikelihood(parts, log_probabilities);
  parts.SetOutput(1, log_probabilities);
}

// The sum of terms[k] * cos(k * angle), where the angle makes one turn over the window.
void CosineWindow(Parts& parts, const std::array<double, 3>& terms) {
  const ValueId size = parts.Emit("Cast", {parts.input(0)}, {To(DType::kF64)});
  const ValueId period =
      parts.op().Flag("periodic") ? size : parts.Emit("Sub", {size, parts.Real(1)});
  const ValueId turns =
      parts.Emit("Div", {parts.Emit("Range", {parts.Real(0), size, parts.Real(1)}), period});
  std::vector<ValueId> summands;
  for (size_t k = 0; k < terms.size(); ++k) {
    const ValueId angle =
        parts.Emit("Mul", {turns, parts.Real(2 * std::numbers::pi * static_cast<double>(k))});
    summands.push_back(parts.Emit("Mul", {parts.Emit("Cos", {angle}), parts.Real(terms[k])}));
  }
  parts.SetOutput(0, parts.Emit("Cast", {parts.Emit("Sum", summands)},
                                {To(parts.op().Type("output_datatype"))}));
}

void CenterCropPad(Parts& parts) {
  const ValueId axes = parts.op().Has("axes") ? parts.Ints(parts.op().Ints("axes")) : kNoValue;
  ValueId lengths = parts.Emit("Shape", {parts.input(0)});
  if (axes != kNoValue) lengths = parts.Emit("Gather", {lengths, axes});
  const ValueId growth =
      parts.Emit("Sub", {parts.Emit("Cast", {parts.input(1)}, {To(DType::kI64)}), lengths});
  // Division truncates, so an odd element is added, or cropped, at the end.
  const ValueId before = parts.Emit("Div", {growth, parts.Int(2)});
  const ValueId pads =
      parts.Emit("Concat", {before, parts.Emit("Sub", {growth, before})}, {{"axis", int64_t{0}}});
  parts.SetOutput(0, parts.Emit("Pad", {parts.input(0), pads, kNoValue, axes}));
}

constexpr std::pair<const char*, void (*)(Parts&)> kRecipes[] = {
    {"NegativeLogLikelihoodLoss",
     [](Parts& parts) { NegativeLogLikelihood(parts, parts.input(0)); }},
    {"SoftmaxCrossEntropyLoss", SoftmaxCrossEntropy},
    {"HannWindow", [](Parts& parts) { CosineWindow(parts, {0.5, -0.5, 0}); }},
    {"HammingWindow", [](Parts& parts) { CosineWindow(parts, {25.0 / 46, -21.0 / 46, 0}); }},
    {"BlackmanWindow", [](Parts& parts) { CosineWindow(parts, {0.42, -0.5, 0.08}); }},
    {"CenterCropPad", CenterCropPad},
};

}  // namespace

absl::Status Decompose(Graph& graph, const AllocatorPtr& allocator) {
  for (Node& node : std::exchange(graph.nodes, {})) {
    if (!IsComposite(node.op.def())) {
      graph.nodes.push_back(std::move(node));
      continue;
    }
    Parts parts(node, graph, allocator);
    for (const auto& [name, recipe] : kRecipes) {
      if (node.op.name() == name) recipe(parts);
    }
    TENON_RETURN_IF_ERROR(Within(node.Describe(), parts.status()));
  }
  return absl::OkStatus();
}

}  // namespace tenon
