// ONNX Runtime's normalisations, with the sums and embeddings that it has fused into them.
#include <algorithm>
#include <vector>

#include "core/graph/decompose/decompose_microsoft.h"

namespace tenon {
namespace {

struct Normalized {
  ValueId result = kNoValue;
  ValueId inverse_deviation = kNoValue;
};

ValueId RmsNormalization(Parts& parts, ValueId x, ValueId scale, int64_t axis) {
  return parts.Emit("RMSNormalization", {x, scale},
                    {{"axis", axis}, {"epsilon", parts.op().Float("epsilon")}});
}

// The same in primitives, which also give the statistic.
Normalized RootMeanSquare(Parts& parts, ValueId x, ValueId scale, ValueId axes) {
  const ValueId mean = parts.Emit("ReduceMean", {parts.Emit("Mul", {x, x}), axes});
  const ValueId root =
      parts.Emit("Sqrt", {Plus(parts, mean, parts.RealLike(parts.op().Float("epsilon"), x))});
  const ValueId inverse = parts.Emit("Div", {parts.RealLike(1, x), root});
  const ValueId unit = parts.Emit("CastLike", {parts.Emit("Mul", {x, inverse}), scale});
  return {parts.Emit("Mul", {unit, scale}), inverse};
}

void SimplifiedLayerNorm(Parts& parts) {
  const ValueId x = parts.input(0);
  const int64_t axis = parts.op().Int("axis");
  if (!parts.Wants(1)) return parts.SetOutput(0, RmsNormalization(parts, x, parts.input(1), axis));
  if (axis < -kMaxRank || axis >= kMaxRank)
    return parts.Fail(InvalidError("'axis' is out of range, got ", axis));
  // An axis that the input lacks stays in the list, for ReduceMean to refuse.
  const ValueId end = axis < 0 ? parts.Int(0)
                               : parts.Emit("Max", {parts.Emit("Size", {parts.Emit("Shape", {x})}),
                                                    parts.Int(axis + 1)});
  const ValueId axes = parts.Emit("Range", {parts.Int(axis), end, parts.Int(1)});
  const Normalized y = RootMeanSquare(parts, x, parts.input(1), axes);
  parts.SetOutput(0, y.result);
  parts.SetOutput(1, parts.Cast(y.inverse_deviation, parts.op().Type("stash_type")));
}

// Either input may be the product that the bias was taken from. Values are numbered as the file
// first names them, so that is the later one, and adding to it first lets it take the bias back.
ValueId SumWithSkip(Parts& parts, ValueId bias) {
  const auto [earlier, later] = std::minmax({parts.input(0), parts.input(1)});
  const ValueId sum = Plus(parts, Plus(parts, later, bias), earlier);
  parts.SetOutput(3, sum);
  return sum;
}

void SkipLayerNorm(Parts& parts) {
  const ValueId sum = SumWithSkip(parts, parts.input(4));
  const std::vector<ValueId> outputs =
      parts.EmitMany(parts.Wants(1) || parts.Wants(2) ? 3 : 1, "LayerNormalization",
                     {sum, parts.input(2), parts.input(3)}, parts.op().attributes());
  for (size_t i = 0; i < outputs.size(); ++i) parts.SetOutput(i, outputs[i]);
}

void SkipSimplifiedLayerNorm(Parts& parts) {
  const ValueId sum = SumWithSkip(parts, parts.input(3));
  if (!parts.Wants(1) && !parts.Wants(2))
    return parts.SetOutput(0, RmsNormalization(parts, sum, parts.input(2), -1));
  const Normalized y = RootMeanSquare(parts, sum, parts.input(2), parts.Int(-1));
  parts.SetOutput(0, y.result);
  if (parts.Wants(1)) {
    const ValueId shape = parts.Emit("Shape", {y.inverse_deviation});
    parts.SetOutput(1, parts.Emit("ConstantOfShape", {shape}));
  }
  if (parts.Wants(2)) parts.SetOutput(2, parts.Cast(y.inverse_deviation, DType::kF32));
}

// How many ones each row of the mask has. Zeros without a mask.
ValueId CountTokens(Parts& parts, ValueId ids, ValueId mask) {
  if (mask == kNoValue)
    return parts.Emit("Expand", {parts.Real(0, DType::kI32), LengthOf(parts, ids, 0)});
  const ValueId ones = parts.Emit("Equal", {mask, parts.Real(1, DType::kI32)});
  return parts.Emit("ReduceSum", {parts.Cast(ones, DType::kI32), parts.Int(1)},
                    {{"keepdims", int64_t{0}}});
}

// The quantised form has a scale and a zero point for each of inputs 2 to 6, and no positions.
void EmbedLayerNorm(Parts& parts, bool quantized) {
  const auto real = [&](ValueId values, size_t input) {
    if (!quantized) return values;
    return parts.Emit("DequantizeLinear",
                      {values, parts.input(input + 6), parts.input(input + 11)});
  };
  const auto rows = [&](size_t table, ValueId indices) {
    return real(parts.Emit("Gather", {parts.input(table), indices}), table);
  };
  const ValueId ids = parts.input(0);
  ValueId positions = quantized ? kNoValue : parts.input(8);
  if (positions == kNoValue) positions = CountTo(parts, LengthOf(parts, ids, 1));
  const ValueId words = rows(2, ids);
  ValueId sum = Plus(parts, words, rows(3, positions));
  if (parts.input(1) != kNoValue) {
    if (parts.input(4) == kNoValue || (quantized && parts.input(10) == kNoValue))
      return parts.Fail(InvalidError("input 'segment_ids' needs the segments' embedding"));
    sum = Plus(parts, sum, rows(4, parts.input(1)));
  }
  parts.SetOutput(
      0, parts.Emit("LayerNormalization", {sum, real(parts.input(5), 5), real(parts.input(6), 6)},
                    parts.AttributesWithout("mask_index_type")));
  if (parts.Wants(1)) parts.SetOutput(1, CountTokens(parts, ids, parts.input(7)));
  parts.SetOutput(2, sum);
}

void GroupNorm(Parts& parts, ValueId given) {
  const Operator& op = parts.op();
  const int64_t activation = op.Int("activation");
  if (activation != 0 && activation != 1)
    return parts.Fail(InvalidError("'activation' must be 0 or 1 (Swish), got ", activation));
  const ValueId x = op.Flag("channels_last") ? ChannelsFirst(parts, given) : given;
  ValueId y = parts.Emit(
      "GroupNormalization",
      {x, parts.Emit("CastLike", {parts.input(1), x}), parts.Emit("CastLike", {parts.input(2), x})},
      {{"num_groups", op.Int("groups")}, {"epsilon", op.Float("epsilon")}});
  if (activation == 1) y = parts.Emit("Swish", {y});
  parts.SetOutput(0, op.Flag("channels_last") ? ChannelsLast(parts, y) : y);
}

void SkipGroupNorm(Parts& parts) {
  if (!parts.op().Flag("channels_last"))
    return parts.Fail(UnsupportedError("'channels_last' must be 1"));
  // The skip may be (batch, channels), with no axes for the image.
  const ValueId skip = parts.input(3);
  const ValueId image = parts.Emit("Shape", {skip}, {{"start", int64_t{1}}, {"end", int64_t{-1}}});
  const ValueId sides = parts.Emit(
      "Slice", {parts.Concat({image, parts.Ints(Dims{1, 1})}, 0), parts.Int(0), parts.Int(2)});
  const ValueId spread =
      parts.Emit("Reshape", {skip, parts.Concat({parts.Int(0), sides, parts.Int(-1)}, 0)});
  const ValueId sum = Plus(parts, Plus(parts, parts.input(0), parts.input(4)), spread);
  GroupNorm(parts, sum);
  parts.SetOutput(1, sum);
}

constexpr Recipe kRecipes[] = {
    {"SimplifiedLayerNormalization", SimplifiedLayerNorm},
    {"com.microsoft.EmbedLayerNormalization", [](Parts& parts) { EmbedLayerNorm(parts, false); }},
    {"com.microsoft.GroupNorm", [](Parts& parts) { GroupNorm(parts, parts.input(0)); }},
    {"com.microsoft.QEmbedLayerNormalization", [](Parts& parts) { EmbedLayerNorm(parts, true); }},
    {"com.microsoft.SkipGroupNorm", SkipGroupNorm},
    {"com.microsoft.SkipLayerNormalization", SkipLayerNorm},
    {"com.microsoft.SkipSimplifiedLayerNormalization", SkipSimplifiedLayerNorm},
};

}  // namespace

std::span<const Recipe> MicrosoftNormalizationRecipes() { return kRecipes; }

}  // namespace tenon
