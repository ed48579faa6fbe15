#include "core/onnx/upgrade.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_split.h"
#include "core/tensor/element.h"

namespace tenon::onnx {
namespace {

using Ints = std::vector<int64_t>;

void DropConsumedInputs(NodeEditor& edit) { edit.Take<Ints>("consumed_inputs"); }

// Gives input 1 trailing axes of length 1, so that its first axis meets `axis` of input 0.
void AlignSecondInput(NodeEditor& edit, int64_t axis) {
  const std::string shape = edit.Emit("Shape", {edit.Input(1)});
  const std::string covered = edit.Emit("Shape", {edit.Input(0)}, {{"start", axis}});
  const std::string missing =
      edit.Emit("Sub", {edit.Emit("Shape", {covered}), edit.Emit("Shape", {shape})});
  const std::string ones =
      edit.Emit("Expand", {edit.Ints(Ints{1}), edit.Emit("Max", {missing, edit.Ints(Ints{0})})});
  const std::string padded = edit.Emit("Concat", {shape, ones}, {{"axis", int64_t{0}}});
  edit.SetInput(1, edit.Emit("Reshape", {edit.Input(1), padded}, {{"allowzero", int64_t{1}}}));
}

// Without an axis, the old rule is a special case of NumPy's.
void ExplicitBroadcast(NodeEditor& edit) {
  const bool broadcasts = edit.Take<int64_t>("broadcast").value_or(0) != 0;
  const std::optional<int64_t> axis = edit.Take<int64_t>("axis");
  if (broadcasts && axis) AlignSecondInput(edit, *axis);
}

void GemmBroadcast(NodeEditor& edit) { edit.Take<int64_t>("broadcast"); }

void SlopeByChannel(NodeEditor& edit) { AlignSecondInput(edit, 1); }

void RefuseTraining(NodeEditor& edit) {
  edit.Fail(UnsupportedError("training mode is not supported"));
}

void IsTest(NodeEditor& edit) {
  if (edit.Take<int64_t>("is_test").value_or(0) == 0) RefuseTraining(edit);
}

// Runs the node on input 0 as a matrix, split at `axis`, and gives output 0 the input's shape.
void OnMatrix(NodeEditor& edit, int64_t axis) {
  const std::string input = edit.Input(0);
  edit.SetInput(0, edit.Emit("Flatten", {input}, {{"axis", axis}}));
  edit.Follow(0, "Reshape", {edit.Emit("Shape", {input})}, {{"allowzero", int64_t{1}}});
}

// With spatial = 0, each element of a sample has statistics of its own.
void Spatial(NodeEditor& edit) {
  if (edit.Take<int64_t>("spatial").value_or(1) != 0) return;
  OnMatrix(edit, 1);
  for (size_t i = 1; i < edit.node().inputs.size(); ++i) {
    edit.SetInput(i, edit.Emit("Reshape", {edit.Input(i), edit.Ints(Ints{-1})}));
  }
}

void StatisticsOutputs(NodeEditor& edit) {
  std::vector<std::string>& outputs = edit.node().outputs;
  while (outputs.size() > 1 && outputs.back().empty()) outputs.pop_back();
  if (outputs.size() > 1) RefuseTraining(edit);
}

void SoftmaxOverTail(NodeEditor& edit) {
  const int64_t axis = edit.Take<int64_t>("axis").value_or(1);
  if (axis != -1) OnMatrix(edit, axis);
}

void MaskLikeData(NodeEditor& edit) { edit.Follow(1, "CastLike", {edit.Input(0)}); }

// Inference never reads it.
void DropRatio(NodeEditor& edit) { edit.Take<float>("ratio"); }

void ClipBounds(NodeEditor& edit) {
  if (const auto min = edit.Take<float>("min"))
    edit.SetInput(1, edit.FloatLike(*min, edit.Input(0)));
  if (const auto max = edit.Take<float>("max"))
    edit.SetInput(2, edit.FloatLike(*max, edit.Input(0)));
}

void PadOperands(NodeEditor& edit) {
  edit.MoveToInput("pads", 1);
  const float value = edit.Take<float>("value").value_or(0);
  if (value != 0) edit.SetInput(2, edit.FloatLike(value, edit.Input(0)));
}

void SliceOperands(NodeEditor& edit) {
  edit.MoveToInput("starts", 1);
  edit.MoveToInput("ends", 2);
  edit.MoveToInput("axes", 3);
}

void AxesOperand(NodeEditor& edit) { edit.MoveToInput("axes", 1); }
void ShapeOperand(NodeEditor& edit) { edit.MoveToInput("shape", 1); }
void SplitOperand(NodeEditor& edit) { edit.MoveToInput("split", 1); }

void SplitEvenly(NodeEditor& edit) {
  if (!edit.Input(1).empty()) return;
  edit.node().attributes.push_back({"num_outputs", std::ssize(edit.node().outputs)});
}

void ConcatAxis(NodeEditor& edit) {
  const int64_t axis = edit.Take<int64_t>("axis").value_or(1);
  edit.node().attributes.push_back({"axis", axis});
}

void HeightAndWidthScales(NodeEditor& edit) {
  const float height = edit.Take<float>("height_scale").value_or(1);
  const float width = edit.Take<float>("width_scale").value_or(1);
  edit.SetInput(1, edit.Floats(std::array{1.0F, 1.0F, height, width}));
}

void ScalesOperand(NodeEditor& edit) {
  if (const auto scales = edit.Take<std::vector<float>>("scales")) {
    edit.SetInput(1, edit.Floats(*scales));
  }
}

void AsymmetricResize(NodeEditor& edit) {
  const std::string mode = edit.Take<std::string>("mode").value_or("nearest");
  edit.SetInput(2, edit.Input(1));
  edit.SetInput(1, "");

  std::vector<Attribute>& attributes = edit.node().attributes;
  attributes.push_back({"mode", mode == "bilinear" ? "linear" : mode});
  attributes.push_back({"coordinate_transformation_mode", "asymmetric"});
  attributes.push_back({"nearest_mode", "opset_10"});
}

void CountOperand(NodeEditor& edit) {
  if (const auto k = edit.Take<int64_t>("k")) edit.SetInput(1, edit.Ints(Ints{*k}));
}

void UnshiftedRegions(NodeEditor& edit) {
  edit.node().attributes.push_back({"coordinate_transformation_mode", "output_half_pixel"});
}

void GridSampleModes(NodeEditor& edit) {
  std::string mode = edit.Take<std::string>("mode").value_or("bilinear");
  if (mode == "bilinear" || mode == "bicubic") mode.erase(0, 2);
  edit.node().attributes.push_back({"mode", mode});
}

void WholeNormOrder(NodeEditor& edit) {
  const float p = edit.Take<float>("p").value_or(2);
  const auto whole = ConvertElement<int64_t>(p);
  if (static_cast<float>(whole) != p) edit.Fail(UnsupportedError("'p' must be whole, got ", p));
  edit.node().attributes.push_back({"p", whole});
}

// The node's list of outputs says the same.
void DropOutputSequence(NodeEditor& edit) { edit.Take<int64_t>("output_sequence"); }

// The scale and bias had a value for each group, which is repeated for each of its channels.
void AffineByChannel(NodeEditor& edit) {
  const std::string channels =
      edit.Emit("Shape", {edit.Input(0)}, {{"start", int64_t{1}}, {"end", int64_t{2}}});
  for (const size_t input : {1, 2}) {
    const std::string repeats =
        edit.Emit("Div", {channels, edit.Emit("Shape", {edit.Input(input)})});
    const std::string column = edit.Emit("Unsqueeze", {edit.Input(input), edit.Ints(Ints{1})});
    edit.SetInput(input, edit.Emit("Reshape", {edit.Emit("Expand", {column, repeats}), channels}));
  }
}

void AxisOperand(NodeEditor& edit) {
  edit.SetInput(2, edit.Ints(Ints{edit.Take<int64_t>("axis").value_or(1)}));
}

struct Step {
  int64_t opset;               // The first that has the new form.
  std::string_view operators;  // With spaces between them. Empty means all.
  void (*apply)(NodeEditor& edit);
};

// In order of opset, so that each step finds the form that the steps before it left.
constexpr auto kSteps = std::to_array<Step>({
    {2, "GlobalLpPool LpPool", WholeNormOrder},
    {4, "Concat", ConcatAxis},
    {5, "Reshape", ShapeOperand},
    {7, "", DropConsumedInputs},
    {7, "Add And Div Equal Greater Less Mul Or Pow Sub Xor", ExplicitBroadcast},
    {7, "BatchNormalization Dropout", IsTest},
    {7, "GRU LSTM RNN", DropOutputSequence},
    {7, "Gemm", GemmBroadcast},
    {7, "PRelu", SlopeByChannel},
    {7, "Upsample", HeightAndWidthScales},
    {9, "BatchNormalization", Spatial},
    {9, "Upsample", ScalesOperand},
    {10, "Dropout", MaskLikeData},
    {10, "Slice", SliceOperands},
    {10, "TopK", CountOperand},
    {11, "Clip", ClipBounds},
    {11, "Pad", PadOperands},
    {11, "Resize Upsample", AsymmetricResize},

    {12, "Dropout", DropRatio},
    {13, "Hardmax LogSoftmax Softmax", SoftmaxOverTail},
    {13, "ReduceSum Squeeze Unsqueeze", AxesOperand},
    {13, "Split", SplitOperand},
    {14, "BatchNormalization", StatisticsOutputs},
    {16, "RoiAlign", UnshiftedRegions},
    {18, "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax", AxesOperand},
    {18, "ReduceMean ReduceMin ReduceProd ReduceSumSquare", AxesOperand},
    {18, "Split", SplitEvenly},
    {20, "DFT", AxisOperand},
    {20, "GridSample", GridSampleModes},
    {21, "GroupNormalization", AffineByChannel},
});
static_assert(std::ranges::is_sorted(kSteps, {}, &Step::opset));

bool Concerns(const Step& step, std::string_view op_type) {
  for (const std::string_view name : absl::StrSplit(step.operators, ' ')) {
    if (name.empty() || name == op_type) return true;
  }
  return false;
}

}  // namespace

void Upgrade(int64_t opset, NodeEditor& editor) {
  for (const Step& step : kSteps) {
    if (opset < step.opset && Concerns(step, editor.node().op_type)) step.apply(editor);
  }
  editor.node().op_type = std::string(CurrentName(opset, editor.node().op_type));
}

std::string_view CurrentName(int64_t opset, std::string_view op_type) {
  if (op_type == "Upsample" && opset < 11) return "Resize";
  return op_type == "Scatter" ? "ScatterElements" : op_type;
}

}  // namespace tenon::onnx
