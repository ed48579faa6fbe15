#include <algorithm>
#include <array>
#include <limits>
#include <string>
#include <string_view>

#include "core/formats/onnx/upgrade_steps.h"

namespace tenon::onnx::steps {
namespace {

// As an attribute, an empty list meant none. As an input it has a meaning of its own.
void MoveUnlessEmpty(NodeEditor& edit, std::string_view attribute, size_t input) {
  std::erase_if(edit.node().attributes, [&](const Attribute& given) {
    const Ints* values = std::get_if<Ints>(&given.value);
    return given.name == attribute && values != nullptr && values->empty();
  });
  edit.MoveToInput(attribute, input);
}

}  // namespace

void AxesOperand(NodeEditor& edit) { edit.MoveToInput("axes", 1); }
void ShapeOperand(NodeEditor& edit) { edit.MoveToInput("shape", 1); }
void SplitOperand(NodeEditor& edit) { MoveUnlessEmpty(edit, "split", 1); }
void SqueezedAxes(NodeEditor& edit) { MoveUnlessEmpty(edit, "axes", 1); }

void SliceOperands(NodeEditor& edit) {
  edit.MoveToInput("starts", 1);
  edit.MoveToInput("ends", 2);
  MoveUnlessEmpty(edit, "axes", 3);
}

void AxisOperand(NodeEditor& edit) {
  edit.SetInput(2, edit.Ints(Ints{edit.Take<int64_t>("axis").value_or(1)}));
}

void CountOperand(NodeEditor& edit) {
  if (const auto k = edit.Take<int64_t>("k")) edit.SetInput(1, edit.Ints(Ints{*k}));
}

// The defaults are those of f32 for every dtype.
void ClipBounds(NodeEditor& edit) {
  constexpr float kLargest = std::numeric_limits<float>::max();
  const auto move = [&](std::string_view attribute, size_t input, float otherwise) {
    const std::optional<float> bound = edit.Take<float>(attribute);
    if (!bound && !edit.Input(input).empty()) return;
    edit.SetInput(input, edit.FloatLike(bound.value_or(otherwise), edit.Input(0)));
  };
  move("min", 1, -kLargest);
  move("max", 2, kLargest);
}

void PadsName(NodeEditor& edit) {
  if (auto pads = edit.Take<Ints>("paddings")) edit.Default("pads", *std::move(pads));
}

void PadOperands(NodeEditor& edit) {
  edit.MoveToInput("pads", 1);
  const float value = edit.Take<float>("value").value_or(0);
  if (value != 0) edit.SetInput(2, edit.FloatLike(value, edit.Input(0)));
}

// The lengths could be an input, of the data's dtype.
void WholeSplit(NodeEditor& edit) {
  if (!edit.Input(1).empty()) edit.SetInput(1, edit.Cast(edit.Input(1), DType::kI64));
}

void SplitEvenly(NodeEditor& edit) {
  if (edit.Input(1).empty()) edit.Default("num_outputs", std::ssize(edit.node().outputs));
}

// It was a name from ONNX's enum.
void CastToNumber(NodeEditor& edit) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"UNDEFINED", "FLOAT", "UINT8", "INT8", "UINT16", "INT16", "INT32", "INT64", "STRING", "BOOL",
       "FLOAT16", "DOUBLE", "UINT32", "UINT64", "COMPLEX64", "COMPLEX128"});
  for (Attribute& attribute : edit.node().attributes) {
    const auto* name = std::get_if<std::string>(&attribute.value);
    if (attribute.name != "to" || name == nullptr) continue;
    const int64_t number = std::ranges::find(kNames, *name) - kNames.begin();
    if (number == std::ssize(kNames)) {
      edit.Fail(InvalidError("'to' must name a type, such as FLOAT, got '", *name, "'"));
    }
    attribute.value = number;
  }
}

// The schema itself had this as its default.
void ForwardSpelling(NodeEditor& edit) {
  const auto direction = edit.Take<std::string>("direction");
  if (direction && direction != "foward") edit.Default("direction", *direction);
}

void GridSampleModes(NodeEditor& edit) {
  std::string mode = edit.Take<std::string>("mode").value_or("bilinear");
  if (mode == "bilinear" || mode == "bicubic") mode.erase(0, 2);
  edit.Default("mode", mode);
}

// To ONNX Runtime this is not the default, but the rounding that opset 10 had.
void EmptyNearestMode(NodeEditor& edit) {
  const auto mode = edit.Take<std::string>("nearest_mode");
  if (mode) edit.Default("nearest_mode", mode->empty() ? "opset_10" : *mode);
}

void ConcatAxis(NodeEditor& edit) { edit.Default("axis", int64_t{1}); }

void RoundedSelu(NodeEditor& edit) {
  edit.Default("alpha", 1.6732F);
  edit.Default("gamma", 1.0507F);
}

void UnshiftedRegions(NodeEditor& edit) {
  edit.Default("coordinate_transformation_mode", "output_half_pixel");
}

void ExactHamming(NodeEditor& edit) {
  edit.Default("alpha", 25.0F / 46);
  edit.Default("beta", 21.0F / 46);
}

}  // namespace tenon::onnx::steps
