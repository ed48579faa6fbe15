// What a fused operator does to each element of its result before storing it: it adds the optional
// input `residual`, and then applies an activation.
#ifndef TENON_CORE_OPS_NN_ACTIVATION_H_
#define TENON_CORE_OPS_NN_ACTIVATION_H_

#include <limits>
#include <string>

#include "core/ops/schema/problem.h"

namespace tenon {

struct Activation {
  // In the order of the attribute's choices. The others mean the operators of their names.
  enum class Kind {
    kClip,
    kGelu,
    kGeluTanh,
    kHardSigmoid,
    kHardSwish,
    kLeakyRelu,
    kSigmoid,
    kSwish
  };

  // From the attributes below. The identity for an operator that lacks them.
  static Activation Of(const Operator& op, const std::string& prefix = "");

  bool IsIdentity() const { return *this == Activation(); }
  bool operator==(const Activation&) const = default;

  Kind kind = Kind::kClip;
  // For kClip alone. NaN passes through, and `max` wins over a larger `min`.
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();
  float slope = 0;   // The `alpha` of HardSigmoid and LeakyRelu.
  float offset = 0;  // HardSigmoid's `beta`.
};

inline constexpr AttributeSpec kActivationKind = {
    "activation", AttributeType::kString, "Clip",
    "Clip,Gelu,GeluTanh,HardSigmoid,HardSwish,LeakyRelu,Sigmoid,Swish"};
inline constexpr AttributeSpec kActivationMin = {"min", AttributeType::kFloat, "-inf"};
inline constexpr AttributeSpec kActivationMax = {"max", AttributeType::kFloat, "inf"};
inline constexpr AttributeSpec kActivationSlope = {"slope", AttributeType::kFloat, "0"};
inline constexpr AttributeSpec kActivationOffset = {"offset", AttributeType::kFloat, "0"};

inline constexpr size_t kResidualInput = 3;
inline constexpr OperandSpec kResidual = {"residual", kFloats, kOptional | kLikeFirst};

// Absent for an operator that has none.
inline View ResidualOf(std::span<const View> inputs) {
  return inputs.size() > kResidualInput ? inputs[kResidualInput] : View();
}

// The residual and output 0 broadcast both ways, as in the Add that was fused: the passes do not
// know their shapes.
absl::Status BroadcastWithResidual(Problem& problem);

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_ACTIVATION_H_
