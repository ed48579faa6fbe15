// What a fused operator does to each element of its result before storing it: it adds the optional
// input `residual`, clamps, and then runs an optional elementwise program. The first two are apart
// from the program because kernels do them while the sums are still in registers.
#ifndef TENON_CORE_OPS_NN_ACTIVATION_H_
#define TENON_CORE_OPS_NN_ACTIVATION_H_

#include <limits>
#include <string>

#include "core/ops/schema/problem.h"
#include "core/ops/tensor/elementwise_program.h"

namespace tenon {

struct Activation {
  static constexpr float kInfinity = std::numeric_limits<float>::infinity();

  // From the attributes below, into which it points. The identity for an operator that lacks them.
  static Activation Of(const Operator& op, const std::string& prefix = "");

  bool IsClamp() const { return program.empty(); }
  bool IsIdentity() const { return IsClamp() && min == -kInfinity && max == kInfinity; }

  // NaN passes through, and `max` wins over a larger `min`.
  float min = -kInfinity;
  float max = kInfinity;
  // Of f32 and bool values. Its input 0 is the clamped sum; any other is one of the operator's
  // kActivationOperands, by its place among all the inputs.
  ElementwiseProgram program;
};

inline constexpr AttributeSpec kActivationMin = {"min", AttributeType::kFloat, "-inf"};
inline constexpr AttributeSpec kActivationMax = {"max", AttributeType::kFloat, "inf"};
inline constexpr AttributeSpec kActivationProgram = {"program", AttributeType::kInts};

inline constexpr size_t kResidualInput = 3;
inline constexpr OperandSpec kResidual = {"residual", kFloats, kOptional | kLikeFirst};
inline constexpr OperandSpec kActivationOperands = {"operands", kPlainDTypes,
                                                    kOptional | kVariadic};

// Absent for an operator that has none.
inline View ResidualOf(std::span<const View> inputs) {
  return inputs.size() > kResidualInput ? inputs[kResidualInput] : View();
}

// Whether a program that has passed its Check may be an activation's.
bool CanBeActivation(const ElementwiseProgram& program);
// Checks the program, and that it reads nothing but the sum and the operands.
absl::Status CheckActivation(const Problem& problem, const Activation& activation);

// Output 0 comes with the product's shape. That, the residual and the program's operands broadcast
// every way, as in the nodes that were fused: the passes may not know their shapes.
absl::Status BroadcastWithEpilogue(Problem& problem);

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_ACTIVATION_H_
