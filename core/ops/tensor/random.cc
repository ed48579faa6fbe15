#include "core/ops/tensor/random.h"

#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kDType;
using AttributeType::kFloat;
using AttributeType::kInt;

absl::Status InferLike(Problem& problem) {
  const View& input = problem.inputs[0];
  const DType dtype = problem.op->Has("dtype") ? problem.op->Type("dtype") : input.dtype;
  if (!kFloats.contains(dtype)) return InvalidError("'dtype' must be a float type, got ", dtype);
  problem.SetOutput(0, dtype, input.shape);
  return absl::OkStatus();
}

absl::Status InferMultinomial(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckRank(problem, 0, 2));
  const DType dtype = problem.op->Type("dtype");
  if (!kIndices.contains(dtype)) return InvalidError("'dtype' must be i32 or i64, got ", dtype);
  if (problem.inputs[0].shape[1] == 0) return InvalidError("input 'input' has no classes");
  problem.SetOutput(0, dtype, {problem.inputs[0].shape[0], problem.op->Int("sample_size")});
  return absl::OkStatus();
}

absl::Status InferDropout(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckOneElement(problem, 1));
  TENON_RETURN_IF_ERROR(CheckOneElement(problem, 2));
  SetOutputLikeInput(problem);
  problem.SetOutput(1, DType::kBool, problem.inputs[0].shape);
  return absl::OkStatus();
}

constexpr DTypeSet kDropped =
    kFloats | DTypeSet{DType::kF8E4M3FN, DType::kF8E4M3FNUZ, DType::kF8E5M2, DType::kF8E5M2FNUZ};

// clang-format off
constexpr OpDef kRandomOps[] = {
    {"Dropout", "The input itself; in training, with random elements zeroed and the rest scaled.",
     {{"data", kDropped}, {"ratio", kDropped, kOptional}, {"training_mode", kBools, kOptional}},
     {{"output", kDropped}, {"mask", kBools, kOptional}}, {{"seed", kInt}}, InferDropout, nullptr,
     kRandom},
    {"Multinomial", "Draws classes by each row's unnormalised log-probabilities.",
     {{"input", kFloats}}, {{"output"}},
     {{"dtype", kDType, "i32"}, {"sample_size", kInt, "1"}, kSeedAttribute}, InferMultinomial,
     nullptr, kRandom},
    {"RandomNormalLike", "Normally distributed numbers, in the input's shape.",
     {{"input", kPlainDTypes, kLayoutOnly}}, {{"output"}},
     {{"dtype", kDType}, {"mean", kFloat, "0"}, {"scale", kFloat, "1"}, kSeedAttribute}, InferLike,
     nullptr, kRandom},
    {"RandomUniformLike", "Uniformly distributed numbers, in the input's shape.",
     {{"input", kPlainDTypes, kLayoutOnly}}, {{"output"}},
     {{"dtype", kDType}, {"high", kFloat, "1"}, {"low", kFloat, "0"}, kSeedAttribute}, InferLike,
     nullptr, kRandom},
};
// clang-format on

}  // namespace

std::span<const OpDef> RandomOps() { return kRandomOps; }

}  // namespace tenon
