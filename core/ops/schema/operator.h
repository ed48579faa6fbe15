// An operator with its attributes checked and their defaults filled in. The importer, the graph
// builder and the C interface all make one the same way.
#ifndef TENON_CORE_OPS_SCHEMA_OPERATOR_H_
#define TENON_CORE_OPS_SCHEMA_OPERATOR_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/ops/schema/op_def.h"
#include "core/tensor/tensor.h"

namespace tenon {

// In the order of AttributeType, after "unset". A dtype is an int64_t.
using AttributeValue =
    std::variant<std::monostate, int64_t, float, std::string, Tensor, std::vector<int64_t>,
                 std::vector<float>, std::vector<std::string>>;

struct Attribute {
  std::string name;
  AttributeValue value;
};

class UserOp;

class Operator {
 public:
  Operator() = default;

  // Refuses an unknown, repeated, mistyped or missing attribute, and lists the valid ones.
  static absl::StatusOr<Operator> Create(const OpDef& def, std::span<const Attribute> attributes);
  static absl::StatusOr<Operator> Create(std::shared_ptr<const UserOp> user_op,
                                         std::span<const Attribute> attributes);

  bool valid() const { return def_ != nullptr; }
  const OpDef& def() const { return *def_; }
  std::string_view name() const { return def_->name; }
  const UserOp* user_op() const { return user_op_.get(); }

  // Whether it was given or has a default. The getters give zero or empty otherwise.
  bool Has(std::string_view name) const;
  int64_t Int(std::string_view name) const;
  bool Flag(std::string_view name) const { return Int(name) != 0; }
  float Float(std::string_view name) const;
  std::string_view String(std::string_view name) const;
  DType Type(std::string_view name) const { return static_cast<DType>(Int(name)); }
  View TensorView(std::string_view name) const;
  std::span<const int64_t> Ints(std::string_view name) const;
  std::span<const float> Floats(std::string_view name) const;
  std::span<const std::string> Strings(std::string_view name) const;

  // The position of a string among its spec's choices, as an enum with the same order.
  template <typename Enum>
  Enum Choice(std::string_view name) const {
    return static_cast<Enum>(ChoiceIndex(name));
  }

  const AttributeValue& Value(std::string_view name) const;
  // Every attribute that is set.
  std::vector<Attribute> attributes() const;

  // Refuses too few or too many operands.
  absl::Status CheckCounts(size_t inputs, size_t outputs) const;

  // Such as "Conv(group=1 strides=2,2)". Floats keep every bit.
  std::string ToString() const;

 private:
  absl::Status Assign(std::span<const Attribute> attributes);
  int ChoiceIndex(std::string_view name) const;

  const OpDef* def_ = nullptr;
  std::shared_ptr<const UserOp> user_op_;
  std::span<const AttributeSpec> specs_;
  std::vector<AttributeValue> values_;  // In the order of `specs_`.
};

}  // namespace tenon

#endif  // TENON_CORE_OPS_SCHEMA_OPERATOR_H_
