#include "core/graph/ir/value_types.h"

#include <algorithm>
#include <array>

#include "core/graph/ir/dtype_rules.h"
#include "core/graph/ir/shape_elements.h"
#include "core/ops/schema/symbols.h"

namespace tenon {
namespace {

constexpr auto kUnknownElements = [] {
  std::array<int64_t, kMostElements> elements{};
  elements.fill(kUnknown);
  return elements;
}();

// A number of the reserved range would pass for a symbol.
bool MimicsSymbol(const View& constant) {
  return constant.dtype == DType::kI64 &&
         HasSymbols({constant.as<int64_t>(), static_cast<size_t>(constant.count())});
}

}  // namespace

TypeInference::TypeInference(const Graph& graph, std::span<const ValueType> inputs)
    : graph_(graph) {
  types_.reserve(graph.values.size());
  for (const Value& value : graph.values) types_.push_back({value.constant.view().dtype});
  for (size_t i = 0; i < std::min(inputs.size(), graph.inputs.size()); ++i) {
    ValueType& type = types_[graph.inputs[i].value] = inputs[i].WithoutShape();
    if (inputs[i].shape) SetShape(type, *inputs[i].shape, Port::kFree);
  }
}

void TypeInference::SetShape(ValueType& type, Dims shape, int64_t unknown) {
  for (int64_t& length : shape) {
    if (length == unknown) length = Symbol(symbols_++);
  }
  type.shape = shape;
}

std::optional<Dims> TypeInference::Shape(ValueId value) const {
  const View& constant = graph_.values[value].constant.view();
  if (constant.present()) return constant.shape;
  return value < std::ssize(types_) ? types_[value].shape : std::nullopt;
}

std::optional<std::vector<int64_t>> TypeInference::Elements(ValueId value) const {
  if (const View& constant = graph_.values[value].constant.view(); constant.present()) {
    if (!IsShortList(constant.dtype, constant.shape) || MimicsSymbol(constant)) return std::nullopt;
    return ToIntegers(constant);
  }
  const std::optional<Dims> shape = Shape(value);
  if (!shape || !IsShortList(types_[value].dtype, *shape)) return std::nullopt;
  if (!types_[value].elements.empty()) return types_[value].elements;
  return std::vector(shape->product(), kUnknown);
}

bool TypeInference::MakeOperand(const OperandSpec& spec, ValueId value, View& operand) {
  const bool shaping = spec.Is(kShaping);
  operand = graph_.values[value].constant.view();
  if (operand.present())
    return !shaping || operand.count() > kMostElements || !MimicsSymbol(operand);
  const std::optional<Dims> shape = Shape(value);
  if (!shape) return false;
  const ValueType& type = types_[value];
  operand = {Layout::Dense(type.dtype, *shape)};
  problem_.symbolic |= HasSymbols(*shape);
  if (!shaping || operand.empty()) return true;
  if (!IsShortList(type.dtype, *shape)) return false;
  const int64_t* elements = type.elements.empty() ? kUnknownElements.data() : type.elements.data();
  problem_.symbolic |= HasSymbols({elements, static_cast<size_t>(operand.count())});
  operand.data = const_cast<int64_t*>(elements);  // A View cannot say that it is only read.
  return true;
}

bool TypeInference::Resolve(const Node& node) {
  problem_.symbolic = false;
  operands_.clear();
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    View& operand = operands_.emplace_back();
    if (node.inputs[i] == kNoValue) continue;
    if (!MakeOperand(node.op.def().input(i), node.inputs[i], operand)) return false;
  }
  return problem_.Resolve(node.op, operands_, node.outputs.size()).ok();
}

bool TypeInference::AlwaysAccepts(const Node& node) {
  return Resolve(node) && (!problem_.symbolic || node.op.def().Is(kProvesShapes));
}

const Problem* TypeInference::Visit(const Node& node) {
  if (!node.bodies.empty()) return nullptr;
  if (node.falls_back && !AlwaysAccepts(node)) {
    for (const Node& original : node.replaced) Visit(original);
    return nullptr;
  }
  if (!Resolve(node)) {
    const ValueTypes inputs = InputTypes(node, types_);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      ValueType& type = types_[node.outputs[i]];
      if (!type.shape) type = OutputType(node.op, inputs, i);
    }
    return nullptr;
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    ValueType& type = types_[node.outputs[i]] = {problem_.outputs[i].dtype};
    if (node.op.def().Is(kDataDependentShape)) continue;
    SetShape(type, problem_.outputs[i].shape, kUnknown);
    type.elements = OutputElements(*this, node, problem_, i);
  }
  return &problem_;
}

ValueTypes DeclaredInputTypes(const Graph& graph) {
  ValueTypes types;
  for (const Port& port : graph.inputs) {
    ValueType& type = types.emplace_back(
        ValueType{port.dtype, port.kind == Port::Kind::kSequence, port.optional});
    if (type.known() && port.kind == Port::Kind::kTensor && !port.optional) type.shape = port.shape;
  }
  return types;
}

ValueTypes InputTypes(const Node& node, std::span<const ValueType> types) {
  ValueTypes inputs;
  inputs.reserve(node.inputs.size());
  for (const ValueId value : node.inputs) {
    inputs.push_back(value == kNoValue           ? ValueType{.optional = true}
                     : value < std::ssize(types) ? types[value].WithoutShape()
                                                 : ValueType());
  }
  return inputs;
}

}  // namespace tenon
