#include <cmath>
#include <optional>
#include <string>

#include "core/formats/onnx/upgrade_steps.h"
#include "core/tensor/element.h"

namespace tenon::onnx::steps {
namespace {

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

}  // namespace

// Without an axis, the old rule is a special case of NumPy's.
void ExplicitBroadcast(NodeEditor& edit) {
  const bool broadcasts = edit.Take<int64_t>("broadcast").value_or(0) != 0;
  const std::optional<int64_t> axis = edit.Take<int64_t>("axis");
  if (broadcasts && axis) AlignSecondInput(edit, *axis);
}

void SlopeByChannel(NodeEditor& edit) { AlignSecondInput(edit, 1); }

void SoftmaxOverTail(NodeEditor& edit) {
  const int64_t axis = edit.Take<int64_t>("axis").value_or(1);
  if (axis == -1) return;
  edit.FollowInShapeOf(0, edit.Input(0));
  edit.SetInput(0, edit.Emit("Flatten", {edit.Input(0)}, {{"axis", axis}}));
}

void HeightAndWidthScales(NodeEditor& edit) {
  const float height = edit.Take<float>("height_scale").value_or(1);
  const float width = edit.Take<float>("width_scale").value_or(1);
  edit.SetInput(1, edit.Floats(Floats{1, 1, height, width}));
}

void ScalesOperand(NodeEditor& edit) {
  if (const auto scales = edit.Take<Floats>("scales")) edit.SetInput(1, edit.Floats(*scales));
}

void AsymmetricResize(NodeEditor& edit) {
  const std::string mode = edit.Take<std::string>("mode").value_or("nearest");
  edit.Become("Resize", {edit.Input(0), "", edit.Input(1)});
  edit.Default("mode", mode == "bilinear" ? "linear" : mode);
  edit.Default("coordinate_transformation_mode", "asymmetric");
  edit.Default("nearest_mode", "opset_10");
}

// `p` was a float. The pools take whole ones, and any other is a sum of powers.
void RealNormOrder(NodeEditor& edit) {
  const float p = edit.Take<float>("p").value_or(2);
  if (!(p > 0) || std::isinf(p))
    edit.Fail(InvalidError("'p' must be positive and finite, got ", p));
  const auto whole = ConvertElement<int64_t>(p);
  const bool is_whole = static_cast<float>(whole) == p;
  edit.Default("p", is_whole ? whole : int64_t{1});
  if (is_whole) return;
  edit.SetInput(0, edit.Emit("Pow", {edit.Emit("Abs", {edit.Input(0)}), edit.Float(p)}));
  edit.Follow(0, "Pow", {edit.Float(1 / p)});
}

// It took a count and an axis, both of the data's dtype.
void TileOneAxis(NodeEditor& edit) {
  if (edit.node().inputs.size() != 3) return;
  const auto list = [&](size_t input) {
    return edit.Emit("Reshape", {edit.Cast(edit.Input(input), DType::kI64), edit.Ints(Ints{1})});
  };
  const std::string rank = edit.Emit("Shape", {edit.Emit("Shape", {edit.Input(0)})});
  const std::string ones = edit.Emit("Expand", {edit.Ints(Ints{1}), rank});
  edit.Become("Tile", {edit.Input(0), edit.Emit("ScatterElements", {ones, list(2), list(1)})});
}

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

// ONNX Runtime's own, from before ONNX had one: the scale, bias and output may have another dtype
// than the data. Whichever may be narrower is cast, so that nothing is rounded early.
void MixedLayerNormalization(NodeEditor& edit) {
  const std::string scale = edit.Input(1);
  if (edit.facts().only_f32_floats || scale.empty()) return;
  if (edit.facts().wide_initializers.contains(scale)) {
    edit.SetInput(0, edit.Emit("CastLike", {edit.Input(0), scale}));
    return;
  }
  for (const size_t input : {1, 2}) {
    if (!edit.Input(input).empty())
      edit.SetInput(input, edit.Like(edit.Input(input), edit.Input(0)));
  }
  edit.Follow(0, "CastLike", {scale});
}

}  // namespace tenon::onnx::steps
