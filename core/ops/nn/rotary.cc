#include "core/ops/nn/rotary.h"

#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kFloat;
using AttributeType::kInt;

// `rotated` is the length that turns, or 0 for all of a head.
absl::Status Resolve(Problem& problem, RotaryParams params, int64_t rotated) {
  const HeadShape& shape = params.shape;
  if (rotated == 0) rotated = shape.size;
  if (rotated < 0 || rotated > shape.size || rotated % 2 != 0) {
    return InvalidError("the rotated length must be even and at most the head size of ", shape.size,
                        ", got ", rotated);
  }
  params.pairs = rotated / 2;
  params.interleaved = problem.op->Flag("interleaved");
  const bool looks_up = problem.inputs[params.positions].present();
  TENON_RETURN_IF_ERROR(CheckRank(problem, params.cosines, looks_up ? 2 : 3));
  Dims cache = problem.inputs[params.cosines].shape;
  cache.back() = params.pairs;
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, params.cosines, cache));
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, params.cosines + 1, cache));
  TENON_RETURN_IF_ERROR(
      looks_up ? CheckBroadcastsTo(problem, params.positions, {shape.batch, shape.sequence})
               : CheckBroadcastsTo(problem, 1, {shape.batch, shape.sequence, params.pairs}));
  SetOutputLikeInput(problem);
  SetParams(problem, params);
  return absl::OkStatus();
}

absl::Status InferStandard(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const HeadShape shape, ReadHeadShape(problem, 0, "num_heads"));
  return Resolve(problem, {shape}, problem.op->Int("rotary_embedding_dim"));
}

absl::Status InferMicrosoft(Problem& problem) {
  const Operator& op = *problem.op;
  if (op.Flag("is_packed_batching"))
    return UnsupportedError("'is_packed_batching' is not supported");
  const int64_t rotated = op.Int("rotary_embedding_dim");
  if (rotated != 0 && op.Int("num_heads") < 1)
    return InvalidError("'rotary_embedding_dim' needs a positive 'num_heads'");
  RotaryParams params = {.cosines = 2, .positions = 1, .counts_on = problem.inputs[1].count() == 1};
  TENON_RETURN_IF_ERROR(CheckRank(problem, params.cosines, 2));
  const Dims& x = problem.inputs[0].shape;
  if (rotated != 0 || x.size() != 3) {
    TENON_ASSIGN_OR_RETURN(params.shape, ReadHeadShape(problem, 0, "num_heads"));
    return Resolve(problem, params, rotated);
  }
  // The count of heads may be left out, as the cosines give their size.
  const int64_t size = 2 * problem.inputs[params.cosines].shape[1];
  if (size == 0 || x[2] % size != 0)
    return InvalidError("the input of shape ", x, " does not divide into heads of size ", size);
  params.shape = {x[0], x[2] / size, x[1], size};
  return Resolve(problem, params, 0);
}

absl::Status InferHalves(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckRank(problem, 0, 4));
  const Dims& x = problem.inputs[0].shape;
  const int64_t pairs = problem.op->Int("pairs");
  if (x[3] % 2 != 0 || x[3] / 2 != pairs) return UnsupportedError("'pairs' must be half of a head");
  for (const size_t input : {1, 2}) {
    TENON_RETURN_IF_ERROR(CheckMinRank(problem, input, 1));
    TENON_RETURN_IF_ERROR(CheckBroadcastsTo(problem, input, x));
    if (problem.inputs[input].shape.back() != x[3])
      return UnsupportedError("each element needs an angle of its own");
  }
  SetOutputLikeInput(problem);
  SetParams(problem,
            RotaryParams{.shape = {x[0], x[1], x[2], x[3]}, .pairs = pairs, .second = pairs});
  return absl::OkStatus();
}

constexpr OperandSpec kCosines = {"cos_cache", kFloats, kLikeFirst};
constexpr OperandSpec kSines = {"sin_cache", kFloats, kLikeFirst};
constexpr AttributeSpec kInterleaved = {"interleaved", kInt, "0"};
constexpr AttributeSpec kRotatedLength = {"rotary_embedding_dim", kInt, "0"};

constexpr OpDef kRotaryOps[] = {
    {.name = "RotaryEmbedding",
     .summary = "Rotates pairs of each head's elements by the angles of the token's position.",
     .inputs = {{"X", kFloats}, kCosines, kSines, {"position_ids", {DType::kI64}, kOptional}},
     .outputs = {{"Y"}},
     .attributes = {kInterleaved, {"num_heads", kInt}, kRotatedLength},
     .infer = InferStandard},
    {.name = "com.microsoft.RotaryEmbedding",
     .summary = "RotaryEmbedding, whose positions may be just the first.",
     .inputs = {{"input", kFloats}, {"position_ids", {DType::kI64}}, kCosines, kSines},
     .outputs = {{"output"}},
     .attributes = {kInterleaved,
                    {"is_packed_batching", kInt, "0"},
                    {"num_heads", kInt, "0"},
                    kRotatedLength,
                    {"scale", kFloat, "1"}},
     .infer = InferMicrosoft},
    {.name = "RotateHalves",
     .summary = "X * cos + Concat(-second half, first half) * sin.",
     .inputs = {{"X", {DType::kF32}}, kCosines, kSines},
     .outputs = {{"Y"}},
     .attributes = {{"pairs", kInt, kRequired}},
     .infer = InferHalves,
     .traits = kPrivate | kSumsProducts},
};

}  // namespace

RotaryRows::RotaryRows(const RotaryParams& params, std::span<const View> inputs, size_t input)
    : positions_(params.Positions(inputs).as<int64_t>()),
      step_(params.counts_on ? 1 : 0),
      row_stride_(inputs[input].strides[0]) {
  const HeadShape& shape = params.shape;
  Dims strides;
  if (const View positions = params.Positions(inputs); positions.present()) {
    strides = positions.BroadcastTo({shape.batch, shape.sequence}).strides;
  } else if (params.second == 0) {
    strides = inputs[input].BroadcastTo({shape.batch, shape.sequence, params.pairs}).strides;
  } else {
    strides = inputs[input].BroadcastTo(shape.InRank(4)).strides;
    head_stride_ = strides[1];
    strides.erase(1);
  }
  sample_stride_ = strides[0];
  token_stride_ = strides[1];
}

std::span<const OpDef> RotaryOps() { return kRotaryOps; }

}  // namespace tenon
