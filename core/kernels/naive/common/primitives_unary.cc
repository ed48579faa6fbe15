#include <cmath>
#include <limits>

#include "core/base/os/trigonometry.h"
#include "core/kernels/naive/common/activations.h"
#include "core/kernels/naive/common/primitives.h"

namespace tenon::naive {
namespace {

using enum Primitive;

// The comparisons in this file are turned so that NaN passes through.

double Shrink(double x, double lambda, double bias) {
  if (x < -lambda) return x + bias;
  return x > lambda ? x - bias : 0;
}

}  // namespace

// NOLINTNEXTLINE(readability-function-cognitive-complexity): a table, one line for each operator.
double ApplyUnary(const UnaryParams& params, double x) {
  const double alpha = params.alpha;
  const double beta = params.beta;
  // clang-format off
  switch (params.kind) {
    case kAbs: return std::abs(x);
    case kAcos: return std::acos(x);
    case kAcosh: return std::acosh(x);
    case kAsin: return std::asin(x);
    case kAsinh: return std::asinh(x);
    case kAtan: return std::atan(x);
    case kAtanh: return std::atanh(x);
    case kCeil: return std::ceil(x);
    case kCelu: return x < 0 ? alpha * std::expm1(x / alpha) : x;
    case kCos: return os::Cos(x);
    case kCosh: return std::cosh(x);
    case kElu: return Elu(x, alpha);
    case kErf: return std::erf(x);
    case kExp: return std::exp(x);
    case kExpm1: return std::expm1(x);
    case kFloor: return std::floor(x);
    case kGelu: return Gelu(x);
    case kGeluTanh: return GeluTanh(x);
    case kHardSigmoid: return HardSigmoid(x, alpha, beta);
    case kHardSwish: return HardSwish(x);
    case kIsInf: return std::isinf(x) ? (x < 0 ? alpha : beta) : 0;
    case kIsNaN: return std::isnan(x) ? 1 : 0;
    case kLeakyRelu: return LeakyRelu(x, alpha);
    case kLog: return std::log(x);
    case kLog1p: return std::log1p(x);
    case kMish: return x * std::tanh(Softplus(x));
    case kNeg: return -x;
    case kReciprocal: return 1 / x;
    case kRelu: return x < 0 ? 0 : x;
    case kRound: return std::nearbyint(x);
    case kSelu: return beta * Elu(x, alpha);
    case kShrink: return Shrink(x, alpha, beta);
    case kSigmoid: return Sigmoid(x);
    case kSign: return std::abs(x) > 0 ? std::copysign(1, x) : x;
    case kSin: return os::Sin(x);
    case kSinh: return std::sinh(x);
    case kSoftplus: return Softplus(x);
    case kSoftsign: return Softsign(x);
    case kSqrt: return std::sqrt(x);
    case kSwish: return x * Sigmoid(alpha * x);
    case kTan: return os::Tan(x);
    case kTanh: return std::tanh(x);
    case kThresholdedRelu: return x > alpha ? x : 0;
    default: return std::numeric_limits<double>::quiet_NaN();
  }
  // clang-format on
}

}  // namespace tenon::naive
