#include "core/graph/passes/widen_halves.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/base/interrupt.h"
#include "core/graph/ir/dtype_rules.h"
#include "core/graph/ir/narrow_constants.h"
#include "core/graph/ir/value_types.h"
#include "core/graph/passes/conversion.h"
#include "core/graph/passes/gelu_constants.h"
#include "core/graph/passes/rewriter.h"
#include "core/ops/catalog.h"

namespace tenon {
namespace {

// How a value that is declared as f16 or bf16 is held: as that, or as f32.
enum class Width { kNarrow, kWide };

constexpr DTypeSet kExactInHalves = {DType::kBool, DType::kU8, DType::kI8};

absl::StatusOr<Operator> WithDType(std::string_view op_name, std::vector<Attribute> attributes,
                                   const std::string& name, DType dtype) {
  std::erase_if(attributes, [&](const Attribute& attribute) { return attribute.name == name; });
  attributes.push_back({name, static_cast<int64_t>(dtype)});
  return MakeOperator(op_name, attributes);
}

class Widener {
 public:
  Widener(Graph& graph, std::span<const ValueType> inputs, const AllocatorPtr& allocator,
          Evaluator evaluate)
      : graph_(graph),
        allocator_(allocator),
        evaluate_(evaluate),
        declared_(InferTypes(graph, inputs)),
        widths_(declared_.size(), Width::kNarrow),
        twins_(declared_.size(), kNoValue) {}

  // `crossing` is the width of the outputs, and of all inputs but the last, which a subgraph
  // captures.
  absl::Status Run(Width crossing, std::span<const Width> captured, bool is_subgraph) {
    const size_t stated = graph_.inputs.size() - captured.size();
    for (size_t i = 0; i < graph_.inputs.size(); ++i) {
      widths_[graph_.inputs[i].value] = i < stated ? crossing : captured[i - stated];
    }
    for (Node& node : std::exchange(graph_.nodes, {})) {
      TENON_RETURN_IF_ERROR(CheckInterrupt());
      const absl::Status status = Rewrite(node);
      if (!status.ok()) return Within(node.Describe(), status);
      if (node.op.valid()) graph_.nodes.push_back(std::move(node));
    }
    for (Port& port : graph_.outputs) {
      // A Loop that makes no trips takes its outputs' dtypes from here.
      if (!IsUnknown(port.value) && is_subgraph) port.dtype = HeldDType(port.value, crossing);
      TENON_ASSIGN_OR_RETURN(port.value, As(crossing, port.value));
    }
    FreeUnreadConstants();
    return RestoreGeluConstants(graph_, stored_as_, allocator_);
  }

 private:
  bool IsHalf(ValueId value) const {
    return value != kNoValue && kHalfFloats.contains(declared_[value].dtype);
  }
  bool IsUnknown(ValueId value) const { return value != kNoValue && !declared_[value].known(); }
  DType HeldDType(ValueId value, Width width) const {
    return IsHalf(value) && width == Width::kWide ? DType::kF32 : declared_[value].dtype;
  }

  // The value itself, or its twin of the other width, which is made on first need.
  absl::StatusOr<ValueId> As(Width width, ValueId value) {
    if (!IsHalf(value) || widths_[value] == width) return value;
    if (twins_[value] != kNoValue) return twins_[value];
    ValueType target = declared_[value];
    target.dtype = HeldDType(value, width);
    const Value source = graph_.values[value];
    const std::string name = absl::StrCat(source.name, "/", target.dtype);
    if (!source.constant.present() || IsLargeHalfConstant(source.constant.view())) {
      TENON_ASSIGN_OR_RETURN(twins_[value], AppendConversion(graph_, value, target, name));
      return twins_[value];
    }
    // Here and not by folding, which has a budget and may be turned off.
    TENON_ASSIGN_OR_RETURN(Tensor converted, CastConstant(source.constant, target.dtype));
    twins_[value] = static_cast<ValueId>(graph_.values.size());
    graph_.values.push_back({name, std::move(converted)});
    if (width == Width::kWide) stored_as_[twins_[value]] = declared_[value].dtype;
    return twins_[value];
  }

  absl::StatusOr<Tensor> CastConstant(const Tensor& constant, DType dtype) const {
    TENON_ASSIGN_OR_RETURN(const Operator cast, WithDType("Cast", {}, "to", dtype));
    TENON_ASSIGN_OR_RETURN(const std::vector<Tensor> outputs, evaluate_(cast, {&constant, 1}, 1));
    return outputs[0];
  }

  absl::Status Rewrite(Node& node) {
    if (!node.bodies.empty()) return RewriteControlFlow(node);
    if ((Is(node, "Cast") || Is(node, "CastLike")) && !IsUnknown(node.outputs[0])) {
      return RewriteCast(node);
    }
    const auto is_half = [&](ValueId value) { return IsHalf(value); };
    if (std::ranges::none_of(node.inputs, is_half) && std::ranges::none_of(node.outputs, is_half))
      return absl::OkStatus();
    const Width width =
        NeedsDeclaredDTypes(node) || OnlyMovesNarrowValues(node) ? Width::kNarrow : Width::kWide;
    // These state the dtype of what they pass on. Others, such as EyeLike, make it from nothing.
    const bool dequantizes = Is(node, "DequantizeLinear") || Is(node, "DequantizePacked");
    if ((dequantizes || Is(node, "SequenceEmpty")) && width == Width::kWide &&
        IsHalf(node.outputs[0])) {
      TENON_ASSIGN_OR_RETURN(node.op,
                             WithDType(node.op.name(), node.op.attributes(),
                                       dequantizes ? "output_dtype" : "dtype", DType::kF32));
    }
    ValueTypes held = InputTypes(node, declared_);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      ValueId& input = node.inputs[i];
      if (!IsHalf(input)) continue;
      const Width wanted = node.op.def().input(i).Is(kLayoutOnly) ? widths_[input] : width;
      held[i].dtype = HeldDType(input, wanted);
      TENON_ASSIGN_OR_RETURN(input, As(wanted, input));
    }
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (IsHalf(node.outputs[i]) && OutputType(node.op, held, i).dtype == DType::kF32) {
        widths_[node.outputs[i]] = Width::kWide;
      }
    }
    return absl::OkStatus();
  }

  // Also where an operand's dtype is unknown, and so may be a half, and where the operands' dtypes
  // clash, which widening would hide.
  bool NeedsDeclaredDTypes(const Node& node) const {
    if (node.op.def().Is(kUserDefined) || Is(node, "BitCast")) return true;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (IsUnknown(node.inputs[i])) return true;
      if (node.inputs[i] == kNoValue || !node.op.def().input(i).Is(kLikeFirst)) continue;
      if (declared_[node.inputs[i]].dtype != declared_[node.inputs[0]].dtype) return true;
    }
    return false;
  }

  bool OnlyMovesNarrowValues(const Node& node) const {
    const OpDef& def = node.op.def();
    const auto is_wide = [&](ValueId value) {
      return IsHalf(value) && widths_[value] == Width::kWide;
    };
    return (def.Is(kExact) || def.alias != nullptr) && !Is(node, "CastUp") &&
           IsHalf(node.outputs[0]) && std::ranges::none_of(node.inputs, is_wide);
  }

  absl::Status RewriteCast(Node& node) {
    const ValueId output = node.outputs[0];
    ValueId input = node.inputs[0];
    const DType from = declared_[input].dtype;
    const DType to = declared_[output].dtype;
    // An unnamed value is inside a decomposed operator, whose Casts are not the model's.
    const bool rounds = !graph_.values[output].name.empty() && !kExactInHalves.contains(from);
    widths_[output] = from == to ? widths_[input] : rounds ? Width::kNarrow : Width::kWide;
    const DType result = HeldDType(output, widths_[output]);

    DType held = HeldDType(input, widths_[input]);
    if (IsHalf(input) && result == DType::kF32 &&
        !IsLargeHalfConstant(graph_.values[input].constant.view())) {
      held = result;
      TENON_ASSIGN_OR_RETURN(input, As(Width::kWide, input));
    }
    node.inputs = {input};
    const Tensor constant = graph_.values[input].constant;
    if (IsHalf(output) && constant.present() && constant.view().count() == 1) {
      // A literal, as some exporters write them. RestoreGeluConstants must see its value.
      TENON_ASSIGN_OR_RETURN(graph_.values[output].constant, CastConstant(constant, result));
      node.op = Operator();
    } else if (held == result && kPlainDTypes.contains(result)) {
      TENON_ASSIGN_OR_RETURN(node.op, MakeOperator("Identity"));
    } else {
      TENON_ASSIGN_OR_RETURN(node.op, WithDType("Cast", node.op.attributes(), "to", result));
    }
    return absl::OkStatus();
  }

  absl::Status RewriteControlFlow(Node& node) {
    const ValueTypes inputs = InputTypes(node, declared_);
    const size_t stated = node.inputs.size() - node.captures;
    // A value of unknown dtype may be a half, and all that can take its place must then be too.
    bool all_known = std::ranges::none_of(std::span(node.inputs).first(stated),
                                          [&](ValueId value) { return IsUnknown(value); });
    std::vector<Widener> bodies;
    bodies.reserve(node.bodies.size());
    for (Graph& body : node.bodies) {
      const Widener& inner =
          bodies.emplace_back(body, BodyInputTypes(node, body, inputs), allocator_, evaluate_);
      for (const Port& port : body.outputs) all_known &= !inner.IsUnknown(port.value);
    }
    const Width crossing = all_known ? Width::kWide : Width::kNarrow;
    // A subgraph widens large constants itself, as it may be able to leave them narrow.
    std::vector<Width> captured;
    for (const ValueId value : std::span(node.inputs).subspan(stated)) {
      const bool is_large = IsLargeHalfConstant(graph_.values[value].constant.view());
      captured.push_back(is_large ? Width::kNarrow : Width::kWide);
    }
    for (Widener& body : bodies)
      TENON_RETURN_IF_ERROR(body.Run(crossing, captured, /*is_subgraph=*/true));
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      TENON_ASSIGN_OR_RETURN(node.inputs[i],
                             As(i < stated ? crossing : captured[i - stated], node.inputs[i]));
    }
    for (const ValueId output : node.outputs) widths_[output] = crossing;
    return absl::OkStatus();
  }

  void FreeUnreadConstants() {
    std::vector<bool> read(graph_.values.size());
    for (const Port& port : graph_.outputs) read[port.value] = true;
    for (const Node& node : graph_.nodes) {
      for (const ValueId input : node.inputs) {
        if (input != kNoValue) read[input] = true;
      }
    }
    for (size_t value = 0; value < twins_.size(); ++value) {
      if (twins_[value] != kNoValue && !read[value]) graph_.values[value].constant = {};
    }
  }

  Graph& graph_;
  const AllocatorPtr& allocator_;
  Evaluator evaluate_;

  // These three are by the ValueIds that the graph came with.
  ValueTypes declared_;
  std::vector<Width> widths_;
  std::vector<ValueId> twins_;
  std::unordered_map<ValueId, DType> stored_as_;
};

}  // namespace

absl::Status WidenHalves(Graph& graph, const AllocatorPtr& allocator, Evaluator evaluate) {
  // Only dtypes matter here.
  ValueTypes inputs = DeclaredInputTypes(graph);
  for (ValueType& input : inputs) input.shape.reset();
  return Widener(graph, inputs, allocator, evaluate).Run(Width::kNarrow, {}, /*is_subgraph=*/false);
}

}  // namespace tenon
