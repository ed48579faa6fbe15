// ONNX Runtime's operators on codes. Most are a float operator between DequantizeLinear and
// QuantizeLinear.
#include <algorithm>
#include <vector>

#include "core/graph/decompose/decompose_microsoft.h"

namespace tenon {
namespace {

// The codes at an input, which its scale and zero point follow.
ValueId Dequantized(Parts& parts, size_t codes) {
  return parts.Emit("DequantizeLinear",
                    {parts.input(codes), parts.input(codes + 1), parts.input(codes + 2)});
}

// Without a zero point, the result has the dtype of input 0.
void Finish(Parts& parts, ValueId real, ValueId scale, ValueId given_zero) {
  const ValueId zero = given_zero != kNoValue ? given_zero : parts.RealLike(0, parts.input(0));
  parts.SetOutput(0, parts.Emit("QuantizeLinear", {real, scale, zero}));
}

void Finish(Parts& parts, ValueId real, size_t scale) {
  Finish(parts, real, parts.input(scale), parts.input(scale + 1));
}

// A view between the node's order of axes and the one with the channels first.
ValueId Inward(Parts& parts, ValueId value) {
  return parts.op().Flag("channels_last") ? ChannelsFirst(parts, value) : value;
}
ValueId Outward(Parts& parts, ValueId value) {
  return parts.op().Flag("channels_last") ? ChannelsLast(parts, value) : value;
}

void OnReals(Parts& parts, const char* op_name, const std::vector<Attribute>& attributes) {
  const ValueId x = Inward(parts, Dequantized(parts, 0));
  Finish(parts, Outward(parts, parts.Emit(op_name, {x}, attributes)), 3);
}

void OnReals(Parts& parts, const char* op_name) {
  OnReals(parts, op_name, parts.AttributesWithout("channels_last"));
}

// ONNX Runtime heeds ceil_mode under auto_pad VALID. With count_include_pad it also divides by the
// whole kernel, where ONNX leaves out what overhangs the padding, so the padding grows to cover it.
void AveragePool(Parts& parts) {
  const Operator& op = parts.op();
  if (!op.Flag("ceil_mode") || op.String("auto_pad").starts_with("SAME"))
    return OnReals(parts, "AveragePool");
  const std::span<const int64_t> kernel = op.Ints("kernel_shape");
  const std::span<const int64_t> strides = op.Ints("strides");
  std::vector<int64_t> pads(op.Ints("pads").begin(), op.Ints("pads").end());
  if (pads.empty() || op.String("auto_pad") == "VALID") pads.assign(2 * kernel.size(), 0);
  const bool grows = op.Flag("count_include_pad") && strides.size() == kernel.size() &&
                     pads.size() == 2 * kernel.size();
  for (size_t axis = 0; grows && axis < kernel.size(); ++axis) {
    // No window starts in the padding. Values that AveragePool refuses stay for it to name.
    int64_t& end = pads[kernel.size() + axis];
    if (end >= 0 && end < kernel[axis] && strides[axis] > 0)
      end += std::min(strides[axis] - 1, kernel[axis] - 1 - end);
  }
  OnReals(parts, "AveragePool",
          {{"ceil_mode", int64_t{grows ? 0 : 1}},
           {"count_include_pad", op.Int("count_include_pad")},
           {"kernel_shape", op.Value("kernel_shape")},
           {"pads", pads},
           {"strides", std::vector(strides.begin(), strides.end())}});
}

void MaxPool(Parts& parts) {
  const ValueId x = ChannelsFirst(parts, parts.input(0));
  parts.SetOutput(0, ChannelsLast(parts, parts.Emit("MaxPool", {x}, parts.op().attributes())));
}

void Conv(Parts& parts) {
  std::vector<ValueId> inputs = parts.node().inputs;
  inputs[0] = Inward(parts, inputs[0]);
  const ValueId y = parts.Emit("QLinearConv", inputs, parts.AttributesWithout("channels_last"));
  parts.SetOutput(0, Outward(parts, y));
}

void Renamed(Parts& parts, const char* op_name) {
  parts.SetOutput(0, parts.Emit(op_name, parts.node().inputs, parts.op().attributes()));
}

void Softmax(Parts& parts) {
  const ValueId x = Dequantized(parts, 0);
  const std::vector<Attribute> axis = parts.AttributesWithout("opset");
  const bool flattens = parts.op().Int("opset") < 13;
  ValueId y = parts.Emit("Softmax", {flattens ? parts.Emit("Flatten", {x}, axis) : x},
                         flattens ? std::vector<Attribute>() : axis);
  if (flattens)
    y = parts.Emit("Reshape", {y, parts.Emit("Shape", {x})}, {{"allowzero", int64_t{1}}});
  // ONNX Runtime gives a probability of 1 a whole number of steps, rounded down.
  const ValueId steps = parts.Emit("Floor", {parts.Emit("Reciprocal", {parts.input(3)})});
  Finish(parts, y, parts.Emit("Reciprocal", {steps}), parts.input(4));
}

void Concat(Parts& parts) {
  const size_t count = parts.node().inputs.size();
  if (count % 3 != 2)
    return parts.Fail(InvalidError("each tensor must come with a scale and a zero point"));
  std::vector<ValueId> reals;
  for (size_t codes = 2; codes < count; codes += 3) reals.push_back(Dequantized(parts, codes));
  Finish(parts, parts.Concat(reals, parts.op().Int("axis")), 0);
}

void Where(Parts& parts) {
  Finish(parts, parts.Emit("Where", {parts.input(0), Dequantized(parts, 1), Dequantized(parts, 4)}),
         7);
}

void DynamicMatMul(Parts& parts) {
  const std::vector<ValueId> a = parts.EmitMany(3, "DynamicQuantizeLinear", {parts.input(0)});
  parts.SetOutput(0, parts.Emit("com.microsoft.MatMulIntegerToFloat",
                                {a[0], parts.input(1), a[1], parts.input(2), a[2], parts.input(3),
                                 parts.input(4)}));
}

void DynamicLstm(Parts& parts) {
  // The codes are (directions, depth, 4 * hidden), with a scale for each direction or column.
  const auto weights = [&](size_t codes, size_t scale) {
    const auto spread = [&](ValueId values) {
      return parts.Emit("Reshape", {parts.Cast(values, DType::kF32), parts.Ints(Dims{0, 1, -1})});
    };
    const ValueId steps = parts.Emit(
        "Sub", {parts.Cast(parts.input(codes), DType::kF32), spread(parts.input(scale + 1))});
    return parts.Emit("Transpose", {parts.Emit("Mul", {steps, spread(parts.input(scale))})},
                      {{"perm", std::vector<int64_t>{0, 2, 1}}});
  };
  std::vector<ValueId> inputs = {parts.input(0), weights(1, 8), weights(2, 10)};
  for (size_t i = 3; i < 8; ++i) inputs.push_back(parts.input(i));
  const std::vector<ValueId> outputs = parts.EmitMany(3, "LSTM", inputs, parts.op().attributes());
  for (size_t i = 0; i < outputs.size(); ++i) parts.SetOutput(i, outputs[i]);
}

constexpr Recipe kRecipes[] = {
    {"com.microsoft.DequantizeLinear", [](Parts& parts) { Renamed(parts, "DequantizeLinear"); }},
    {"com.microsoft.QuantizeLinear", [](Parts& parts) { Renamed(parts, "QuantizeLinear"); }},
    {"com.microsoft.DynamicQuantizeLSTM", DynamicLstm},
    {"com.microsoft.DynamicQuantizeMatMul", DynamicMatMul},
    {"com.microsoft.NhwcMaxPool", MaxPool},
    {"com.microsoft.QLinearAveragePool", AveragePool},
    {"com.microsoft.QLinearConcat", Concat},
    {"com.microsoft.QLinearConv", Conv},
    {"com.microsoft.QLinearGlobalAveragePool",
     [](Parts& parts) { OnReals(parts, "GlobalAveragePool"); }},
    {"com.microsoft.QLinearLeakyRelu", [](Parts& parts) { OnReals(parts, "LeakyRelu"); }},
    {"com.microsoft.QLinearSigmoid", [](Parts& parts) { OnReals(parts, "Sigmoid"); }},
    {"com.microsoft.QLinearSoftmax", Softmax},
    {"com.microsoft.QLinearWhere", Where},
};

}  // namespace

std::span<const Recipe> MicrosoftQuantizedRecipes() { return kRecipes; }

}  // namespace tenon
