#include "core/ops/quantize.h"

#include "core/base/arithmetic.h"
#include "core/ops/validation.h"

namespace tenon {
namespace {

using AttributeType::kInt;
using AttributeType::kInts;

constexpr DTypeSet kBytes = {DType::kU8, DType::kI8};
constexpr DTypeSet kCodes = kBytes | DTypeSet{DType::kU16, DType::kI16};

absl::Status CheckSameDType(const Problem& problem, size_t zero_point, DType codes) {
  const View& zero = problem.inputs[zero_point];
  if (!zero.present() || zero.dtype == codes) return absl::OkStatus();
  return InvalidError("input '", problem.op->def().input(zero_point).name, "' must be ", codes,
                      ", got ", zero.dtype);
}

absl::Status ResolveScales(Problem& problem) {
  const View& x = problem.inputs[0];
  const View& scale = problem.inputs[1];
  QuantizeParams params{-1, problem.op->Int("block_size")};
  if (params.block_size < 0) return InvalidError("'block_size' must not be negative");
  if (params.block_size == 0 && scale.count() == 1) {
    SetParams(problem, params);
    return CheckOneElement(problem, 2);
  }
  TENON_ASSIGN_OR_RETURN(params.axis, NormalizeAxis(problem.op->Int("axis"), x.rank()));
  Dims shape = {x.shape[params.axis]};
  if (params.block_size != 0) {
    shape = x.shape;
    shape[params.axis] = CeilDiv(shape[params.axis], params.block_size);
  }
  SetParams(problem, params);
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 1, shape));
  return CheckInputShape(problem, 2, shape);
}

// ONNX writes 0 for a dtype that is not stated.
absl::StatusOr<DType> StatedDType(const Operator& op, std::string_view name, DType otherwise,
                                  DTypeSet allowed) {
  TENON_ASSIGN_OR_RETURN(const DType dtype,
                         op.Int(name) == 0 ? otherwise : DTypeFromNumber(op.Int(name)));
  if (allowed.contains(dtype)) return dtype;
  return InvalidError("'", name, "' must be one of ", allowed.ToString(), ", got ", dtype);
}

absl::Status InferQuantize(Problem& problem) {
  const View& zero = problem.inputs[2];
  TENON_ASSIGN_OR_RETURN(
      const DType dtype,
      StatedDType(*problem.op, "output_dtype", zero.present() ? zero.dtype : DType::kU8, kCodes));
  TENON_RETURN_IF_ERROR(StatedDType(*problem.op, "precision", DType::kF32, kFloats).status());
  TENON_RETURN_IF_ERROR(CheckSameDType(problem, 2, dtype));
  problem.SetOutputLike(0, dtype, problem.inputs[0].shape, problem.inputs[0]);
  return ResolveScales(problem);
}

absl::Status InferDequantize(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const DType dtype, StatedDType(*problem.op, "output_dtype",
                                                        problem.inputs[1].dtype, kFloats));
  problem.SetOutputLike(0, dtype, problem.inputs[0].shape, problem.inputs[0]);
  return ResolveScales(problem);
}

absl::Status InferDynamicQuantize(Problem& problem) {
  problem.SetOutputLike(0, DType::kU8, problem.inputs[0].shape, problem.inputs[0]);
  problem.SetOutput(1, DType::kF32, {});
  problem.SetOutput(2, DType::kU8, {});
  return absl::OkStatus();
}

// Checks what products and convolutions share, and gives the output its dtype.
absl::Status FinishIntegerProduct(Problem& problem, const QuantizedInputs& at) {
  TENON_RETURN_IF_ERROR(CheckSameDType(problem, at.right_zero, problem.inputs[at.right].dtype));
  problem.outputs[0].dtype = at.requantizes() ? problem.inputs[at.output_zero].dtype : DType::kI32;
  if (!at.requantizes()) return absl::OkStatus();
  TENON_RETURN_IF_ERROR(CheckOneElement(problem, at.output_scale));
  return CheckOneElement(problem, at.output_zero);
}

Dims ProductShape(const MatMulParams& params) {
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
  Dims rows = ProductShape(params);
  Dims columns = rows;
  rows.back() = columns[columns.size() - 2] = 1;
  for (const size_t input : {at.left_zero, at.left_scale}) {
    const View& values = problem.inputs[input];
    if (input == 0 || !values.present() || BroadcastsTo(AsColumn(values).shape, rows)) continue;
    return InvalidError("input '", problem.op->def().input(input).name,
                        "' must have one value, or one for each row, got shape ", values.shape);
  }
  for (const size_t input : {at.right_zero, at.right_scale}) {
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
  if (at.requantizes()) {
    TENON_RETURN_IF_ERROR(CheckOneElement(problem, at.left_scale));
    TENON_RETURN_IF_ERROR(CheckBroadcastsTo(problem, at.right_scale, channels));
    TENON_RETURN_IF_ERROR(CheckInputShape(problem, 8, channels));
  }
  return FinishIntegerProduct(problem, at);
}

// clang-format off
constexpr std::initializer_list<AttributeSpec> kConvAttributes = {
    kAutoPadAttribute, {"dilations", kInts}, {"group", kInt, "1"}, {"kernel_shape", kInts},
    {"pads", kInts}, {"strides", kInts}};

constexpr OpDef kOps[] = {
    {"QuantizeLinear", "Floats to codes, by tensor, axis or block.",
     {{"x", kFloats | DTypeSet{DType::kI32}}, {"y_scale", kFloats | DTypeSet{DType::kI32}},
      {"y_zero_point", kCodes, kOptional}},
     {{"y"}},
     {{"axis", kInt, "1"}, {"block_size", kInt, "0"}, {"output_dtype", kInt, "0"},
      {"precision", kInt, "0"}, {"saturate", kInt, "1"}},
     InferQuantize, nullptr, kExact},
    {"DequantizeLinear", "Codes to floats, by tensor, axis or block.",
     {{"x", kCodes | DTypeSet{DType::kI32}}, {"x_scale", kFloats},
      {"x_zero_point", kIntegers, kOptional | kLikeFirst}},
     {{"y"}}, {{"axis", kInt, "1"}, {"block_size", kInt, "0"}, {"output_dtype", kInt, "0"}},
     InferDequantize},
    {"DynamicQuantizeLinear", "Floats to u8 codes that span their range.", {{"x", {DType::kF32}}},
     {{"y"}, {"y_scale"}, {"y_zero_point"}}, {}, InferDynamicQuantize, nullptr,
     kExact | kNeedsFiniteInput},
    {"MatMulInteger", "MatMul of codes, as exact i32 sums.",
     {{"A", kBytes}, {"B", kBytes, kWeight}, {"a_zero_point", kBytes, kOptional | kLikeFirst},
      {"b_zero_point", kBytes, kOptional | kWeight}},
     {{"Y"}}, {}, InferIntegerMatMul},
    {"QLinearMatMul", "MatMul from codes to codes.",
     {{"a", kBytes}, {"a_scale", kFloats}, {"a_zero_point", kBytes, kLikeFirst},
      {"b", kBytes, kWeight}, {"b_scale", kFloats, kWeight}, {"b_zero_point", kBytes, kWeight},
      {"y_scale", kFloats}, {"y_zero_point", kBytes}},
     {{"y"}}, {}, InferIntegerMatMul, nullptr, kRoundsToCodes | kNeedsFiniteInput},
    {"ConvInteger", "Conv of codes, as exact i32 sums.",
     {{"x", kBytes}, {"w", kBytes, kWeight}, {"x_zero_point", kBytes, kOptional | kLikeFirst},
      {"w_zero_point", kBytes, kOptional | kWeight}},
     {{"y"}}, kConvAttributes, InferIntegerConv},
    {"QLinearConv", "Conv from codes to codes.",
     {{"x", kBytes}, {"x_scale", kFloats}, {"x_zero_point", kBytes, kLikeFirst},
      {"w", kBytes, kWeight}, {"w_scale", kFloats, kWeight}, {"w_zero_point", kBytes, kWeight},
      {"y_scale", kFloats}, {"y_zero_point", kBytes}, {"B", {DType::kI32}, kOptional | kWeight}},
     {{"y"}}, kConvAttributes, InferIntegerConv, nullptr, kRoundsToCodes | kNeedsFiniteInput},
};
// clang-format on

}  // namespace

Dims QuantizeParams::ScaleIndex(const Dims& element) const {
  if (axis < 0) return Dims::Filled(kMaxRank, 0);
  if (block_size == 0) return {element[axis]};
  Dims index = element;
  index[axis] /= block_size;
  return index;
}

QuantizedInputs QuantizedInputs::Of(const OpDef& def) {
  if (!def.name.starts_with("QLinear")) return {};
  return {.right = 3,
          .left_zero = 2,
          .right_zero = 5,
          .left_scale = 1,
          .right_scale = 4,
          .output_scale = 6,
          .output_zero = 7};
}

Layout PerRow(const MatMulParams& params, const Layout& values) {
  return AsColumn(values).BroadcastTo(ProductShape(params));
}

Layout PerColumn(const MatMulParams& params, const Layout& values) {
  return values.BroadcastTo(ProductShape(params));
}

std::span<const OpDef> QuantizeOps() { return kOps; }

}  // namespace tenon
