#include "core/ops/schema/user_op.h"

#include <algorithm>
#include <utility>

namespace tenon {
namespace {

absl::Status InferByUser(Problem& problem) {
  std::vector<View> outputs(problem.outputs.size());
  TENON_RETURN_IF_ERROR(problem.op->user_op()->Infer(*problem.op, problem.inputs, outputs));
  for (size_t i = 0; i < outputs.size(); ++i) {
    problem.SetOutput(i, outputs[i].dtype, outputs[i].shape);
  }
  return absl::OkStatus();
}

constexpr OpDef kAnyOperands = {
    .inputs = {{"inputs", kAllDTypes, kOptional | kVariadic}},
    .outputs = {{"outputs", kAllDTypes, kVariadic}},
    .infer = InferByUser,
    .traits = kUserDefined,
};

}  // namespace

UserOp::UserOp(std::string name, std::vector<Attribute> defaults, uint64_t shaping)
    : name_(std::move(name)), defaults_(std::move(defaults)), def_(kAnyOperands) {
  for (const Attribute& attribute : defaults_) {
    AttributeSpec& spec = attributes_.emplace_back(AttributeSpec{"", AttributeType::kInt});
    spec.name = attribute.name;
    spec.type = static_cast<AttributeType>(attribute.value.index());
  }
  for (; shaping != 0; shaping >>= 1) {
    inputs_.emplace_back(kAnyOperands.input(0)).flags |= (shaping & 1) != 0 ? kShaping : 0U;
  }
  def_.name = name_;
  def_.leading_inputs = inputs_;
}

}  // namespace tenon
