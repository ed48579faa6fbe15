#include "core/graph/decompose/parts.h"

#include <utility>

#include "core/graph/passes/rewriter.h"
#include "core/ops/catalog.h"

namespace tenon {

ValueId Parts::input(size_t index) const { return InputOf(node_, index); }

bool Parts::Wants(size_t output) const {
  return output < node_.outputs.size() && !graph_.values[node_.outputs[output]].name.empty();
}

std::vector<Attribute> Parts::AttributesWithout(std::string_view name) const {
  std::vector<Attribute> attributes = op().attributes();
  std::erase_if(attributes, [&](const Attribute& attribute) { return attribute.name == name; });
  return attributes;
}

ValueId Parts::Emit(std::string_view name, std::vector<ValueId> inputs,
                    const std::vector<Attribute>& attributes) {
  return EmitMany(1, name, std::move(inputs), attributes).front();
}

std::vector<ValueId> Parts::EmitMany(size_t outputs, std::string_view name,
                                     std::vector<ValueId> inputs,
                                     const std::vector<Attribute>& attributes) {
  std::vector<ValueId> values(outputs);
  for (ValueId& value : values) value = NewValue(Tensor());
  while (!inputs.empty() && inputs.back() == kNoValue) inputs.pop_back();
  absl::StatusOr<Operator> part = Operator::Create(*FindOpDef(name), attributes);
  Fail(part.status());
  if (part.ok()) {
    graph_.nodes.push_back({.name = node_.name,
                            .op = *std::move(part),
                            .inputs = std::move(inputs),
                            .outputs = values});
  }
  return values;
}

ValueId Parts::Inline(size_t body, ValueId argument) {
  const Graph& inner = node_.bodies[body];
  if (inner.inputs.size() != 1 + node_.captures || inner.outputs.size() != 1) {
    Fail(InvalidError("each subgraph must have one input and one output"));
    return argument;
  }
  std::vector<ValueId> outer;
  outer.reserve(inner.values.size());
  for (const Value& value : inner.values) outer.push_back(NewValue(value.constant));
  for (size_t i = 0; i < inner.inputs.size(); ++i) {
    outer[inner.inputs[i].value] =
        i == 0 ? argument : input(node_.inputs.size() - inner.inputs.size() + i);
  }
  for (Node node : inner.nodes) {
    for (ValueId& value : node.inputs) value = value == kNoValue ? kNoValue : outer[value];
    for (ValueId& value : node.outputs) value = outer[value];
    graph_.nodes.push_back(std::move(node));
  }
  return outer[inner.outputs[0].value];
}

void Parts::SetOutput(size_t index, ValueId value) {
  if (index >= node_.outputs.size()) return;
  Emit("Identity", {value});
  if (status_.ok()) graph_.nodes.back().outputs = {node_.outputs[index]};
}

ValueId Parts::Ints(std::span<const int64_t> values) {
  return NewValue(Tensor::FromIntegers(allocator_, DType::kI64, {std::ssize(values)}, values));
}

ValueId Parts::Real(double value, DType dtype) {
  return NewValue(Tensor::FromDoubles(allocator_, dtype, {}, {&value, 1}));
}

ValueId Parts::NewValue(const absl::StatusOr<Tensor>& constant) {
  Fail(constant.status());
  graph_.values.push_back({"", constant.value_or(Tensor())});
  return static_cast<ValueId>(graph_.values.size() - 1);
}

}  // namespace tenon
