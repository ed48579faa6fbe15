#include "core/formats/onnx/attributes.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

#include "core/ops/catalog.h"
#include "core/ops/schema/control.h"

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

// ONNX leaves these names to tools, for their own notes.
bool IsNote(const AttributeMessage& attribute) { return attribute.name.starts_with("__"); }

// The schemas of these two allow attributes that they do not list.
bool IsUnlisted(const NodeMessage& node, const AttributeMessage& attribute) {
  if (node.op_type != "LayerNormalization" && node.op_type != "SimplifiedLayerNormalization") {
    return false;
  }
  const OpDef* def = node.domain.empty() ? FindOpDef(node.op_type) : nullptr;
  return def != nullptr &&
         std::ranges::count(def->attributes, attribute.name, &AttributeSpec::name) == 0;
}

}  // namespace

absl::StatusOr<std::vector<Attribute>> ReadAttributes(const NodeMessage& node,
                                                      TensorReader& tensors) {
  std::vector<Attribute> attributes;
  for (const AttributeMessage& message : node.attributes) {
    if (IsNote(message) || IsUnlisted(node, message)) continue;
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
  const auto count = std::ssize(node.attributes) - std::ranges::count_if(node.attributes, IsNote);
  if (!node.inputs.empty() || node.outputs.size() != 1 || count != 1) {
    return InvalidError("expected no inputs, 1 output and 1 attribute, got ", node.inputs.size(),
                        ", ", node.outputs.size(), " and ", count);
  }
  // As in ONNX Runtime, the attribute's type decides, and `value` may hold plain numbers.
  const AttributeMessage& value = *std::ranges::find_if_not(node.attributes, IsNote);
  const bool is_named = value.name.starts_with("value") || value.name == "sparse_value";
  switch (is_named ? value.kind : Kind::kUndefined) {
    case Kind::kTensor:
      return tensors.Read(LastOrZero(value.tensors));
    case Kind::kSparseTensor:
      return tensors.Read(LastOrZero(value.sparse_tensors));
    case Kind::kFloat:
    case Kind::kFloats:
      return TensorOf(tensors.allocator(), DType::kF32, value.floats, value.kind == Kind::kFloat);
    case Kind::kInt:
    case Kind::kInts:
      return TensorOf(tensors.allocator(), DType::kI64, value.ints, value.kind == Kind::kInt);
    case Kind::kString:
    case Kind::kStrings:
      return UnsupportedError("dtype string is not supported");
    case Kind::kGraph:
    case Kind::kUndefined:
      break;
  }
  return InvalidError("attribute '", value.name, "' is unknown or has the wrong type; valid ones ",
                      "are value, sparse_value, value_float(s), value_int(s) and value_string(s)");
}

}  // namespace tenon::onnx
