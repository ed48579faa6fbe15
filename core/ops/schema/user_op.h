// Operators that a user adds to a context. They come through the same door as the catalog's.
#ifndef TENON_CORE_OPS_SCHEMA_USER_OP_H_
#define TENON_CORE_OPS_SCHEMA_USER_OP_H_

#include <span>
#include <string>
#include <vector>

#include "core/ops/schema/problem.h"

namespace tenon {

// Immutable and thread-safe. Each Operator that is made from it keeps it alive.
class UserOp {
 public:
  // `defaults` has a value for each attribute that it takes, and `shaping` a bit for each input
  // whose values Infer reads.
  UserOp(std::string name, std::vector<Attribute> defaults, uint64_t shaping);
  UserOp(const UserOp&) = delete;
  UserOp& operator=(const UserOp&) = delete;
  virtual ~UserOp() = default;

  // Sets each output's dtype and shape.
  virtual absl::Status Infer(const Operator& op, std::span<const View> inputs,
                             std::span<View> outputs) const = 0;
  // Every operand is dense.
  virtual absl::Status Run(const Operator& op, std::span<const View> inputs,
                           std::span<View> outputs) const = 0;

  const OpDef& def() const { return def_; }
  std::span<const AttributeSpec> attributes() const { return attributes_; }
  std::span<const Attribute> defaults() const { return defaults_; }

 private:
  std::string name_;
  std::vector<Attribute> defaults_;
  std::vector<AttributeSpec> attributes_;
  std::vector<OperandSpec> inputs_;
  OpDef def_;
};

}  // namespace tenon

#endif  // TENON_CORE_OPS_SCHEMA_USER_OP_H_
