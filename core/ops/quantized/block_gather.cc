#include "core/ops/quantized/block_gather.h"

#include <algorithm>
#include <bit>

#include "core/base/arithmetic.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kInt;
using enum BlockGatherParams::Input;

constexpr DTypeSet kIntegerCodes = {DType::kI4, DType::kU4, DType::kU8};
constexpr DTypeSet kFloatCodes = {DType::kF8E4M3FN, DType::kF8E4M3FNUZ, DType::kF8E5M2,
                                  DType::kF8E5M2FNUZ, DType::kF4E2M1};

absl::Status ReadPacking(const Problem& problem, BlockGatherParams& params) {
  if (problem.inputs[kData].dtype != DType::kU8) return absl::OkStatus();
  const int64_t bits = problem.op->Int("bits");
  if (bits != 2 && bits != 4 && bits != 8)
    return UnsupportedError("'bits' must be 2, 4 or 8, got ", bits);
  if (params.gather_axis != 0) return InvalidError("'gather_axis' must be 0 for u8 data");
  params.per_byte = static_cast<int>(8 / bits);
  params.default_zero = 1 << (bits - 1);
  params.codes.back() *= params.per_byte;
  return absl::OkStatus();
}

absl::Status ReadBlocks(const Problem& problem, BlockGatherParams& params) {
  const bool is_float = kFloatCodes.contains(problem.inputs[kData].dtype);
  const int64_t length = params.codes[params.block_axis];
  params.block_size = problem.op->Int("block_size");
  if (is_float && params.block_size == 0) {
    params.block_size = std::max<int64_t>(length, 1);
  } else if (params.block_size < 16 || !std::has_single_bit<uint64_t>(params.block_size)) {
    return InvalidError("'block_size' must be a power of two from 16 up, got ", params.block_size);
  }
  params.blocks = params.codes;
  params.blocks[params.block_axis] = CeilDiv(length, params.block_size);
  if (is_float) {
    if (problem.inputs[kZeros].present()) return InvalidError("float codes take no zero points");
    TENON_RETURN_IF_ERROR(CheckRank(problem, kScales, params.blocks.size()));
    return CheckBroadcastsTo(problem, kScales, params.blocks);
  }
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, kScales, params.blocks));
  Dims zeros = params.blocks;
  zeros.back() = CeilDiv<int64_t>(zeros.back(), params.per_byte);
  return CheckInputShape(problem, kZeros, zeros);
}

absl::Status Infer(Problem& problem) {
  const View& data = problem.inputs[kData];
  BlockGatherParams params = {.codes = data.shape};
  TENON_ASSIGN_OR_RETURN(params.gather_axis,
                         NormalizeAxis(problem.op->Int("gather_axis"), data.rank()));
  TENON_ASSIGN_OR_RETURN(params.block_axis,
                         NormalizeAxis(problem.op->Int("quantize_axis"), data.rank()));
  TENON_RETURN_IF_ERROR(ReadPacking(problem, params));
  TENON_RETURN_IF_ERROR(ReadBlocks(problem, params));
  Dims shape = params.codes.slice(0, params.gather_axis);
  shape.append(problem.inputs[kIndexes].shape);
  shape.append(params.codes.slice(params.gather_axis + 1));
  problem.SetOutput(0, problem.inputs[kScales].dtype, shape);
  SetParams(problem, params);
  return absl::OkStatus();
}

constexpr OpDef kBlockGatherOps[] = {
    {.name = "com.microsoft.GatherBlockQuantized",
     .summary = "Gather from codes that share a scale by block, which it dequantises.",
     .inputs = {{"data", kIntegerCodes | kFloatCodes},
                {"indices", kIndices},
                {"scales", kFloats},
                {"zero_points", kIntegerCodes, kOptional | kLikeFirst}},
     .outputs = {{"output"}},
     .attributes = {{"bits", kInt, "4"},
                    {"block_size", kInt, "128"},
                    {"gather_axis", kInt, "0"},
                    {"quantize_axis", kInt, "1"}},
     .infer = Infer},
};

}  // namespace

std::span<const OpDef> BlockGatherOps() { return kBlockGatherOps; }

}  // namespace tenon
