// The formulas that the unary operators, fused epilogues and recurrent gates share. Comparisons are
// turned so that NaN passes through.
#ifndef TENON_CORE_KERNELS_NAIVE_COMMON_ACTIVATIONS_H_
#define TENON_CORE_KERNELS_NAIVE_COMMON_ACTIVATIONS_H_

#include <cmath>
#include <numbers>

namespace tenon::naive {

inline double Elu(double x, double alpha) { return x < 0 ? alpha * std::expm1(x) : x; }

inline double Gelu(double x) { return 0.5 * x * std::erfc(-x / std::numbers::sqrt2); }

inline double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

// (1 + tanh u) / 2 is sigmoid 2u, which does not cancel.
inline double GeluTanh(double x) {
  return x * Sigmoid(2 * std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x));
}

inline double HardSigmoid(double x, double alpha, double beta) {
  const double line = alpha * x + beta;
  if (line < 0) return 0;
  return line > 1 ? 1 : line;
}

inline double HardSwish(double x) { return x * HardSigmoid(x / 6, 1, 0.5); }

inline double LeakyRelu(double x, double alpha) { return x < 0 ? alpha * x : x; }

inline double Softplus(double x) { return (x < 0 ? 0 : x) + std::log1p(std::exp(-std::abs(x))); }

inline double Softsign(double x) { return x / (1 + std::abs(x)); }

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_COMMON_ACTIVATIONS_H_
