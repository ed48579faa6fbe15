// T5's bias, which tells attention how far apart two tokens are.
#include "core/graph/decompose/decompose_microsoft.h"

namespace tenon {
namespace {

// Short distances have a bucket each. The other buckets widen logarithmically up to max_distance.
ValueId BucketOf(Parts& parts, ValueId distance, ValueId buckets) {
  const auto real = [&](ValueId value) { return parts.Cast(value, DType::kF32); };
  const ValueId exact = parts.Emit("Div", {buckets, parts.Int(2)});
  const auto log_ratio = [&](ValueId value) {
    return parts.Emit("Log", {parts.Emit("Div", {real(value), real(exact)})});
  };
  const ValueId share = parts.Emit("Div", {log_ratio(parts.Emit("Max", {distance, exact})),
                                           log_ratio(parts.Int(parts.op().Int("max_distance")))});
  const ValueId beyond = parts.Emit("Mul", {share, real(parts.Emit("Sub", {buckets, exact}))});
  const ValueId bucket =
      parts.Emit("Add", {parts.Emit("Min", {distance, exact}), parts.Cast(beyond, DType::kI64)});
  return parts.Emit("Min", {bucket, parts.Emit("Sub", {buckets, parts.Int(1)})});
}

void RelativePositionBias(Parts& parts) {
  // The table claims to be (buckets, heads), but holds the buckets of one head together.
  const ValueId stated = parts.input(0);
  const ValueId buckets = LengthOf(parts, stated, 0);
  const ValueId table =
      parts.Emit("Reshape", {stated, parts.Concat({LengthOf(parts, stated, 1), buckets}, 0)});
  const ValueId queries = parts.Emit("Unsqueeze", {CountTo(parts, parts.input(1)), parts.Int(1)});
  const ValueId behind = parts.Emit("Sub", {queries, CountTo(parts, parts.input(2))});
  ValueId bucket = kNoValue;
  if (parts.op().Flag("is_bidirectional")) {
    const ValueId half = parts.Emit("Div", {buckets, parts.Int(2)});
    const ValueId is_ahead = parts.Emit("Less", {behind, parts.Int(0)});
    bucket = parts.Emit("Add", {BucketOf(parts, parts.Emit("Abs", {behind}), half),
                                parts.Emit("Where", {is_ahead, half, parts.Int(0)})});
  } else {
    bucket = BucketOf(parts, parts.Emit("Max", {behind, parts.Int(0)}), buckets);
  }
  const ValueId bias = parts.Emit("Gather", {table, bucket}, {{"axis", int64_t{1}}});
  parts.SetOutput(0, parts.Emit("Unsqueeze", {bias, parts.Int(0)}));
}

constexpr Recipe kRecipes[] = {
    {"com.microsoft.RelativePositionBias", RelativePositionBias},
};

}  // namespace

std::span<const Recipe> MicrosoftPositionRecipes() { return kRecipes; }

}  // namespace tenon
