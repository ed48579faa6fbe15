// Convolutions and matrix products.
#include "core/formats/tflite/recipes/products.h"

#include <algorithm>

namespace tenon::tflite {
namespace {

const Dims& WeightShape(Translation& op, int rank) {
  const Dims& shape = op.Declared(1).shape;
  if (shape.size() != rank || std::ranges::min(shape) < 1)
    Invalid(absl::StrCat("expected weights of rank ", rank, ", got ", shape));
  return shape;
}

// An integer bias is in the units of the sums, whatever scale the file gives it.
ValueId Bias(Translation& op, size_t bias, size_t image) {
  if (!op.Has(bias)) return kNoValue;
  const Quantization& activations = op.Declared(image).quantization;
  std::vector<double> units = op.Declared(1).quantization.scales;
  if (!kIntegers.contains(op.Declared(bias).dtype) || !activations.present() || units.empty())
    return op.Rank(bias) > 1 ? op.Reshape(op.Real(bias), {-1}) : op.Real(bias);
  for (double& unit : units) unit *= activations.scales[0];
  return op.Emit("Mul", {op.Cast(op.Stored(bias), DType::kF32),
                         op.Constant(DType::kF32, {std::ssize(units)}, units)});
}

// 0 where the file does not fix them.
int64_t InputChannels(Translation& op) {
  const Dims& signature = op.Declared(0).signature;
  return signature.empty() ? 0 : std::max<int64_t>(signature.back(), 0);
}

void Convolve(Translation& op, const Order& weight_order, int64_t groups, const Dims& strides,
              const Dims& dilations, Activation activation) {
  const Order order = ChannelsFirst(weight_order.size());
  const ValueId sums =
      op.Emit("Conv", {op.Real(0, order), op.Real(1, weight_order), Bias(op, 2, 0)},
              {{"auto_pad", op.options().Flag(0) ? "VALID" : "SAME_UPPER"},
               {"strides", strides},
               {"dilations", dilations},
               {"group", std::max<int64_t>(groups, 1)}});
  op.SetReal(0, sums, order, activation);
}

void Conv2D(Translation& op) {
  const Table& options = op.options();
  Convolve(op, ChannelsFirst(4), InputChannels(op) / WeightShape(op, 4)[3],
           {options.Int(2), options.Int(1)}, {options.Int(5, 1), options.Int(4, 1)},
           op.ActivationOption(3));
}

void DepthwiseConv2D(Translation& op) {
  const Table& options = op.options();
  // Old files state a wrong multiplier, so it counts only where the channels are free.
  const int64_t stated = WeightShape(op, 4)[3] / std::max<int64_t>(options.Int(3), 1);
  Convolve(op, {3, 0, 1, 2}, InputChannels(op) != 0 ? InputChannels(op) : stated,
           {options.Int(2), options.Int(1)}, {options.Int(6, 1), options.Int(5, 1)},
           op.ActivationOption(4));
}

void Conv3D(Translation& op) {
  const Table& options = op.options();
  Convolve(op, {4, 3, 0, 1, 2}, 1, {options.Int(1), options.Int(3), options.Int(2)},
           {options.Int(5, 1), options.Int(7, 1), options.Int(6, 1)}, op.ActivationOption(4));
}

void TransposeConv(Translation& op) {
  const Table& options = op.options();
  const TransposedConv conv = {2, 3, {options.Int(2), options.Int(1)}, !options.Flag(0)};
  const std::optional<std::vector<int64_t>> shape = op.Known(0);
  if (shape && shape->size() != 4) Invalid("its output shape must have 4 lengths");
  const ValueId sums = shape ? conv.ToKnownLengths(op, {(*shape)[1], (*shape)[2]})
                             : conv.ToLengths(op, op.Slice(op.List(0), 0, 1, 3));
  op.SetReal(0, sums, ChannelsFirst(4), op.ActivationOption(3));
}

void FullyConnected(Translation& op) {
  if (op.options().Flag(1)) Unsupported("a shuffled matrix");
  const int64_t depth = WeightShape(op, 2)[1];
  const Activation activation = op.ActivationOption(0);
  const bool keeps_axes = op.options().Flag(2) && op.Rank(0) != 2;
  const TensorEntry& input = op.Declared(0);
  const ValueId bias = Bias(op, 2, 0);
  // A transformer's fusions know this form. Only Gemm has an integer bias, though.
  if (keeps_axes && !input.quantization.present()) {
    const ValueId sums = op.Emit("MatMul", {op.Real(0), op.Real(1, {1, 0})});
    op.SetReal(0, bias != kNoValue ? op.Emit("Add", {sums, bias}) : sums, {}, activation);
    return;
  }
  const bool is_matrix = op.Rank(0) == 2 && InputChannels(op) == depth;
  const ValueId rows =
      is_matrix ? op.Real(0) : Dequantize(op, op.Reshape(op.Stored(0), {-1, depth}), input, 0);
  const ValueId sums = op.Emit("Gemm", {rows, op.Real(1), bias}, {{"transB", 1}});
  ValueId result = op.Encode(0, sums, {}, activation);
  if (keeps_axes) result = op.Regroup(result, 0, 1, op.Lengths(op.Stored(0), 0, -1));
  op.SetStored(0, result);
}

void BatchMatMul(Translation& op) {
  const auto operand = [&](int input) {
    if (!op.options().Flag(input)) return op.Real(input);
    if (op.Rank(input) < 2) Invalid("an operand to be transposed must have a rank of at least 2");
    Order order = AllAxes(op.Rank(input));
    std::swap(order[order.size() - 2], order.back());
    return op.Real(input, order);
  };
  op.SetReal(0, op.Emit("MatMul", {operand(0), operand(1)}));
}

constexpr Recipe kRecipes[] = {
    {"BATCH_MATMUL", BatchMatMul},
    {"CONV_2D", Conv2D},
    {"CONV_3D", Conv3D},
    {"DEPTHWISE_CONV_2D", DepthwiseConv2D},
    {"FULLY_CONNECTED", FullyConnected},
    {"TRANSPOSE_CONV", TransposeConv},
};

}  // namespace

// The padding is that of the convolution from the result back to the image.
ValueId TransposedConv::ToKnownLengths(Translation& op, const Dims& lengths) const {
  const Dims kernel = WeightShape(op, 4).slice(1, 3);
  Dims pads = Dims::Filled(4, 0);
  Dims extra = Dims::Filled(2, 0);
  for (int axis = 0; axis < 2; ++axis) {
    const int64_t stride = strides[axis];
    if (stride < 1 || lengths[axis] < 1)
      Invalid(absl::StrCat("the strides ", strides, " and lengths ", lengths, " must be positive"));
    const int64_t steps = (lengths[axis] - (pads_to_same ? 1 : kernel[axis])) / stride;
    if (op.Rank(image) != 4 || op.Declared(image).shape[axis + 1] != steps + 1)
      return ToLengths(op, op.Ints(lengths));
    const int64_t excess = steps * stride + kernel[axis] - lengths[axis];
    pads[axis] = std::max<int64_t>(excess, 0) / 2;
    pads[axis + 2] = std::max<int64_t>(excess, 0) - pads[axis];
    extra[axis] = std::max<int64_t>(-excess, 0);
  }
  return op.Emit(
      "ConvTranspose",
      {op.Real(image, ChannelsFirst(4)), op.Real(1, {3, 0, 1, 2}), Bias(op, bias, image)},
      {{"strides", strides}, {"pads", pads}, {"output_padding", extra}});
}

ValueId TransposedConv::ToLengths(Translation& op, ValueId lengths) const {
  const ValueId whole =
      op.Emit("ConvTranspose", {op.Real(image, ChannelsFirst(4)), op.Real(1, {3, 0, 1, 2})},
              {{"strides", strides}});
  ValueId before = op.Ints({0, 0});
  if (pads_to_same) {
    const ValueId kernel = op.Ints(WeightShape(op, 4).slice(1, 3));
    const ValueId past_last_step =
        op.Emit("Mod", {op.Emit("Sub", {lengths, op.Int(1)}), op.Ints(strides)});
    const ValueId excess = op.Emit("Sub", {op.Emit("Sub", {kernel, op.Int(1)}), past_last_step});
    before = op.Emit("Div", {op.Emit("Max", {excess, op.Int(0)}), op.Int(-2)});
  }
  const ValueId after = op.Emit("Sub", {op.Emit("Sub", {lengths, op.Lengths(whole, 2)}), before});
  const ValueId sums =
      op.Emit("Pad", {whole, op.Concat({before, after}, 0), kNoValue, op.Ints({2, 3})});
  if (!op.Has(bias)) return sums;
  return op.Emit("Add", {sums, op.Reshape(Bias(op, bias, image), {-1, 1, 1})});
}

std::span<const Recipe> ProductRecipes() { return kRecipes; }

}  // namespace tenon::tflite
