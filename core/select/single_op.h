// One operator on a caller's buffers: what stands behind tenon_op. Errors start with its name.
#ifndef TENON_CORE_SELECT_SINGLE_OP_H_
#define TENON_CORE_SELECT_SINGLE_OP_H_

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/select/borrowing.h"
#include "core/select/profiler.h"
#include "core/select/step_report.h"

namespace tenon {

struct SingleOpOptions {
  int threads = 0;
  std::optional<Policy> policy;   // Replaces the context's.
  std::vector<Tensor> constants;  // By position; absent where an input is not constant.
  bool keep_weights = false;
};

// In every call, `inputs` are absent, or end early, where the op has a constant.
class SingleOp {
 public:
  static absl::StatusOr<std::unique_ptr<SingleOp>> Create(const ContextPtr& context, Operator op,
                                                          SingleOpOptions options = {});

  const BoundOpPtr& bound() const { return bound_; }
  Threads threads() const { return threads_; }

  // Checks the inputs, and no more.
  absl::Status Validate(std::span<const View> inputs, size_t output_count);
  const Problem& validated() const { return validated_; }

  // In the strides that the operator prefers; the largest, where shapes depend on the data.
  absl::StatusOr<std::vector<Layout>> OutputLayouts(std::span<const View> inputs,
                                                    size_t output_count);

  // Returns the size of the workspace that Run needs, if it is given one.
  absl::StatusOr<size_t> Prepare(std::span<const View> inputs, std::span<const View> outputs);

  absl::Status Run(std::span<const View> inputs, std::span<View> outputs,
                   std::span<std::byte> workspace = {});

  // Runs into new, dense tensors.
  absl::StatusOr<std::vector<Tensor>> Evaluate(std::span<const View> inputs, size_t output_count);

  absl::StatusOr<StepReport> Report() const;
  absl::StatusOr<std::vector<StepReport>> ListAlgorithms(std::span<const View> inputs,
                                                         std::span<const View> outputs);
  absl::Status Tune(std::span<const View> inputs, std::span<const View> outputs,
                    TuneCallback progress);

 private:
  SingleOp(BoundOpPtr bound, Threads threads);

  absl::Status Named(const absl::Status& status) const;
  absl::Status Gather(std::span<const View> inputs);
  bool IsPreparedFor(std::span<const View> outputs) const;
  absl::Status Resolve(std::span<const View> outputs);
  absl::Status Select(std::span<const View> outputs);
  absl::StatusOr<TuneOutcome> TuneSelected(std::span<const View> outputs);
  absl::Status RunGathered(std::span<View> outputs, std::span<std::byte> workspace);

  BoundOpPtr bound_;
  Threads threads_;
  Operation operation_;
  Problem validated_;
  Buffer workspace_;
  std::vector<View> inputs_;  // Of this call, with the constants.

  // What `operation_` was selected for.
  bool prepared_ = false;
  bool autotuned_ = false;
  uint64_t draws_ = 0;
  std::vector<View> prepared_inputs_;
  std::vector<View> prepared_outputs_;
  std::vector<ValueSnapshot> shaping_values_;
};

// Runs an operator once.
absl::StatusOr<std::vector<Tensor>> Evaluate(const ContextPtr& context, const Operator& op,
                                             std::span<const View> inputs, size_t output_count,
                                             const Policy& policy);

}  // namespace tenon

#endif  // TENON_CORE_SELECT_SINGLE_OP_H_
