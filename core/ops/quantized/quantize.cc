#include "core/ops/quantized/quantize.h"

#include "core/base/arithmetic.h"
#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kInt;

constexpr DTypeSet kCodes =
    kByteCodes | kPacked | DTypeSet{DType::kU16,        DType::kI16,    DType::kF8E4M3FN,
                                    DType::kF8E4M3FNUZ, DType::kF8E5M2, DType::kF8E5M2FNUZ};
constexpr DTypeSet kScales = kFloats | DTypeSet{DType::kF8E8M0};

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
  TENON_RETURN_IF_ERROR(CheckZeroPoint(problem, 2, dtype));
  problem.SetOutputLike(0, dtype, problem.inputs[0].shape, problem.inputs[0]);
  return ResolveScales(problem);
}

absl::Status InferDequantize(Problem& problem) {
  const DType scale = problem.inputs[1].dtype;
  TENON_ASSIGN_OR_RETURN(const DType dtype,
                         StatedDType(*problem.op, "output_dtype",
                                     kFloats.contains(scale) ? scale : DType::kF32, kFloats));
  problem.SetOutputLike(0, dtype, problem.inputs[0].shape, problem.inputs[0]);
  return ResolveScales(problem);
}

absl::Status InferDynamicQuantize(Problem& problem) {
  problem.SetOutputLike(0, DType::kU8, problem.inputs[0].shape, problem.inputs[0]);
  problem.SetOutput(1, DType::kF32, {});
  problem.SetOutput(2, DType::kU8, {});
  return absl::OkStatus();
}

absl::Status InferBinary(Problem& problem) {
  using enum QuantizedBinaryParams::Input;
  for (const size_t input : {kAScale, kAZero, kBScale, kBZero, kOutputScale, kOutputZero}) {
    TENON_RETURN_IF_ERROR(CheckOneElement(problem, input));
  }
  const View& a = problem.inputs[kA];
  const View& b = problem.inputs[kB];
  TENON_ASSIGN_OR_RETURN(const Dims shape, Broadcast(problem, a.shape, b.shape));
  problem.SetOutputLike(0, a.dtype, shape, a.shape == shape ? a : b);
  SetParams(problem, QuantizedBinaryParams{problem.op->name().ends_with("Mul")});
  return absl::OkStatus();
}

// clang-format off
constexpr std::initializer_list<OperandSpec> kBinaryInputs = {
    {"A", kByteCodes}, {"A_scale", {DType::kF32}},
    {"A_zero_point", kByteCodes, kOptional | kLikeFirst}, {"B", kByteCodes, kLikeFirst},
    {"B_scale", {DType::kF32}}, {"B_zero_point", kByteCodes, kOptional | kLikeFirst},
    {"C_scale", {DType::kF32}}, {"C_zero_point", kByteCodes, kOptional | kLikeFirst}};

constexpr OpDef kQuantizeOps[] = {
    {"QuantizeLinear", "Floats to codes, by tensor, axis or block.",
     {{"x", kFloats | DTypeSet{DType::kI32}}, {"y_scale", kScales | DTypeSet{DType::kI32}},
      {"y_zero_point", kCodes, kOptional}},
     {{"y", kCodes}},
     {{"axis", kInt, "1"}, {"block_size", kInt, "0"}, {"output_dtype", kInt, "0"},
      {"precision", kInt, "0"}, {"saturate", kInt, "1"}},
     InferQuantize, nullptr, kExact},
    {"DequantizeLinear", "Codes to floats, by tensor, axis or block.",
     {{"x", kCodes | DTypeSet{DType::kI32}}, {"x_scale", kScales},
      {"x_zero_point", kCodes | DTypeSet{DType::kI32}, kOptional | kLikeFirst}},
     {{"y"}}, {{"axis", kInt, "1"}, {"block_size", kInt, "0"}, {"output_dtype", kInt, "0"}},
     InferDequantize},
    {"DynamicQuantizeLinear", "Floats to u8 codes that span their range.", {{"x", {DType::kF32}}},
     {{"y"}, {"y_scale"}, {"y_zero_point"}}, {}, InferDynamicQuantize, nullptr,
     kExact},
    {"com.microsoft.QLinearAdd", "Add from codes to codes.", kBinaryInputs, {{"C"}}, {},
     InferBinary, nullptr, kRoundsToCodes},
    {"com.microsoft.QLinearMul", "Mul from codes to codes.", kBinaryInputs, {{"C"}}, {},
     InferBinary, nullptr, kRoundsToCodes},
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

absl::Status CheckZeroPoint(const Problem& problem, size_t zero_point, DType codes) {
  const View& zero = problem.inputs[zero_point];
  if (!zero.present() || zero.dtype == codes) return absl::OkStatus();
  return InvalidError("input '", problem.op->def().input(zero_point).name, "' must be ", codes,
                      ", got ", zero.dtype);
}

std::span<const OpDef> QuantizeOps() {
  static constexpr auto kAll = WithTraits(kQuantizeOps, kTakesSymbols);
  return kAll;
}

}  // namespace tenon
