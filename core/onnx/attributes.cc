#include "core/onnx/attributes.h"
#include "core/ops/control.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

namespace tenon::onnx {
namespace {

using Kind = AttributeMessage::Kind;

template <typename T>
T LastOrZero(const std::vector<T>& values) {
  return values.empty() ? T{} : values.back();
}

absl::StatusOr<AttributeValue> ReadValue(const AttributeMessage& message, TensorReader& tensors) {
  switch (message.kind) {
    case Kind::kFloat:
      return LastOrZero(message.floats);
    case Kind::kInt:
      return LastOrZero(message.ints);
    case Kind::kString:
      return LastOrZero(message.strings);
    case Kind::kFloats:
      return message.floats;
    case Kind::kInts:
      return message.ints;
    case Kind::kStrings:
      return message.strings;
    case Kind::kTensor:
      return tensors.Read(LastOrZero(message.tensors));
    case Kind::kSparseTensor:
      return tensors.Read(LastOrZero(message.sparse_tensors));
    case Kind::kGraph:
      return InvalidError("the operator takes no such subgraph");
    case Kind::kUndefined:
      return InvalidError("it has no value");
  }
  return InvalidError("expected numbers, strings or a tensor, got ONNX's attribute type ",
                      static_cast<int64_t>(message.kind));
}

template <typename T>
absl::StatusOr<Tensor> TensorOf(const AllocatorPtr& allocator, DType dtype, std::vector<T> values,
                                bool scalar) {
  if (scalar) values = {LastOrZero(values)};
  const Dims shape = scalar ? Dims{} : Dims{std::ssize(values)};
  return Tensor::CopyOf(allocator, {Layout::Dense(dtype, shape), values.data()});
}

}  // namespace

absl::StatusOr<std::vector<Attribute>> ReadAttributes(const NodeMessage& node,
                                                      TensorReader& tensors) {
  std::vector<Attribute> attributes;
  for (const AttributeMessage& message : node.attributes) {
    if (std::ranges::count(BodyNames(node.FullName()), message.name) != 0) continue;
    // An absent value needs no type.
    if (node.op_type == "Optional" && message.name == "type") continue;
    absl::StatusOr<AttributeValue> value = ReadValue(message, tensors);
    if (!value.ok()) return Within(absl::StrCat("attribute '", message.name, "'"), value.status());
    attributes.push_back({message.name, *std::move(value)});
  }
  return attributes;
}

absl::StatusOr<Tensor> ReadConstantNode(const NodeMessage& node, TensorReader& tensors) {
  if (!node.inputs.empty() || node.outputs.size() != 1 || node.attributes.size() != 1) {
    return InvalidError("expected no inputs, 1 output and 1 attribute, got ", node.inputs.size(),
                        ", ", node.outputs.size(), " and ", node.attributes.size());
  }
  const AttributeMessage& value = node.attributes.front();
  const auto is = [&](std::string_view name, Kind kind) {
    return value.name == name && value.kind == kind;
  };
  if (is("value", Kind::kTensor)) return tensors.Read(LastOrZero(value.tensors));
  if (is("sparse_value", Kind::kSparseTensor))
    return tensors.Read(LastOrZero(value.sparse_tensors));
  if (is("value_float", Kind::kFloat) || is("value_floats", Kind::kFloats)) {
    return TensorOf(tensors.allocator(), DType::kF32, value.floats, value.kind == Kind::kFloat);
  }
  if (is("value_int", Kind::kInt) || is("value_ints", Kind::kInts)) {
    return TensorOf(tensors.allocator(), DType::kI64, value.ints, value.kind == Kind::kInt);
  }
  if (is("value_string", Kind::kString) || is("value_strings", Kind::kStrings)) {
    return UnsupportedError("dtype string is not supported");
  }
  return InvalidError("attribute '", value.name, "' is unknown or has the wrong type; valid ones ",
                      "are value, sparse_value, value_float(s), value_int(s) and value_string(s)");
}

}  // namespace tenon::onnx
