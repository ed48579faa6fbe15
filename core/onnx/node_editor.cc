#include "core/onnx/node_editor.h"

#include <algorithm>
#include <array>

namespace tenon::onnx {

std::string NodeEditor::Input(size_t index) const {
  return index < node_.inputs.size() ? node_.inputs[index] : "";
}

void NodeEditor::SetInput(size_t index, std::string name) {
  node_.inputs.resize(std::max(node_.inputs.size(), index + 1));
  node_.inputs[index] = std::move(name);
}

AttributeValue NodeEditor::TakeValue(std::string_view name, size_t type_index) {
  const auto found = std::ranges::find(node_.attributes, name, &Attribute::name);
  if (found == node_.attributes.end()) return {};
  if (found->value.index() != type_index) {
    Fail(InvalidError("attribute '", name, "' has the wrong type"));
  }
  AttributeValue value = std::move(found->value);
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

std::string NodeEditor::FloatLike(float value, const std::string& model) {
  const std::array<double, 1> values = {value};
  const std::string constant =
      AddConstant(Tensor::FromDoubles(facts_.allocator, DType::kF32, {}, values));
  return facts_.only_f32_floats ? constant : Emit("CastLike", {constant, model});
}

std::string NodeEditor::Emit(std::string op_type, std::vector<std::string> inputs,
                             std::vector<Attribute> attributes) {
  std::string name = NewName(op_type);
  added_nodes_.push_back(
      {name, std::move(op_type), std::move(inputs), {name}, std::move(attributes)});
  return name;
}

void NodeEditor::Follow(size_t output, std::string op_type, std::vector<std::string> other_inputs,
                        std::vector<Attribute> attributes) {
  if (output >= node_.outputs.size() || node_.outputs[output].empty()) return;
  other_inputs.insert(other_inputs.begin(), "");
  Emit(std::move(op_type), std::move(other_inputs), std::move(attributes));
  DraftNode& follower = added_nodes_.back();
  std::swap(follower.outputs.front(), node_.outputs[output]);
  follower.inputs.front() = node_.outputs[output];
}

}  // namespace tenon::onnx
