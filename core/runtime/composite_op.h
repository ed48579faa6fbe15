// A composite operator as a single op: a model of one node, made at its first run.
#ifndef TENON_CORE_RUNTIME_COMPOSITE_OP_H_
#define TENON_CORE_RUNTIME_COMPOSITE_OP_H_

#include <memory>
#include <span>
#include <vector>

#include "core/runtime/runner.h"
#include "core/select/single_op.h"

namespace tenon {

class CompositeOp {
 public:
  // `op` holds the operator, its constants and its options, and validates each call.
  absl::Status Run(SingleOp& op, std::span<const View> inputs, std::span<const View> outputs);

  static absl::Status Validate(SingleOp& op, std::span<const View> inputs,
                               std::span<const View> outputs);

 private:
  absl::Status Build(const SingleOp& op, std::span<const View> inputs, size_t output_count);
  bool Serves(std::span<const View> inputs, size_t output_count) const;

  std::unique_ptr<Runner> runner_;
  std::vector<bool> given_;
  std::vector<NamedView> inputs_;
  std::vector<NamedView> outputs_;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_COMPOSITE_OP_H_
