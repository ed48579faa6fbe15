#include "core/ops/tensor/indexing.h"

#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kDType;
using AttributeType::kInt;
using AttributeType::kString;

// The shape of the slices that `indices` picks from `data`, in the places of its index tuples.
absl::StatusOr<Dims> PickedShape(const Problem& problem, int64_t batch_rank) {
  TENON_RETURN_IF_ERROR(CheckMinRank(problem, 1, 1));
  const Dims& data = problem.inputs[0].shape;
  const Dims& indices = problem.inputs[1].shape;
  if (batch_rank < 0 || batch_rank >= indices.size() || indices.back() > data.size() - batch_rank ||
      data.slice(0, batch_rank) != indices.slice(0, batch_rank)) {
    return InvalidError("indices ", indices, " do not index data ", data, " with ", batch_rank,
                        " batch axes");
  }
  Dims shape = indices.slice(0, indices.size() - 1);
  shape.append(data.slice(batch_rank + indices.back()));
  return shape;
}

absl::Status InferGatherND(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const Dims shape, PickedShape(problem, problem.op->Int("batch_dims")));
  problem.SetOutput(0, problem.inputs[0].dtype, shape);
  return absl::OkStatus();
}

absl::Status ResolveScatter(Problem& problem, const Dims& updates) {
  if (problem.inputs[0].dtype == DType::kBool && problem.op->String("reduction") == "mean") {
    return InvalidError("the reduction 'mean' needs numbers, got bool");
  }
  SetOutputLikeInput(problem);
  problem.updates_output = true;
  return CheckInputShape(problem, 2, updates);
}

absl::Status InferScatterND(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const Dims shape, PickedShape(problem, 0));
  return ResolveScatter(problem, shape);
}

absl::Status InferScatterElements(Problem& problem) {
  TENON_RETURN_IF_ERROR(ResolveElementIndices(problem));
  return ResolveScatter(problem, problem.inputs[1].shape);
}

absl::Status InferOneHot(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckOneElement(problem, 1));
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 2, {2}));
  Dims shape = problem.inputs[0].shape;
  TENON_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(problem.op->Int("axis"), shape.size() + 1));
  shape.insert(axis, ToIntegers(problem.inputs[1])[0]);
  problem.SetOutput(0, problem.inputs[2].dtype, shape);
  SetParams(problem, AxisParams{axis});
  return absl::OkStatus();
}

absl::Status InferCompress(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckRank(problem, 1, 1));
  const View& input = problem.inputs[0];
  AxisParams params{-1};
  if (problem.op->Has("axis")) {
    TENON_ASSIGN_OR_RETURN(params.axis, NormalizeAxis(problem.op->Int("axis"), input.rank()));
  }
  problem.SetOutput(0, input.dtype, params.axis < 0 ? Dims{input.count()} : input.shape);
  SetParams(problem, params);
  return absl::OkStatus();
}

absl::Status InferReverseSequence(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckMinRank(problem, 0, 2));
  const int64_t batch = problem.op->Int("batch_axis");
  const int64_t time = problem.op->Int("time_axis");
  if (std::min(batch, time) != 0 || std::max(batch, time) != 1) {
    return InvalidError("batch_axis and time_axis must be 0 and 1 in either order, got ", batch,
                        " and ", time);
  }
  SetOutputLikeInput(problem);
  return CheckInputShape(problem, 1, {problem.inputs[0].shape[batch]});
}

absl::Status InferEyeLike(Problem& problem) {
  const View& input = problem.inputs[0];
  problem.SetOutput(0, problem.op->Has("dtype") ? problem.op->Type("dtype") : input.dtype,
                    input.shape);
  return CheckRank(problem, 0, 2);
}

absl::Status InferTrilu(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckMinRank(problem, 0, 2));
  SetOutputLikeInput(problem);
  return CheckOneElement(problem, 1);
}

absl::Status InferBlocks(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckRank(problem, 0, 4));
  const BlockParams params{problem.op->Int("blocksize"), problem.op->String("mode") == "CRD",
                           problem.op->name() == "DepthToSpace"};
  const Dims& from = problem.inputs[0].shape;
  const int64_t size = params.size;
  if (size < 1 || size > 1 << 20)
    return InvalidError("'blocksize' must be from 1 to 2^20, got ", size);
  if (params.to_space ? from[1] % (size * size) != 0 : from[2] % size != 0 || from[3] % size != 0) {
    return InvalidError("shape ", from, " does not divide into blocks of ", size, " by ", size);
  }
  const Dims to = params.to_space ? Dims{from[0], from[1] / (size * size),
                                         SaturatingMul(from[2], size), SaturatingMul(from[3], size)}
                                  : Dims{from[0], SaturatingMul(from[1], size * size),
                                         from[2] / size, from[3] / size};
  problem.SetOutputLike(0, problem.inputs[0].dtype, to, problem.inputs[0]);
  SetParams(problem, params);
  return absl::OkStatus();
}

absl::Status InferBitCast(Problem& problem) {
  const View& input = problem.inputs[0];
  const DType to = problem.op->Type("to");
  if (BitsOf(to) != BitsOf(input.dtype))
    return InvalidError(input.dtype, " and ", to, " differ in size");
  problem.SetOutputLike(0, to, input.shape, input);
  return absl::OkStatus();
}

constexpr AttributeSpec kReduction = {"reduction", kString, "none", "none,add,mul,max,min,mean"};
constexpr AttributeSpec kBlockSize = {"blocksize", kInt, kRequired};
constexpr AttributeSpec kBlockOrder = {"mode", kString, "DCR", "DCR,CRD"};
constexpr OperandSpec kScattered = {"data", kPlainDTypes, kDestination};
constexpr OperandSpec kUpdates = {"updates", kPlainDTypes, kLikeFirst};

// clang-format off
constexpr OpDef kIndexingOps[] = {
    {"BitCast", "The same bits as another dtype of the same size.", {{"input", kAllDTypes}},
     {{"output", kAllDTypes}}, {{"to", kDType, kRequired}}, InferBitCast, nullptr, kExact},
    {"Compress", "The slices along an axis, or the elements, where a condition holds.",
     {{"input"}, {"condition", kBools}}, {{"output"}}, {{"axis", kInt}}, InferCompress, nullptr,
     kExact | kDataDependentShape},
    {"DepthToSpace", "Spreads channels over blocks of pixels.", {{"input"}}, {{"output"}},
     {kBlockSize, kBlockOrder}, InferBlocks, nullptr, kExact},
    {"EyeLike", "A matrix of zeros with ones on a diagonal.", {{"input", kPlainDTypes, kLayoutOnly}},
     {{"output"}}, {{"dtype", kDType}, {"k", kInt, "0"}}, InferEyeLike, nullptr, kExact},
    {"GatherND", "Picks a slice for each tuple of indices.", {{"data"}, {"indices", kIndices}},
     {{"output"}}, {{"batch_dims", kInt, "0"}}, InferGatherND, nullptr, kExact},
    {"OneHot", "The second value at each index along a new axis, and the first elsewhere.",
     {{"indices", kNumbers}, {"depth", kNumbers, kShaping}, {"values"}}, {{"output"}},
     {{"axis", kInt, "-1"}}, InferOneHot, nullptr, kExact},
    {"ReverseSequence", "Reverses the start of each sequence in a batch.",
     {{"input"}, {"sequence_lens", kIndices}}, {{"Y"}},
     {{"batch_axis", kInt, "1"}, {"time_axis", kInt, "0"}}, InferReverseSequence, nullptr, kExact},
    {"ScatterElements", "Writes one element along an axis for each index.",
     {kScattered, {"indices", kIndices}, kUpdates}, {{"output"}}, {{"axis", kInt, "0"}, kReduction},
     InferScatterElements},
    {"ScatterND", "Writes a slice for each tuple of indices.",
     {kScattered, {"indices", kIndices}, kUpdates}, {{"output"}}, {kReduction}, InferScatterND},
    {"SpaceToDepth", "Gathers blocks of pixels into channels.", {{"input"}}, {{"output"}},
     {kBlockSize, kBlockOrder}, InferBlocks, nullptr, kExact},
    {"Trilu", "Keeps each matrix's elements on one side of a diagonal, and zeroes the rest.",
     {{"input"}, {"k", kIndices, kOptional}}, {{"output"}}, {{"upper", kInt, "1"}}, InferTrilu,
     nullptr, kExact | kTakesSymbols},
};
// clang-format on

}  // namespace

Layout BlockParams::Deep(const Layout& deep) const {
  const int64_t channels = deep.shape[1] / (size * size);
  const Dims& strides = deep.strides;
  const int64_t column = channel_major ? strides[1] : strides[1] * channels;
  return {deep.dtype,
          {deep.shape[0], channels, deep.shape[2], size, deep.shape[3], size},
          {strides[0], channel_major ? strides[1] * size * size : strides[1], strides[2],
           column * size, strides[3], column}};
}

Layout BlockParams::Wide(const Layout& wide) const {
  const Dims& strides = wide.strides;
  return {wide.dtype,
          {wide.shape[0], wide.shape[1], wide.shape[2] / size, size, wide.shape[3] / size, size},
          {strides[0], strides[1], strides[2] * size, strides[2], strides[3] * size, strides[3]}};
}

std::span<const OpDef> IndexingOps() { return kIndexingOps; }

}  // namespace tenon
