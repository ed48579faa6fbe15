// Products and convolutions with what ONNX Runtime has fused into them, and its forms of GELU.
#include <string>
#include <vector>

#include "core/graph/decompose/decompose_microsoft.h"

namespace tenon {
namespace {

ValueId Times(Parts& parts, ValueId value, float factor) {
  return factor == 1 ? value : parts.Emit("Mul", {value, parts.RealLike(factor, value)});
}

ValueId FastGelu(Parts& parts, ValueId x, ValueId bias) {
  return parts.Emit("Gelu", {Plus(parts, x, bias)}, {{"approximate", "tanh"}});
}

void BiasSplitGelu(Parts& parts) {
  const std::vector<ValueId> halves = parts.EmitMany(
      2, "Split", {Plus(parts, parts.input(0), parts.input(1))}, {{"axis", int64_t{-1}}});
  parts.SetOutput(0, parts.Emit("Mul", {halves[0], parts.Emit("Gelu", {halves[1]})}));
}

// The node's attributes, but for those of its activation.
std::vector<Attribute> HostAttributes(const Parts& parts) {
  std::vector<Attribute> attributes = parts.op().attributes();
  std::erase_if(attributes,
                [](const Attribute& each) { return each.name.starts_with("activation"); });
  return attributes;
}

ValueId ConvActivation(Parts& parts, ValueId x) {
  const std::string_view name = parts.op().String("activation");
  const std::span<const float> values = parts.op().Floats("activation_params");
  const size_t needed = name == "Clip" || name == "HardSigmoid" ? 2 : name == "LeakyRelu" ? 1 : 0;
  if (needed == 0) return name.empty() ? x : parts.Emit(name, {x});
  if (values.size() != needed) {
    parts.Fail(InvalidError("'activation_params' must have ", needed, " values for ", name,
                            ", got ", values.size()));
    return x;
  }
  if (name == "Clip")
    return parts.Emit(name, {x, parts.RealLike(values[0], x), parts.RealLike(values[1], x)});
  std::vector<Attribute> attributes = {{"alpha", values[0]}};
  if (needed == 2) attributes.push_back({"beta", values[1]});
  return parts.Emit(name, {x}, attributes);
}

void FusedConv(Parts& parts) {
  const ValueId y =
      parts.Emit("Conv", {parts.input(0), parts.input(1), parts.input(2)}, HostAttributes(parts));
  parts.SetOutput(0, ConvActivation(parts, Plus(parts, y, parts.input(3))));
}

void NhwcConv(Parts& parts) {
  const ValueId x = ChannelsFirst(parts, parts.input(0));
  const ValueId y = parts.Emit("Conv", {x, ChannelsFirst(parts, parts.input(1)), parts.input(2)},
                               parts.op().attributes());
  parts.SetOutput(0, ChannelsLast(parts, y));
}

ValueId GemmActivation(Parts& parts, ValueId x) {
  const Operator& op = parts.op();
  const std::string_view name = op.String("activation");
  if (name.empty()) return x;
  if (name == "ScaledTanh" || name == "ParametricSoftplus") {
    if (!op.Has("activation_alpha") || !op.Has("activation_beta"))
      parts.Fail(InvalidError(name, " needs 'activation_alpha' and 'activation_beta'"));
    const ValueId curve = parts.Emit(name == "ScaledTanh" ? "Tanh" : "Softplus",
                                     {Times(parts, x, op.Float("activation_beta"))});
    return Times(parts, curve, op.Float("activation_alpha"));
  }
  std::vector<Attribute> attributes;
  for (const std::string own : {"alpha", "beta", "gamma"}) {
    if (op.Has("activation_" + own)) attributes.push_back({own, op.Float("activation_" + own)});
  }
  return parts.Emit(name, {x}, attributes);
}

void FusedGemm(Parts& parts) {
  const ValueId y = parts.Emit("Gemm", parts.node().inputs, HostAttributes(parts));
  parts.SetOutput(0, GemmActivation(parts, y));
}

void FusedMatMul(Parts& parts) {
  const auto operand = [&](size_t input, const std::string& letter) {
    ValueId x = parts.input(input);
    if (parts.op().Flag("transBatch" + letter)) x = MoveAxis(parts, x, 0, -2);
    return parts.op().Flag("trans" + letter) ? MoveAxis(parts, x, -1, -2) : x;
  };
  const ValueId product = parts.Emit("MatMul", {operand(0, "A"), operand(1, "B")});
  parts.SetOutput(0, Times(parts, product, parts.op().Float("alpha")));
}

void BiasAdd(Parts& parts) {
  parts.SetOutput(0, Plus(parts, Plus(parts, parts.input(0), parts.input(1)), parts.input(2)));
}

void Gelu(Parts& parts) {
  parts.SetOutput(0, parts.Emit("Gelu", {Plus(parts, parts.input(0), parts.input(1))}));
}

void GemmFastGelu(Parts& parts) {
  const ValueId product = parts.Emit("MatMul", {parts.input(0), parts.input(1)});
  parts.SetOutput(0, FastGelu(parts, product, parts.input(2)));
}

void QuickGelu(Parts& parts) {
  parts.SetOutput(0, parts.Emit("Swish", {parts.input(0)}, parts.op().attributes()));
}

constexpr Recipe kRecipes[] = {
    {"com.microsoft.BiasAdd", BiasAdd},
    {"com.microsoft.BiasGelu", Gelu},
    {"com.microsoft.BiasSplitGelu", BiasSplitGelu},
    {"com.microsoft.FastGelu",
     [](Parts& parts) { parts.SetOutput(0, FastGelu(parts, parts.input(0), parts.input(1))); }},
    {"com.microsoft.FusedConv", FusedConv},
    {"com.microsoft.FusedGemm", FusedGemm},
    {"com.microsoft.FusedMatMul", FusedMatMul},
    {"com.microsoft.Gelu", Gelu},
    {"com.microsoft.GemmFastGelu", GemmFastGelu},
    {"com.microsoft.NhwcConv", NhwcConv},
    {"com.microsoft.QuickGelu", QuickGelu},
    {"com.microsoft.TransposeMatMul", FusedMatMul},
};

}  // namespace

std::span<const Recipe> MicrosoftLayerRecipes() { return kRecipes; }

}  // namespace tenon
