#include "core/formats/onnx/upgrade.h"

#include <algorithm>
#include <array>
#include <limits>

#include "absl/strings/str_split.h"
#include "core/formats/onnx/upgrade_steps.h"

namespace tenon::onnx {
namespace {

using steps::Ints;

// For what no opset has ended, such as an operator that was retired without a new form.
constexpr int64_t kAlways = std::numeric_limits<int64_t>::max();

struct Step {
  int64_t opset;               // The first that has the new form.
  std::string_view operators;  // With spaces between them. Empty means all.
  void (*apply)(NodeEditor& edit);
};

// In order of opset, so that each step finds the form that the steps before it left.
constexpr auto kSteps = std::to_array<Step>({
    {2, "GlobalLpPool LpPool", steps::RealNormOrder},
    {2, "Pad", steps::PadsName},
    {2, "Split", steps::WholeSplit},
    {3, "GRU", steps::ForwardSpelling},
    {4, "Concat", steps::ConcatAxis},
    {5, "Reshape", steps::ShapeOperand},
    {6, "Cast", steps::CastToNumber},
    {6, "Selu", steps::RoundedSelu},
    {6, "Tile", steps::TileOneAxis},
    {7, "", [](NodeEditor& edit) { edit.Take<Ints>("consumed_inputs"); }},
    {7, "Add And Div Equal Greater Less Mul Or Pow Sub Xor", steps::ExplicitBroadcast},
    {7, "BatchNormalization", steps::NormalizationIsTest},
    {7, "Dropout", steps::DropoutIsTest},
    // The node's list of outputs says the same.
    {7, "GRU LSTM RNN", [](NodeEditor& edit) { edit.Take<int64_t>("output_sequence"); }},
    {7, "Gemm", [](NodeEditor& edit) { edit.Take<int64_t>("broadcast"); }},
    {7, "PRelu", steps::SlopeByChannel},
    {7, "Upsample", steps::HeightAndWidthScales},
    {9, "BatchNormalization", steps::Spatial},
    {9, "MeanVarianceNormalization", steps::AcrossChannels},
    {9, "Upsample", steps::ScalesOperand},
    {10, "Dropout", steps::MaskLikeData},
    {10, "Slice", steps::SliceOperands},
    {10, "TopK", steps::CountOperand},
    {11, "Clip", steps::ClipBounds},
    {11, "Pad", steps::PadOperands},
    {11, "Resize", steps::AsymmetricResize},
    // From opset 7 it cannot train, and so never reads this.
    {12, "Dropout", [](NodeEditor& edit) { edit.Take<float>("ratio"); }},
    {13, "Hardmax LogSoftmax Softmax", steps::SoftmaxOverTail},
    {13, "ReduceSum Unsqueeze", steps::AxesOperand},
    {13, "Split", steps::SplitOperand},
    {13, "Squeeze", steps::SqueezedAxes},
    {14, "BatchNormalization", steps::StatisticsOutputs},
    {16, "RoiAlign", steps::UnshiftedRegions},
    {17, "LayerNormalization", steps::MixedLayerNormalization},
    {18, "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax", steps::AxesOperand},
    {18, "ReduceMean ReduceMin ReduceProd ReduceSumSquare", steps::AxesOperand},
    {18, "Split", steps::SplitEvenly},
    {20, "DFT", steps::AxisOperand},
    {20, "GridSample", steps::GridSampleModes},
    {21, "GroupNormalization", steps::AffineByChannel},
    {29, "HammingWindow", steps::ExactHamming},
    {kAlways, "Affine", steps::Affine},
    {kAlways, "ConstantFill", steps::ConstantFill},
    {kAlways, "Crop", steps::Crop},
    {kAlways, "DynamicSlice", [](NodeEditor& edit) { edit.node().op_type = "Slice"; }},
    {kAlways, "GivenTensorFill", steps::GivenTensorFill},
    {kAlways, "ImageScaler", steps::ImageScaler},
    // ONNX Runtime leaves them in a model that it has optimised for another device.
    {kAlways, "MemcpyFromHost MemcpyToHost",
     [](NodeEditor& edit) { edit.node().op_type = "Identity"; }},
    {kAlways, "ParametricSoftplus", steps::ParametricSoftplus},
    {kAlways, "Resize", steps::EmptyNearestMode},
    {kAlways, "Scale", steps::Scale},
    {kAlways, "ScaledTanh", steps::ScaledTanh},
    {kAlways, "Scatter", [](NodeEditor& edit) { edit.node().op_type = "ScatterElements"; }},
    {kAlways, "Upsample", steps::AsymmetricResize},
});
static_assert(std::ranges::is_sorted(kSteps, {}, &Step::opset));

bool Concerns(const Step& step, std::string_view op_type) {
  if (step.operators.empty()) return true;
  // Most rows end here, which is quicker than splitting them.
  if (step.operators.find(op_type) == std::string_view::npos) return false;
  for (const std::string_view name : absl::StrSplit(step.operators, ' ')) {
    if (name == op_type) return true;
  }
  return false;
}

}  // namespace

void Upgrade(int64_t opset, NodeEditor& editor) {
  // A step that makes it another operator writes today's form of that.
  const std::string op_type = editor.node().op_type;
  for (const Step& step : kSteps) {
    if ((opset < step.opset || step.opset == kAlways) && Concerns(step, op_type)) {
      step.apply(editor);
    }
  }
}

bool IsAlwaysRewritten(std::string_view op_type) {
  return std::ranges::any_of(
      kSteps, [&](const Step& step) { return step.opset == kAlways && Concerns(step, op_type); });
}

}  // namespace tenon::onnx
