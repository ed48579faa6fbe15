#include <cstdint>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/primitives.h"
#include "core/ops/tensor/elementwise.h"

namespace tenon::naive {
namespace {

using enum Primitive;
using naive::ApplyUnary;

template <typename Integer>
uint64_t ApplyUnary(const UnaryParams& params, Integer x) {
  const auto bits = static_cast<uint64_t>(x);
  const auto real = static_cast<double>(x);
  switch (params.kind) {
    case kAbs:
      return real < 0 ? -bits : bits;
    case kBitwiseNot:
      return ~bits;
    case kNeg:
      return -bits;
    case kNot:
      return x == 0 ? 1 : 0;
    case kRelu:
      return real < 0 ? 0 : bits;
    case kShrink:
      if (real < -params.alpha) return bits + WholeFactor(params.beta);
      return real > params.alpha ? bits - WholeFactor(params.beta) : 0;
    default:  // Sign.
      return static_cast<int64_t>(ApplyUnary(params, real));
  }
}

absl::Status RunUnary(const KernelArgs& args) {
  const auto& params = args.problem.params<UnaryParams>();
  const bool leaves_integers =
      params.kind == kShrink && !AreWhole({static_cast<float>(params.beta)});
  WithWideType(leaves_integers ? DType::kF64 : args.inputs[0].dtype, [&]<typename Wide>() {
    const Elements<Wide> x(args.inputs[0]);
    const Elements<Wrapping<Wide>> y(args.outputs[0]);
    ForEachIndex(args.threads, y.view().shape,
                 [&](const Dims& index) { y.Set(index, ApplyUnary(params, x.Get(index))); });
  });
  return absl::OkStatus();
}

constexpr Algorithm kUnaryAlgorithms[] = {
    {.name = kName,
     .operators = {"Abs",        "Acos",     "Acosh",       "Asin",
                   "Asinh",      "Atan",     "Atanh",       "BitwiseNot",
                   "Ceil",       "Celu",     "Cos",         "Cosh",
                   "Elu",        "Erf",      "Exp",         "Expm1",
                   "Floor",      "Gelu",     "HardSigmoid", "HardSwish",
                   "IsInf",      "IsNaN",    "LeakyRelu",   "Log",
                   "Log1p",      "Mish",     "Neg",         "Not",
                   "Reciprocal", "Relu",     "Round",       "Selu",
                   "Shrink",     "Sigmoid",  "Sign",        "Sin",
                   "Sinh",       "Softplus", "Softsign",    "Sqrt",
                   "Swish",      "Tan",      "Tanh",        "ThresholdedRelu"},
     .attributes = kAttributes,
     .run = RunUnary},
};

}  // namespace

std::span<const Algorithm> UnaryAlgorithms() { return kUnaryAlgorithms; }

}  // namespace tenon::naive
