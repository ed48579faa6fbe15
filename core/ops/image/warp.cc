#include "core/ops/image/warp.h"

#include <optional>

#include "absl/strings/str_join.h"
#include "core/ops/image/matrix3.h"
#include "core/ops/image/sampling.h"
#include "core/ops/schema/validation.h"
#include "core/tensor/element.h"

namespace tenon {
namespace {

enum Input : uint8_t { kSource, kMatrices, kIndex };

template <int64_t kRows>
absl::Status InferWarp(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const SamplingParams params, ResolveSampling(problem, kSource));
  TENON_ASSIGN_OR_RETURN(const ImageSize size, ResolveSize(*problem.op));
  const int64_t images = problem.inputs[kSource].shape[0];
  const Dims& matrices = problem.inputs[kMatrices].shape;
  if (matrices.size() != 3 || matrices[1] != kRows || matrices[2] != 3) {
    return InvalidError("input 'm' must have shape (N, ", kRows, ", 3), got ", matrices);
  }
  if (problem.inputs[kIndex].present()) {
    TENON_RETURN_IF_ERROR(CheckInputShape(problem, kIndex, {matrices[0]}));
    return SetSampledOutput(problem, params, matrices[0], size);
  }
  if (matrices[0] != 1 && matrices[0] != images) {
    return InvalidError("without 'index', input 'm' must hold 1 matrix or the source's ", images,
                        ", got ", matrices[0]);
  }
  return SetSampledOutput(problem, params, images, size);
}

int64_t SourceOf(const View& index, int64_t output) {
  if (!index.present()) return output;
  return LoaderFor<int64_t>(index.dtype)(index.data, output * index.strides[0]);
}

Matrix3 GivenMatrix(const View& matrices, int64_t output) {
  return Matrix3::Read(matrices, matrices.shape[0] == 1 ? 0 : output * matrices.strides[0]);
}

bool IsInvertible(const Matrix3& matrix) {
  const std::optional<Matrix3> inverse = matrix.Inverse();
  return inverse && inverse->IsFinite();
}

constexpr std::initializer_list<OperandSpec> kInputs = {
    {"src", kPixels}, {"m", {DType::kF32}}, {"index", kIndices, kOptional}, kDestinationSpec};

constexpr std::initializer_list<AttributeSpec> kAttributes = {
    kBorderSpec,
    kBorderValueSpec,
    kFormatSpec,
    kInterpolationSpec,
    {"invert", AttributeType::kInt, "0"},
    {"origin", AttributeType::kString, "centres", "centres,edges"},
    kSizeSpec};

constexpr OpDef kWarpOps[] = {
    {.name = "WarpAffine",
     .summary = "Samples an image through a 2x3 matrix from output to source.",
     .inputs = kInputs,
     .outputs = {{"output"}},
     .attributes = kAttributes,
     .infer = InferWarp<2>,
     .traits = kSamplingTraits},
    {.name = "WarpPerspective",
     .summary = "Samples an image through a 3x3 matrix from output to source.",
     .inputs = kInputs,
     .outputs = {{"output"}},
     .attributes = kAttributes,
     .infer = InferWarp<3>,
     .traits = kSamplingTraits},
};

}  // namespace

absl::Status CheckWarps(const Operator& op, std::span<const View> inputs) {
  const int64_t images = inputs[kSource].shape[0];
  const View& matrices = inputs[kMatrices];
  const bool invert = op.Flag("invert");
  for (int64_t i = 0; i < matrices.shape[0]; ++i) {
    if (const int64_t source = SourceOf(inputs[kIndex], i); source < 0 || source >= images) {
      return InvalidError("index ", i, " must name a source image from 0 to ", images - 1, ", got ",
                          source);
    }
    if (const Matrix3 matrix = GivenMatrix(matrices, i); invert && !IsInvertible(matrix)) {
      return InvalidError("matrix ", i, " cannot be inverted, as it is singular or not finite: ",
                          absl::StrJoin(std::span(matrix.m).first(3 * matrices.shape[1]), ", "));
    }
  }
  return absl::OkStatus();
}

Warp WarpOf(const Operator& op, std::span<const View> inputs, int64_t output) {
  Matrix3 matrix = GivenMatrix(inputs[kMatrices], output);
  if (op.Flag("invert")) matrix = matrix.Inverse().value_or(matrix);
  matrix = matrix.Recounted(op.Choice<Origin>("origin"), Origin::kCentres);
  return {.source = SourceOf(inputs[kIndex], output), .matrix = matrix.ToFloats()};
}

std::span<const OpDef> WarpOps() { return kWarpOps; }

}  // namespace tenon
