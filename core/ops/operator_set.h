// The operators that a context knows: the catalog, and those that its user added.
#ifndef TENON_CORE_OPS_OPERATOR_SET_H_
#define TENON_CORE_OPS_OPERATOR_SET_H_

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>

#include "core/ops/schema/user_op.h"

namespace tenon {

// Thread-safe.
class OperatorSet {
 public:
  // Refuses a name that is taken, or has no domain: ONNX may come to use those.
  absl::Status Add(std::shared_ptr<const UserOp> op);
  // Null unless a user added it.
  std::shared_ptr<const UserOp> FindUserOp(std::string_view name) const;
  absl::StatusOr<Operator> Make(std::string_view name, std::span<const Attribute> attributes) const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string_view, std::shared_ptr<const UserOp>> ops_;
};

}  // namespace tenon

#endif  // TENON_CORE_OPS_OPERATOR_SET_H_
