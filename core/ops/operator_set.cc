#include "core/ops/operator_set.h"

#include <utility>

#include "core/ops/catalog.h"

namespace tenon {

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
