// What a fused operator does to each element of its result before storing it.
#ifndef TENON_CORE_OPS_ACTIVATION_H_
#define TENON_CORE_OPS_ACTIVATION_H_

#include <limits>

#include "core/ops/operator.h"

namespace tenon {

struct Activation {
  // From the attributes `min` and `max`. The identity for an operator that lacks them.
  static Activation Of(const Operator& op) {
    Activation activation;
    if (op.Has("min")) activation.min = op.Float("min");
    if (op.Has("max")) activation.max = op.Float("max");
    return activation;
  }

  bool IsIdentity() const { return *this == Activation(); }
  bool operator==(const Activation&) const = default;

  // As Clip: NaN passes through, and `max` wins over a larger `min`.
  double Apply(double value) const {
    if (value < min) value = min;
    return value > max ? max : value;
  }

  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();
};

inline constexpr AttributeSpec kActivationMin = {"min", AttributeType::kFloat, "-inf"};
inline constexpr AttributeSpec kActivationMax = {"max", AttributeType::kFloat, "inf"};

}  // namespace tenon

#endif  // TENON_CORE_OPS_ACTIVATION_H_
