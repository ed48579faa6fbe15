#include <vector>

#include "core/graph/parts.h"

namespace tenon {
namespace {

// The codes at an input, which its scale and zero point follow.
ValueId Dequantized(Parts& parts, size_t codes) {
  return parts.Emit("DequantizeLinear",
                    {parts.input(codes), parts.input(codes + 1), parts.input(codes + 2)});
}

// Without a zero point, the result has the dtype of input 0.
void Finish(Parts& parts, ValueId real, size_t scale) {
  const ValueId given = parts.input(scale + 1);
  const ValueId zero = given != kNoValue ? given : parts.RealLike(0, parts.input(0));
  parts.SetOutput(0, parts.Emit("QuantizeLinear", {real, parts.input(scale), zero}));
}

void OnReals(Parts& parts, const char* op_name) {
  if (parts.op().Flag("channels_last"))
    parts.Fail(UnsupportedError("'channels_last' is not supported"));
  Finish(parts,
         parts.Emit(op_name, {Dequantized(parts, 0)}, parts.AttributesWithout("channels_last")), 3);
}

void Renamed(Parts& parts, const char* op_name) {
  parts.SetOutput(0, parts.Emit(op_name, parts.node().inputs, parts.op().attributes()));
}

void Softmax(Parts& parts) {
  const ValueId x = Dequantized(parts, 0);
  const std::vector<Attribute> axis = parts.AttributesWithout("opset");
  if (parts.op().Int("opset") >= 13) return Finish(parts, parts.Emit("Softmax", {x}, axis), 3);
  const ValueId rows = parts.Emit("Softmax", {parts.Emit("Flatten", {x}, axis)});
  Finish(parts,
         parts.Emit("Reshape", {rows, parts.Emit("Shape", {x})}, {{"allowzero", int64_t{1}}}), 3);
}

void Concat(Parts& parts) {
  const size_t count = parts.node().inputs.size();
  if (count % 3 != 2)
    return parts.Fail(InvalidError("each tensor must come with a scale and a zero point"));
  std::vector<ValueId> reals;
  for (size_t codes = 2; codes < count; codes += 3) reals.push_back(Dequantized(parts, codes));
  Finish(parts, parts.Emit("Concat", reals, parts.op().attributes()), 0);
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
    {"com.microsoft.QLinearAveragePool", [](Parts& parts) { OnReals(parts, "AveragePool"); }},
    {"com.microsoft.QLinearConcat", Concat},
    {"com.microsoft.QLinearGlobalAveragePool",
     [](Parts& parts) { OnReals(parts, "GlobalAveragePool"); }},
    {"com.microsoft.QLinearLeakyRelu", [](Parts& parts) { OnReals(parts, "LeakyRelu"); }},
    {"com.microsoft.QLinearSigmoid", [](Parts& parts) { OnReals(parts, "Sigmoid"); }},
    {"com.microsoft.QLinearSoftmax", Softmax},
    {"com.microsoft.QLinearWhere", Where},
};

}  // namespace

std::span<const Recipe> MicrosoftRecipes() { return kRecipes; }

}  // namespace tenon
