// Elementwise f32 operators and casts, on any strides and with broadcasting.
#include "core/ops/tensor/elementwise.h"

#include <array>
#include <limits>

#include "core/kernels/fitting.h"
#include "core/kernels/simd/elementwise/algorithms.h"
#include "core/kernels/simd/elementwise/cast_rows.h"
#include "core/kernels/simd/elementwise/elementwise_rows.h"

namespace tenon::simd {
namespace {

absl::Status Map(const KernelArgs& args, RowFunction function, std::span<const View> inputs,
                 const Coefficients& coefficients = {}) {
  MapRows(function, coefficients, inputs, args.outputs[0], args.threads);
  return absl::OkStatus();
}

absl::Status RunUnary(const KernelArgs& args) {
  const auto& params = args.problem.params<UnaryParams>();
  return Map(args, UnaryRow(params.kind), args.inputs, {params.alpha, params.beta});
}

bool HasTwoF32Inputs(const Problem& problem) {
  return problem.inputs.size() == 2 && IsF32(problem) && problem.inputs[1].dtype == DType::kF32;
}

absl::Status RunBinary(const KernelArgs& args) {
  return Map(args, BinaryRow(args.problem.params<BinaryParams>().kind), args.inputs);
}

absl::Status RunClip(const KernelArgs& args) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const auto bound = [&](size_t input, float absent) {
    return args.inputs[input].present() ? *args.inputs[input].as<float>() : absent;
  };
  return Map(args, OtherElementwiseRows().clip, args.inputs.first(1),
             {bound(1, -kInfinity), bound(2, kInfinity)});
}

absl::Status RunWhere(const KernelArgs& args) {
  return Map(args, OtherElementwiseRows().where, args.inputs);
}

absl::Status RunAddUpdate(const KernelArgs& args) {
  const auto& params = args.problem.params<AddUpdateParams>();
  return Map(args, OtherElementwiseRows().weighted_sum, std::array{args.outputs[0], args.inputs[1]},
             {params.alpha, params.beta, params.bias});
}

RowFunction CastRowFor(const Problem& problem) {
  return CastRow(problem.inputs[0].dtype, problem.outputs[0].dtype);
}

absl::Status RunCast(const KernelArgs& args) {
  return Map(args, CastRowFor(args.problem), args.inputs.first(1));
}

}  // namespace

constexpr Algorithm kUnary = {
    .name = "simd.unary",
    .operators = {"Abs", "Erf", "Exp", "Gelu", "HardSigmoid", "HardSwish", "LeakyRelu", "Neg",
                  "Relu", "Sigmoid", "Sqrt", "Swish", "Tanh"},
    .attributes = kReproducible,
    .applies = IsF32,
    .run = RunUnary,
};

constexpr Algorithm kBinary = {
    .name = "simd.binary",
    .operators = {"Add", "Sum", "Sub", "Mul", "Div", "Min", "Max", "PRelu", "Pow"},
    .attributes = kReproducible,
    .applies = HasTwoF32Inputs,
    .run = RunBinary,
};

constexpr Algorithm kClip = {
    .name = "simd.clip",
    .operators = {"Clip"},
    .attributes = kReproducible,
    .applies = IsF32,
    .run = RunClip,
};

constexpr Algorithm kWhere = {
    .name = "simd.where",
    .operators = {"Where"},
    .attributes = kReproducible,
    .applies = [](const Problem& problem) { return problem.outputs[0].dtype == DType::kF32; },
    .run = RunWhere,
};

constexpr Algorithm kAddUpdate = {
    .name = "simd.add_update",
    .operators = {"AddUpdate"},
    .attributes = kReproducible,
    .applies = HasTwoF32Inputs,
    .run = RunAddUpdate,
};

constexpr Algorithm kCast = {
    .name = "simd.cast",
    .operators = {"Cast", "CastLike"},
    .attributes = kReproducible,
    .applies = [](const Problem& problem) { return CastRowFor(problem) != nullptr; },
    .run = RunCast,
};

}  // namespace tenon::simd
