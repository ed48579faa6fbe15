#include "core/ops/user_op.h"

#include <algorithm>
#include <utility>

#include "core/ops/catalog.h"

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

absl::Status OperatorSet::Add(std::shared_ptr<const UserOp> op) {
  const std::string_view name = op->def().name;
  if (name.find('.') == std::string_view::npos || name.starts_with('.') || name.ends_with('.')) {
    return InvalidError("the name '", name, "' needs a domain, as in com.example.Name");
  }
  // Finds an attribute that is named twice.
  TENON_RETURN_IF_ERROR(Operator::Create(op, op->defaults()).status());
  const std::scoped_lock lock(mutex_);
  if (ops_.try_emplace(name, op).second) return absl::OkStatus();
  return InvalidError("the context already has an operator '", name, "'");
}

std::shared_ptr<const UserOp> OperatorSet::FindUserOp(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = ops_.find(name);
  return found != ops_.end() ? found->second : nullptr;
}

// The user's wins, so that a program keeps its behaviour when the catalog gains that name.
absl::StatusOr<Operator> OperatorSet::Make(std::string_view name,
                                           std::span<const Attribute> attributes) const {
  std::shared_ptr<const UserOp> op = FindUserOp(name);
  return op != nullptr ? Operator::Create(std::move(op), attributes)
                       : MakeOperator(name, attributes);
}

}  // namespace tenon
