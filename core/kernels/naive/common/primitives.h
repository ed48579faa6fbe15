// The elementwise formulas, on wide types, for single operators and for programs.
#ifndef TENON_CORE_KERNELS_NAIVE_COMMON_PRIMITIVES_H_
#define TENON_CORE_KERNELS_NAIVE_COMMON_PRIMITIVES_H_

#include <cstdint>
#include <optional>

#include "core/ops/tensor/elementwise.h"

namespace tenon::naive {

double ApplyUnary(const UnaryParams& params, double x);

// These are empty for an integer division by zero.
std::optional<double> ApplyBinary(Primitive kind, double a, double b);
std::optional<uint64_t> ApplyBinary(Primitive kind, int64_t a, int64_t b);
std::optional<uint64_t> ApplyBinary(Primitive kind, uint64_t a, uint64_t b);
std::optional<uint64_t> IntegerPower(int64_t base, uint64_t exponent, bool is_negative);

absl::Status DivisionStatus(bool divided_by_zero);

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_COMMON_PRIMITIVES_H_
