#include "core/formats/onnx/node_editor.h"

#include <algorithm>
#include <array>

#include "core/ops/schema/attribute_types.h"

namespace tenon::onnx {

std::string NodeEditor::Input(size_t index) const {
  return index < node_.inputs.size() ? node_.inputs[index] : "";
}

void NodeEditor::SetInput(size_t index, std::string name) {
  node_.inputs.resize(std::max(node_.inputs.size(), index + 1));
  node_.inputs[index] = std::move(name);
}

void NodeEditor::Become(std::string op_type, std::vector<std::string> inputs) {
  node_.op_type = std::move(op_type);
  node_.inputs = std::move(inputs);
}

void NodeEditor::Default(std::string name, AttributeValue value) {
  if (std::ranges::count(node_.attributes, name, &Attribute::name) != 0) return;
  node_.attributes.push_back({std::move(name), std::move(value)});
}

AttributeValue NodeEditor::TakeValue(std::string_view name, size_t type_index) {
  const auto found = std::ranges::find(node_.attributes, name, &Attribute::name);
  if (found == node_.attributes.end()) return {};
  AttributeValue value = Widened(std::move(found->value), static_cast<AttributeType>(type_index));
  if (value.index() != type_index) Fail(InvalidError("attribute '", name, "' has the wrong type"));
  node_.attributes.erase(found);
  return value;
}

void NodeEditor::MoveToInput(std::string_view attribute, size_t index) {
  const auto values = Take<std::vector<int64_t>>(attribute);
  if (!values) return;
  if (!Input(index).empty()) {
    Fail(InvalidError("'", attribute, "' is given both as an attribute and as an input"));
  }
  SetInput(index, Ints(*values));
}

std::string NodeEditor::NewName(std::string_view role) {
  // The count differs on each call, so only a name in the file can be in the way.
  std::string name = absl::StrCat(node_.name, "/", role, "_", facts_.value_names.size());
  while (!facts_.value_names.insert(name).second) name += '_';
  return name;
}

std::string NodeEditor::AddConstant(absl::StatusOr<Tensor> tensor) {
  Fail(tensor.status());
  added_constants_.push_back({NewName("constant"), std::move(tensor).value_or(Tensor())});
  return added_constants_.back().name;
}

std::string NodeEditor::Ints(std::span<const int64_t> values) {
  return AddConstant(
      Tensor::FromIntegers(facts_.allocator, DType::kI64, {std::ssize(values)}, values));
}

std::string NodeEditor::Floats(std::span<const float> values) {
  const std::vector<double> wide(values.begin(), values.end());
  return AddConstant(Tensor::FromDoubles(facts_.allocator, DType::kF32, {std::ssize(wide)}, wide));
}

std::string NodeEditor::Bool(bool value) {
  const std::array<int64_t, 1> values = {value ? 1 : 0};
  return AddConstant(Tensor::FromIntegers(facts_.allocator, DType::kBool, {}, values));
}

std::string NodeEditor::Float(float value) {
  const std::array<double, 1> values = {value};
  return AddConstant(Tensor::FromDoubles(facts_.allocator, DType::kF32, {}, values));
}

std::string NodeEditor::Cast(const std::string& value, DType dtype) {
  return Emit("Cast", {value}, {{"to", static_cast<int64_t>(dtype)}});
}

std::string NodeEditor::Like(const std::string& value, const std::string& model) {
  return facts_.only_f32_floats ? value : Emit("CastLike", {value, model});
}

std::string NodeEditor::Emit(std::string op_type, std::vector<std::string> inputs,
                             std::vector<Attribute> attributes) {
  std::string name = NewName(op_type);
  added_nodes_.push_back(
      {name, std::move(op_type), std::move(inputs), {name}, std::move(attributes)});
  return name;
}

void NodeEditor::EmitInto(std::vector<std::string> outputs, std::string op_type,
                          std::vector<std::string> inputs, std::vector<Attribute> attributes) {
  Emit(std::move(op_type), std::move(inputs), std::move(attributes));
  added_nodes_.back().outputs = std::move(outputs);
}

bool NodeEditor::IsWanted(size_t output) const {
  return output < node_.outputs.size() && !node_.outputs[output].empty();
}

void NodeEditor::FollowInShapeOf(size_t output, const std::string& model) {
  if (!IsWanted(output)) return;
  Follow(output, "Reshape", {Emit("Shape", {model})}, {{"allowzero", int64_t{1}}});
}

void NodeEditor::Follow(size_t output, std::string op_type, std::vector<std::string> other_inputs,
                        std::vector<Attribute> attributes) {
  if (!IsWanted(output)) return;
  other_inputs.insert(other_inputs.begin(), "");
  Emit(std::move(op_type), std::move(other_inputs), std::move(attributes));
  DraftNode& follower = added_nodes_.back();
  std::swap(follower.outputs.front(), node_.outputs[output]);
  follower.inputs.front() = node_.outputs[output];
}

}  // namespace tenon::onnx
