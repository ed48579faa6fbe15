#include "core/ops/quantized/quantized_products.h"

#include <bit>

#include "core/base/arithmetic.h"
#include "core/ops/quantized/quantize.h"
#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kFloat;
using AttributeType::kInt;
using AttributeType::kInts;

constexpr DTypeSet kBytes = kByteCodes;
constexpr DTypeSet kF32 = {DType::kF32};

// Checks what products and convolutions share, and gives the output its dtype.
absl::Status FinishIntegerProduct(Problem& problem, const QuantizedInputs& at) {
  TENON_RETURN_IF_ERROR(CheckZeroPoint(problem, at.right_zero, problem.inputs[at.right].dtype));
  const View zero = QuantizedInputs::At(problem.inputs, at.output_zero);
  if (zero.present() != QuantizedInputs::At(problem.inputs, at.output_scale).present()) {
    return InvalidError("the output's scale and zero point must be given together");
  }
  problem.outputs[0].dtype = zero.present()       ? zero.dtype
                             : at.left_scale != 0 ? problem.inputs[at.left_scale].dtype
                                                  : DType::kI32;
  if (!zero.present()) return absl::OkStatus();
  TENON_RETURN_IF_ERROR(CheckOneElement(problem, at.output_scale));
  return CheckOneElement(problem, at.output_zero);
}

Dims StackShape(const MatMulParams& params) {
  Dims shape = params.batch;
  shape.append(Dims{params.m, params.n});
  return shape;
}

Layout AsColumn(Layout values) {
  if (values.rank() == 1) {
    values.shape.push_back(1);
    values.strides.push_back(1);
  }
  return values;
}

absl::Status InferIntegerMatMul(Problem& problem) {
  const QuantizedInputs at = QuantizedInputs::Of(problem.op->def());
  TENON_RETURN_IF_ERROR(ResolveMatMul(problem, at.right));
  const auto& params = problem.params<MatMulParams>();
  Dims rows = StackShape(params);
  Dims columns = rows;
  rows.back() = columns[columns.size() - 2] = 1;
  for (const size_t input : {at.left_zero, at.left_scale}) {
    const View& values = problem.inputs[input];
    if (input == 0 || !values.present() || BroadcastsTo(AsColumn(values).shape, rows)) continue;
    return InvalidError("input '", problem.op->def().input(input).name,
                        "' must have one value, or one for each row, got shape ", values.shape);
  }
  for (const size_t input : {at.right_zero, at.right_scale, at.real_bias}) {
    if (input != 0) TENON_RETURN_IF_ERROR(CheckBroadcastsTo(problem, input, columns));
  }
  return FinishIntegerProduct(problem, at);
}

absl::Status InferIntegerConv(Problem& problem) {
  const QuantizedInputs at = QuantizedInputs::Of(problem.op->def());
  TENON_RETURN_IF_ERROR(ResolveConv(problem, at.right));
  const Dims channels = {problem.params<ConvParams>().output_channels};
  TENON_RETURN_IF_ERROR(CheckOneElement(problem, at.left_zero));
  TENON_RETURN_IF_ERROR(CheckBroadcastsTo(problem, at.right_zero, channels));
  if (at.left_scale != 0) {
    TENON_RETURN_IF_ERROR(CheckOneElement(problem, at.left_scale));
    TENON_RETURN_IF_ERROR(CheckBroadcastsTo(problem, at.right_scale, channels));
    TENON_RETURN_IF_ERROR(CheckInputShape(problem, at.sum_bias, channels));
  }
  return FinishIntegerProduct(problem, at);
}

absl::Status InferIntegerToFloat(Problem& problem) {
  const QuantizedInputs at = QuantizedInputs::Of(problem.op->def());
  const DType dtype = problem.inputs[at.left_scale].dtype;
  for (const size_t input : {at.right_scale, at.real_bias}) {
    const View& values = problem.inputs[input];
    if (!values.present() || values.dtype == dtype) continue;
    return InvalidError("input '", problem.op->def().input(input).name, "' must be ", dtype,
                        " like 'a_scale', got ", values.dtype);
  }
  return InferIntegerMatMul(problem);
}

absl::Status InferIntegerGemm(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckRank(problem, 3, 2));
  TENON_RETURN_IF_ERROR(InferIntegerMatMul(problem));
  return CheckBroadcastsTo(problem, 6, problem.outputs[0].shape);
}

absl::Status CheckCount(const Problem& problem, size_t input, int64_t count) {
  const View& view = problem.inputs[input];
  if (!view.present() || view.count() == count) return absl::OkStatus();
  return InvalidError("input '", problem.op->def().input(input).name, "' must have ", count,
                      " elements, got shape ", view.shape);
}

// Completes `params` from the attributes and the left operand, and sets the output.
absl::Status ResolveBlockProduct(Problem& problem, BlockProductParams& params) {
  const Operator& op = *problem.op;
  params.k = op.Int("K");
  params.n = op.Int("N");
  params.block_size = op.Int("block_size");
  if (params.block_size < 16 || !std::has_single_bit<uint64_t>(params.block_size)) {
    return InvalidError("'block_size' must be a power of two from 16 up, got ", params.block_size);
  }
  TENON_RETURN_IF_ERROR(Within("'N' and 'K'", CheckShape({params.n, params.k})));
  params.blocks = CeilDiv(params.k, params.block_size);
  Dims shape = problem.inputs[0].shape;
  const bool gathers = kIndices.contains(problem.inputs[0].dtype);
  if (gathers) {
    shape.push_back(params.k);
  } else {
    TENON_RETURN_IF_ERROR(CheckMinRank(problem, 0, 1));
    shape.back() = params.k;
    TENON_RETURN_IF_ERROR(CheckInputShape(problem, 0, shape));
    shape.back() = params.n;
  }
  params.rows = shape.slice(0, shape.size() - 1).product();
  problem.SetOutput(0, gathers ? DType::kF32 : problem.inputs[0].dtype, shape);
  SetParams(problem, params);
  return absl::OkStatus();
}

absl::Status InferLinearBlocks(Problem& problem) {
  using enum BlockProductParams::Input;
  const int64_t bits = problem.op->Int("bits");
  if (bits != 2 && bits != 4 && bits != 8)
    return UnsupportedError("'bits' must be 2, 4 or 8, got ", bits);
  if (problem.op->Flag("weight_prepacked"))
    return UnsupportedError("'weight_prepacked' must be 0: these weights are laid out for a GPU");
  BlockProductParams params = {.bits = static_cast<int>(bits)};
  // Zero points that are not whole, and blocks that are not runs, cannot be summed in integers.
  if (problem.op->Int("accuracy_level") == 4 && bits != 2 && !problem.inputs[kGroups].present() &&
      !kFloats.contains(problem.inputs[kZeros].dtype))
    params.activation_group = std::min<int64_t>(problem.op->Int("block_size"), 256);
  TENON_RETURN_IF_ERROR(ResolveBlockProduct(problem, params));
  const int64_t scales = params.n * params.blocks;
  TENON_RETURN_IF_ERROR(
      CheckCount(problem, kCodes, SaturatingMul(scales, params.block_size / 8 * bits)));
  TENON_RETURN_IF_ERROR(CheckCount(problem, kScales, scales));
  const bool packed_zeros = problem.inputs[kZeros].dtype == DType::kU8;
  TENON_RETURN_IF_ERROR(
      CheckCount(problem, kZeros,
                 packed_zeros ? params.n * CeilDiv<int64_t>(params.blocks * bits, 8) : scales));
  // The groups may go on to the end of the last block.
  if (problem.inputs[kGroups].count() != params.blocks * params.block_size)
    TENON_RETURN_IF_ERROR(CheckCount(problem, kGroups, params.k));
  return CheckInputShape(problem, kBias, {params.n});
}

absl::Status InferBnb4Blocks(Problem& problem) {
  using enum BlockProductParams::Input;
  using enum BlockProductParams::Coding;
  const int64_t type = problem.op->Int("quant_type");
  if (type != 0 && type != 1)
    return InvalidError("'quant_type' must be 0 (FP4) or 1 (NF4), got ", type);
  if (!problem.op->Flag("transB"))
    return UnsupportedError("'transB' must be 1: the other form is for training");
  BlockProductParams params = {.coding = type == 0 ? kFp4 : kNf4};
  TENON_RETURN_IF_ERROR(ResolveBlockProduct(problem, params));
  const int64_t weights = params.n * params.k;
  TENON_RETURN_IF_ERROR(CheckCount(problem, kCodes, CeilDiv<int64_t>(weights, 2)));
  return CheckCount(problem, kScales, CeilDiv(weights, params.block_size));
}

// clang-format off
constexpr std::initializer_list<AttributeSpec> kConvAttributes = {
    kAutoPadAttribute, {"dilations", kInts}, {"group", kInt, "1"}, {"kernel_shape", kInts},
    {"pads", kInts}, {"strides", kInts}};

constexpr std::initializer_list<AttributeSpec> kLinearBlockAttributes = {
    {"K", kInt, kRequired}, {"N", kInt, kRequired}, {"accuracy_level", kInt, "0"},
    {"bits", kInt, "4"}, {"block_size", kInt, kRequired}, {"weight_prepacked", kInt, "0"}};

constexpr OpDef kQuantizedProductOps[] = {
    {"MatMulInteger", "MatMul of codes, as exact i32 sums.",
     {{"A", kBytes}, {"B", kBytes, kWeight}, {"a_zero_point", kBytes, kOptional | kLikeFirst},
      {"b_zero_point", kBytes, kOptional | kWeight}},
     {{"Y"}}, {}, InferIntegerMatMul},
    {"QLinearMatMul", "MatMul from codes to codes.",
     {{"a", kBytes}, {"a_scale", kFloats}, {"a_zero_point", kBytes, kLikeFirst},
      {"b", kBytes, kWeight}, {"b_scale", kFloats, kWeight}, {"b_zero_point", kBytes, kWeight},
      {"y_scale", kFloats}, {"y_zero_point", kBytes}},
     {{"y"}}, {}, InferIntegerMatMul, nullptr, kRoundsToCodes},
    {"ConvInteger", "Conv of codes, as exact i32 sums.",
     {{"x", kBytes}, {"w", kBytes, kWeight}, {"x_zero_point", kBytes, kOptional | kLikeFirst},
      {"w_zero_point", kBytes, kOptional | kWeight}},
     {{"y"}}, kConvAttributes, InferIntegerConv},
    {"QLinearConv", "Conv from codes to codes.",
     {{"x", kBytes}, {"x_scale", kFloats}, {"x_zero_point", kBytes, kLikeFirst},
      {"w", kBytes, kWeight}, {"w_scale", kFloats, kWeight}, {"w_zero_point", kBytes, kWeight},
      {"y_scale", kFloats}, {"y_zero_point", kBytes}, {"B", {DType::kI32}, kOptional | kWeight}},
     {{"y"}}, kConvAttributes, InferIntegerConv, nullptr, kRoundsToCodes},
    {"com.microsoft.MatMulIntegerToFloat", "MatMul of codes, scaled to floats, plus a bias.",
     {{"A", kBytes}, {"B", kBytes, kWeight}, {"a_scale", kFloats}, {"b_scale", kFloats, kWeight},
      {"a_zero_point", kBytes, kOptional | kLikeFirst},
      {"b_zero_point", kBytes, kOptional | kWeight}, {"bias", kFloats, kOptional | kWeight}},
     {{"Y"}}, {}, InferIntegerToFloat, nullptr, kSumsProducts},
    {"com.microsoft.QGemm", "Gemm of codes, to codes or floats.",
     {{"A", kBytes}, {"a_scale", kF32}, {"a_zero_point", kBytes, kLikeFirst},
      {"B", kBytes, kWeight}, {"b_scale", kF32, kWeight}, {"b_zero_point", kBytes, kWeight},
      {"C", {DType::kI32}, kOptional | kWeight}, {"y_scale", kF32, kOptional},
      {"y_zero_point", kBytes, kOptional}},
     {{"Y"}}, {{"alpha", kFloat, "1"}, {"transA", kInt, "0"}, {"transB", kInt, "0"}},
     InferIntegerGemm, nullptr, kSumsProducts | kRoundsToCodes},
    {"com.microsoft.MatMulNBits", "MatMul by weights of 2, 4 or 8 bits, with a scale by block.",
     {{"A", kFloats}, {"B", {DType::kU8}, kWeight}, {"scales", kFloats, kWeight | kLikeFirst},
      {"zero_points", kFloats | DTypeSet{DType::kU8}, kOptional | kWeight},
      {"g_idx", {DType::kI32}, kOptional}, {"bias", kFloats, kOptional | kWeight | kLikeFirst}},
     {{"Y"}}, kLinearBlockAttributes, InferLinearBlocks, nullptr, kSumsProducts},
    {"GatherBlockColumns", "Looks up embeddings in the weights of a MatMulNBits.",
     {{"indices", kIndices}, {"B", {DType::kU8}, kWeight}, {"scales", {DType::kF32}, kWeight},
      {"zero_points", {DType::kU8}, kOptional | kWeight}, {"g_idx", {DType::kI32}, kOptional},
      {"bias", {DType::kF32}, kOptional | kWeight}},
     {{"Y"}}, kLinearBlockAttributes, InferLinearBlocks, nullptr, kPrivate},
    {"com.microsoft.MatMulBnb4", "MatMul by FP4 or NF4 weights, with a scale by block.",
     {{"A", kFloats}, {"B", {DType::kU8}, kWeight}, {"absmax", kFloats, kWeight | kLikeFirst}},
     {{"Y"}},
     {{"K", kInt, kRequired}, {"N", kInt, kRequired}, {"block_size", kInt, kRequired},
      {"quant_type", kInt, kRequired}, {"training_mode", kInt, "0"}, {"transB", kInt, "1"}},
     InferBnb4Blocks, nullptr, kSumsProducts},
};
// clang-format on

}  // namespace

QuantizedInputs QuantizedInputs::Of(const OpDef& def) {
  if (def.name.ends_with("Integer")) return {};
  if (def.name.ends_with("ToFloat")) {
    return {.left_zero = 4, .right_zero = 5, .left_scale = 2, .right_scale = 3, .real_bias = 6};
  }
  QuantizedInputs at = {
      .right = 3, .left_zero = 2, .right_zero = 5, .left_scale = 1, .right_scale = 4};
  const bool gemm = def.name.ends_with("QGemm");
  at.output_scale = gemm ? 7 : 6;
  at.output_zero = at.output_scale + 1;
  at.sum_bias = gemm ? 6 : def.name == "QLinearConv" ? 8 : 0;
  return at;
}

Layout PerRow(const MatMulParams& params, const Layout& values) {
  return AsColumn(values).BroadcastTo(StackShape(params));
}

Layout PerColumn(const MatMulParams& params, const Layout& values) {
  return values.BroadcastTo(StackShape(params));
}

std::span<const OpDef> QuantizedProductOps() {
  static constexpr auto kAll = WithTraits(kQuantizedProductOps, kTakesSymbols);
  return kAll;
}

}  // namespace tenon
