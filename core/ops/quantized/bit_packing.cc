#include "core/ops/quantized/bit_packing.h"

#include <algorithm>
#include <bit>
#include <string>

#include "absl/strings/str_join.h"
#include "core/base/arithmetic.h"
#include "core/ops/quantized/block_formats.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kInt;

constexpr DTypeSet kWords = {DType::kU8, DType::kU32};

absl::StatusOr<BitPackingParams> ReadPacking(const Problem& problem, DType words) {
  const Operator& op = *problem.op;
  if (op.Has("bits") == op.Has("radix") || op.Has("radix") != op.Has("group_size")) {
    return InvalidError("expected either 'bits', or both 'radix' and 'group_size'");
  }
  BitPackingParams params = {.radix = op.Int("radix"),
                             .group_size = op.Has("bits") ? 1 : op.Int("group_size"),
                             .word_bits = static_cast<int64_t>(BitsOf(words))};
  TENON_ASSIGN_OR_RETURN(params.axis, NormalizeAxis(op.Int("axis"), problem.inputs[0].rank()));
  if (op.Has("bits")) {
    const int64_t bits = op.Int("bits");
    if (bits < 1 || bits > 8) return InvalidError("'bits' must be from 1 to 8, got ", bits);
    params.radix = 1 << bits;
  }
  if (params.radix < 2 || params.radix > 256) {
    return InvalidError("'radix' must be from 2 to 256, got ", params.radix);
  }
  int64_t numbers = 1;
  for (int64_t digit = 0; digit < params.group_size && numbers != INT64_MAX; ++digit) {
    numbers = SaturatingMul(numbers, params.radix);
  }
  if (params.group_size < 1 || numbers == INT64_MAX) {
    return InvalidError("'group_size' must be positive and keep a group below 2^63, got ",
                        params.group_size, " with a radix of ", params.radix);
  }
  params.group_bits = static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(numbers - 1)));
  return params;
}

int64_t WordsFor(const BitPackingParams& params, int64_t codes) {
  return CeilDiv(SaturatingMul(CeilDiv(codes, params.group_size), params.group_bits),
                 params.word_bits);
}

absl::Status InferPack(Problem& problem) {
  const DType words = problem.op->Type("output_type");
  if (!kWords.contains(words)) return InvalidError("'output_type' must be u8 or u32, got ", words);
  TENON_ASSIGN_OR_RETURN(const BitPackingParams params, ReadPacking(problem, words));
  Dims shape = problem.inputs[0].shape;
  shape[params.axis] = WordsFor(params, shape[params.axis]);
  problem.SetOutput(0, words, shape);
  SetParams(problem, params);
  return absl::OkStatus();
}

absl::Status InferUnpack(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckOneElement(problem, 1));
  const int64_t count = ToIntegers(problem.inputs[1])[0];
  if (count < 0) return InvalidError("input 'count' must not be negative, got ", count);
  TENON_ASSIGN_OR_RETURN(const BitPackingParams params,
                         ReadPacking(problem, problem.inputs[0].dtype));
  Dims shape = problem.inputs[0].shape;
  shape[params.axis] = WordsFor(params, count);
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 0, shape));
  shape[params.axis] = count;
  problem.SetOutput(0, DType::kU8, shape);
  SetParams(problem, params);
  return absl::OkStatus();
}

absl::StatusOr<BlockFormat> FindBlockFormat(std::string_view name) {
  const std::span<const BlockFormat> formats = BlockFormats();
  const auto found = std::ranges::find(formats, name, &BlockFormat::name);
  if (found != formats.end()) return *found;
  const auto print = [](std::string* out, const BlockFormat& format) { out->append(format.name); };
  return UnsupportedError("the format '", name, "' is not supported, only ",
                          absl::StrJoin(formats, ", ", print));
}

absl::Status InferDequantizePacked(Problem& problem) {
  const Operator& op = *problem.op;
  TENON_RETURN_IF_ERROR(CheckFloatTypeAttribute(op, "output_dtype"));
  TENON_ASSIGN_OR_RETURN(const BlockFormat format, FindBlockFormat(op.String("format")));
  const Dims shape(op.Ints("shape"));
  TENON_RETURN_IF_ERROR(Within("attribute 'shape'", CheckShape(shape)));
  if (shape.empty() || shape.back() % format.elements != 0) {
    return InvalidError("'shape' must end in a multiple of a block's ", format.elements,
                        " elements, got ", shape);
  }
  problem.SetOutput(0, op.Type("output_dtype"), shape);
  SetParams(problem, format);
  return CheckInputShape(problem, 0, {shape.product() / format.elements * format.bytes});
}

constexpr OpDef kBitPackingOps[] = {
    {.name = "DequantizePacked",
     .summary = "Floats from the blocks of one of GGUF's quantised formats.",
     .inputs = {{"x", {DType::kU8}}},
     .outputs = {{"y"}},
     .attributes = {{"format", AttributeType::kString, kRequired},
                    {"output_dtype", AttributeType::kDType, "f32"},
                    {"shape", AttributeType::kInts, kRequired}},
     .infer = InferDequantizePacked,
     .traits = kExact},
    {.name = "Pack",
     .summary = "Packs small codes along an axis into bytes or 32-bit words.",
     .inputs = {{"X", {DType::kU8}}},
     .outputs = {{"Y"}},
     .attributes = {{"axis", kInt, "-1"},
                    {"bits", kInt},
                    {"group_size", kInt},
                    {"output_type", AttributeType::kDType, "u8"},
                    {"radix", kInt}},
     .infer = InferPack,
     .traits = kExact},
    {.name = "Unpack",
     .summary = "The codes that Pack packed, of which there are `count` along the axis.",
     .inputs = {{"X", kWords}, {"count", {DType::kI64}, kShaping}},
     .outputs = {{"Y"}},
     .attributes = {{"axis", kInt, "-1"}, {"bits", kInt}, {"group_size", kInt}, {"radix", kInt}},
     .infer = InferUnpack,
     .traits = kExact},
};

}  // namespace

std::span<const OpDef> BitPackingOps() { return kBitPackingOps; }

}  // namespace tenon
