#include "core/graph/decompose/decompose.h"

#include <array>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "core/base/counted.h"
#include "core/base/interrupt.h"
#include "core/graph/decompose/parts.h"
#include "core/graph/ir/footprint.h"
#include "core/ops/fused/composite.h"

namespace tenon {
namespace {

void NegativeLogLikelihood(Parts& parts, ValueId scores) {
  ValueId target = parts.Cast(parts.input(1), DType::kI64);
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
      return parts.Emit("ReduceSum", {parts.Cast(value, DType::kF64)}, {{"keepdims", int64_t{0}}});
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
  const ValueId size = parts.Cast(parts.input(0), DType::kF64);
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
  parts.SetOutput(0, parts.Cast(parts.Emit("Sum", summands), parts.op().Type("output_datatype")));
}

void HammingWindow(Parts& parts) {
  CosineWindow(parts, {parts.op().Float("alpha"), -parts.op().Float("beta"), 0});
}

void Gated(Parts& parts, const char* activation) {
  const ValueId gate = parts.Emit(activation, {parts.input(0)}, parts.op().attributes());
  parts.SetOutput(0, parts.Emit("Mul", {gate, parts.input(1)}));
}

void CenterCropPad(Parts& parts) {
  const ValueId axes = parts.op().Has("axes") ? parts.Ints(parts.op().Ints("axes")) : kNoValue;
  ValueId lengths = parts.Emit("Shape", {parts.input(0)});
  if (axes != kNoValue) lengths = parts.Emit("Gather", {lengths, axes});
  const ValueId growth = parts.Emit("Sub", {parts.Cast(parts.input(1), DType::kI64), lengths});
  // Division truncates, so an odd element is added, or cropped, at the end.
  const ValueId before = parts.Emit("Div", {growth, parts.Int(2)});
  const ValueId pads =
      parts.Emit("Concat", {before, parts.Emit("Sub", {growth, before})}, {{"axis", int64_t{0}}});
  parts.SetOutput(0, parts.Emit("Pad", {parts.input(0), pads, kNoValue, axes}));
}

void RandomInShape(Parts& parts, const char* like) {
  const ValueId model =
      parts.Emit("Expand", {parts.Real(0, DType::kBool), parts.Ints(parts.op().Ints("shape"))});
  parts.SetOutput(0, parts.Emit(like, {model}, parts.AttributesWithout("shape")));
}

void Bernoulli(Parts& parts) {
  const ValueId chance = parts.Cast(parts.input(0), DType::kF64);
  const ValueId drawn = parts.Emit("RandomUniformLike", {chance}, parts.AttributesWithout("dtype"));
  const ValueId hit = parts.Emit("Less", {drawn, chance});
  parts.SetOutput(0, parts.op().Has("dtype") ? parts.Cast(hit, parts.op().Type("dtype"))
                                             : parts.Emit("CastLike", {hit, parts.input(0)}));
}

void FlexAttention(Parts& parts) {
  const ValueId q = parts.input(0);
  const auto lengths = [&](ValueId value, int64_t start, int64_t end) {
    return parts.Emit("Shape", {value}, {{"start", start}, {"end", end}});
  };
  const auto joined = [&](std::vector<ValueId> lists) {
    return parts.Emit("Concat", std::move(lists), {{"axis", int64_t{0}}});
  };

  const auto precise = [&](ValueId value) {
    return parts.op().Has("softmax_precision")
               ? parts.Cast(value, parts.op().Type("softmax_precision"))
               : parts.Emit("CastUp", {value});
  };
  // Each head of K or V meets the queries of its whole group as rows of one matrix.
  const auto multiply = [&](ValueId left, ValueId right) {
    const ValueId grouped = parts.Emit(
        "Reshape", {left, joined({lengths(right, 0, 2), parts.Int(-1), lengths(left, 3, 4)})});
    return parts.Emit("Reshape", {parts.Emit("MatMul", {grouped, right}),
                                  joined({lengths(q, 0, 3), lengths(right, 3, 4)})});
  };
  const ValueId keys = parts.Emit("Transpose", {precise(parts.input(1))},
                                  {{"perm", std::vector<int64_t>{0, 1, 3, 2}}});
  const ValueId scale =
      parts.op().Has("scale")
          ? parts.Real(parts.op().Float("scale"))
          : parts.Emit("Pow", {parts.Cast(lengths(q, 3, 4), DType::kF64), parts.Real(-0.5)});
  const ValueId scores =
      parts.Emit("Mul", {multiply(precise(q), keys), parts.Emit("CastLike", {scale, keys})});
  const ValueId weights = parts.Inline(1, parts.Emit("Softmax", {parts.Inline(0, scores)}));
  parts.SetOutput(0, parts.Emit("CastLike", {multiply(weights, precise(parts.input(2))), q}));
}

constexpr Recipe kRecipes[] = {
    {"NegativeLogLikelihoodLoss",
     [](Parts& parts) { NegativeLogLikelihood(parts, parts.input(0)); }},
    {"SoftmaxCrossEntropyLoss", SoftmaxCrossEntropy},
    {"HannWindow", [](Parts& parts) { CosineWindow(parts, {0.5, -0.5, 0}); }},
    {"HammingWindow", HammingWindow},
    {"BlackmanWindow", [](Parts& parts) { CosineWindow(parts, {0.42, -0.5, 0.08}); }},
    {"GeGLU", [](Parts& parts) { Gated(parts, "Gelu"); }},
    {"SwiGLU", [](Parts& parts) { Gated(parts, "Swish"); }},
    {"CenterCropPad", CenterCropPad},
    {"Bernoulli", Bernoulli},
    {"RandomNormal", [](Parts& parts) { RandomInShape(parts, "RandomNormalLike"); }},
    {"RandomUniform", [](Parts& parts) { RandomInShape(parts, "RandomUniformLike"); }},
    {"ai.onnx.preview.FlexAttention", FlexAttention},
};

absl::Status AppendParts(const Node& node, Graph& graph, const AllocatorPtr& allocator,
                         Reservation& memory) {
  const size_t nodes_before = graph.nodes.size();
  const size_t values_before = graph.values.size();
  Parts parts(node, graph, allocator);
  for (const std::span<const Recipe> recipes :
       {std::span<const Recipe>(kRecipes), MicrosoftRecipes()}) {
    for (const Recipe& recipe : recipes) {
      if (node.op.name() == recipe.op_name) recipe.write(parts);
    }
  }
  TENON_RETURN_IF_ERROR(parts.status());
  size_t bytes = (graph.values.size() - values_before) * sizeof(Value);
  for (const Node& part : std::span(graph.nodes).subspan(nodes_before)) bytes += Footprint(part);
  return memory.Add(allocator, bytes);
}

absl::Status DecomposeAll(Graph& graph, const AllocatorPtr& allocator, Reservation& memory) {
  std::vector<Node> nodes = std::exchange(graph.nodes, {});
  graph.nodes.reserve(nodes.size());
  for (Node& node : nodes) {
    TENON_RETURN_IF_ERROR(CheckInterrupt());
    absl::Status status;
    for (Graph& body : node.bodies) {
      if (status.ok()) status = DecomposeAll(body, allocator, memory);
    }
    const bool composite = IsComposite(node.op.def());
    if (status.ok() && composite) status = AppendParts(node, graph, allocator, memory);
    if (!status.ok()) return Within(node.Describe(), status);
    if (!composite) graph.nodes.push_back(std::move(node));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Decompose(Graph& graph, const AllocatorPtr& allocator) {
  // A node may become dozens, so they are counted as they come.
  Reservation memory;
  TENON_RETURN_IF_ERROR(memory.Add(allocator, Footprint(graph)));
  return DecomposeAll(graph, allocator, memory);
}

}  // namespace tenon
