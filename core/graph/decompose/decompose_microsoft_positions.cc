// How ONNX Runtime's operators tell attention where each token is.
#include <vector>

#include "core/graph/decompose/decompose_microsoft.h"

namespace tenon {
namespace {

// As (batch or 1, sequence). A single position is that of the first token.
ValueId Positions(Parts& parts, ValueId given, ValueId length) {
  const ValueId is_first = parts.Emit("Equal", {parts.Emit("Size", {given}), parts.Int(1)});
  const ValueId steps =
      parts.Emit("Mul", {CountTo(parts, length), parts.Cast(is_first, DType::kI64)});
  return parts.Emit("Reshape",
                    {parts.Emit("Add", {given, steps}), parts.Concat({parts.Int(-1), length}, 0)});
}

// In primitives, as ONNX's RotaryEmbedding needs a count of heads that this one may leave out.
void RotaryEmbedding(Parts& parts) {
  const Operator& op = parts.op();
  const int64_t rotated = op.Int("rotary_embedding_dim");
  if (op.Flag("is_packed_batching"))
    return parts.Fail(UnsupportedError("'is_packed_batching' is not supported"));
  if (rotated < 0 || rotated % 2 != 0)
    return parts.Fail(InvalidError("'rotary_embedding_dim' must be even and not negative"));
  if (rotated != 0 && op.Int("num_heads") < 1)
    return parts.Fail(InvalidError("'rotary_embedding_dim' needs a positive 'num_heads'"));

  const ValueId x = parts.input(0);
  const ValueId length = LengthOf(parts, x, -2);
  const ValueId pairs = rotated != 0 ? parts.Int(rotated / 2) : LengthOf(parts, parts.input(2), 1);
  const ValueId span = parts.Emit("Add", {pairs, pairs});
  // The heads lie before the sequence at rank 4, and after it at rank 3. Both get an axis.
  const ValueId heads_before = parts.Emit(
      "ReduceProd", {parts.Emit("Shape", {x}, {{"start", int64_t{1}}, {"end", int64_t{-2}}})});
  const ValueId size =
      rotated == 0 ? span
                   : parts.Emit("Div", {parts.Emit("Mul", {heads_before, LengthOf(parts, x, -1)}),
                                        parts.Int(op.Int("num_heads"))});
  const ValueId heads = parts.Emit(
      "Reshape", {x, parts.Concat({parts.Int(0), heads_before, length, parts.Int(-1), size}, 0)});

  const ValueId positions = Positions(parts, parts.input(1), length);
  const auto look_up = [&](size_t cache) {
    return parts.Emit("Unsqueeze", {parts.Emit("Gather", {parts.input(cache), positions}),
                                    parts.Ints(Dims{1, 3})});
  };
  const auto slice = [&](ValueId start, ValueId end, int64_t step) {
    return parts.Emit("Slice", {heads, start, end, parts.Int(4), parts.Int(step)});
  };
  const bool interleaved = op.Flag("interleaved");
  const ValueId a = interleaved ? slice(parts.Int(0), span, 2) : slice(parts.Int(0), pairs, 1);
  const ValueId b = interleaved ? slice(parts.Int(1), span, 2) : slice(pairs, span, 1);
  const ValueId cos = look_up(2);
  const ValueId sin = look_up(3);
  std::vector<ValueId> pieces = {
      parts.Emit("Sub", {parts.Emit("Mul", {a, cos}), parts.Emit("Mul", {b, sin})}),
      parts.Emit("Add", {parts.Emit("Mul", {b, cos}), parts.Emit("Mul", {a, sin})})};
  if (interleaved) {
    for (ValueId& piece : pieces) piece = parts.Emit("Unsqueeze", {piece, parts.Int(5)});
    pieces = {parts.Emit("Reshape", {parts.Concat(pieces, 5), parts.Ints(Dims{0, 0, 0, 0, -1})})};
  }
  if (rotated != 0) pieces.push_back(slice(span, size, 1));
  const ValueId joined = pieces.size() == 1 ? pieces[0] : parts.Concat(pieces, 4);
  parts.SetOutput(0, parts.Emit("Reshape", {joined, parts.Emit("Shape", {x})}));
}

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
    {"com.microsoft.RotaryEmbedding", RotaryEmbedding},
};

}  // namespace

std::span<const Recipe> MicrosoftPositionRecipes() { return kRecipes; }

}  // namespace tenon
