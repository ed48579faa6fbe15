// ONNX has dropped their definitions, so they mean what ONNX Runtime computes. It has no kernels
// for the two fills, which mean what they did in Caffe2.

#include <algorithm>
#include <limits>
#include <optional>
#include <string>

#include "core/formats/onnx/upgrade_steps.h"

namespace tenon::onnx::steps {
namespace {

std::string OnlyInput(NodeEditor& edit) {
  const size_t count = edit.node().inputs.size();
  if (count != 1) edit.Fail(InvalidError("expected 1 input, got ", count));
  return edit.Input(0);
}

// An attribute as a scalar of the input's dtype.
std::string Coefficient(NodeEditor& edit, std::string_view name, std::optional<float> otherwise) {
  const std::optional<float> given = edit.Take<float>(name);
  if (!given && !otherwise) edit.Fail(InvalidError("it needs the attribute '", name, "' (float)"));
  return edit.FloatLike(given.value_or(otherwise.value_or(0)), edit.Input(0));
}

// alpha * f(beta * x)
void Stretched(NodeEditor& edit, const char* function) {
  const std::string inner = edit.Emit("Mul", {OnlyInput(edit), Coefficient(edit, "beta", {})});
  edit.Become("Mul", {edit.Emit(function, {inner}), Coefficient(edit, "alpha", {})});
}

// It is an attribute, or the input's values or shape with more axes after them.
std::string FilledShape(NodeEditor& edit) {
  const Ints shape = edit.Take<Ints>("shape").value_or(Ints());
  const Ints extra = edit.Take<Ints>("extra_shape").value_or(Ints());
  const bool input_is_shape = edit.Take<int64_t>("input_as_shape").value_or(0) != 0;
  if (edit.Input(0).empty()) return edit.Ints(shape);
  if (!shape.empty()) edit.Fail(InvalidError("the shape is both an attribute and an input"));
  const std::string input = OnlyInput(edit);
  const std::string leading =
      input_is_shape ? edit.Cast(input, DType::kI64) : edit.Emit("Shape", {input});
  return edit.Emit("Concat", {leading, edit.Ints(extra)}, {{"axis", int64_t{0}}});
}

bool AreLengths(const Ints& values, size_t count) {
  const auto is_length = [](int64_t value) { return value >= 0 && value <= kMaxElements; };
  return values.size() == count && std::ranges::all_of(values, is_length);
}

}  // namespace

void Scale(NodeEditor& edit) {
  edit.Become("Mul", {OnlyInput(edit), Coefficient(edit, "scale", 1)});
}

void Affine(NodeEditor& edit) {
  const std::string scaled = edit.Emit("Mul", {OnlyInput(edit), Coefficient(edit, "alpha", 1)});
  edit.Become("Add", {scaled, Coefficient(edit, "beta", 0)});
}

void ScaledTanh(NodeEditor& edit) { Stretched(edit, "Tanh"); }
void ParametricSoftplus(NodeEditor& edit) { Stretched(edit, "Softplus"); }

void ImageScaler(NodeEditor& edit) {
  Scale(edit);
  const Floats bias = edit.Take<Floats>("bias").value_or(Floats());
  if (bias.empty()) return;
  const std::string by_channel = edit.Emit("Unsqueeze", {edit.Floats(bias), edit.Ints(Ints{1, 2})});
  edit.Follow(0, "Add", {edit.Like(by_channel, edit.Input(0))});
}

// Its `scale` is the height and width to keep, and replaces the bottom and right borders.
void Crop(NodeEditor& edit) {
  const Ints border = edit.Take<Ints>("border").value_or(Ints());
  const Ints size = edit.Take<Ints>("scale").value_or(Ints());
  if (!AreLengths(border, 4) || !(size.empty() || AreLengths(size, 2))) {
    edit.Fail(InvalidError("expected 4 lengths as 'border' (left, top, right, bottom), and none ",
                           "or 2 as 'scale' (height, width)"));
    return;
  }
  const Ints starts = {border[1], border[0]};
  Ints ends = {-border[3], -border[2]};
  std::ranges::replace(ends, int64_t{0}, std::numeric_limits<int64_t>::max());
  if (!size.empty()) {
    ends = {starts[0] + size[0], starts[1] + size[1]};
    // A Slice stops at the image's edge, and this refuses what it then lacks.
    edit.Follow(0, "Reshape", {edit.Ints(Ints{0, 0, size[0], size[1]})});
  }
  edit.Become("Slice",
              {OnlyInput(edit), edit.Ints(starts), edit.Ints(ends), edit.Ints(Ints{2, 3})});
}

// MeanVarianceNormalization's first form. The statistics cover the whole batch.
void AcrossChannels(NodeEditor& edit) {
  const bool across = edit.Take<int64_t>("across_channels").value_or(0) != 0;
  const Ints axes = across ? Ints{0, 1, 2, 3} : Ints{0, 2, 3};
  if (edit.Take<int64_t>("normalize_variance").value_or(1) != 0) {
    edit.Default("axes", axes);
    return;
  }
  const std::string x = OnlyInput(edit);
  edit.Become("Sub", {x, edit.Emit("ReduceMean", {x, edit.Ints(axes)})});
}

void ConstantFill(NodeEditor& edit) {
  const std::string value = edit.Float(edit.Take<float>("value").value_or(0));
  const int64_t dtype = edit.Take<int64_t>("dtype").value_or(static_cast<int64_t>(DType::kF32));
  edit.Become("Expand", {edit.Emit("Cast", {value}, {{"to", dtype}}), FilledShape(edit)});
}

void GivenTensorFill(NodeEditor& edit) {
  const std::string values = edit.Floats(edit.Take<Floats>("values").value_or(Floats()));
  edit.Become("Reshape", {values, FilledShape(edit)});
  edit.Default("allowzero", int64_t{1});
}

}  // namespace tenon::onnx::steps
