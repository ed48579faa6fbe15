// An operator with its constant inputs and their packed forms: the part of a step that a Model's
// Runners share.
#ifndef TENON_CORE_SELECT_BOUND_OP_H_
#define TENON_CORE_SELECT_BOUND_OP_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "core/select/context.h"
#include "core/select/shared_packings.h"
#include "core/select/widening.h"

namespace tenon {

struct BindOptions {
  // By position. Dense; absent where the input is variable or left out.
  std::vector<Tensor> constants;
  // A bit for each input that is expected at run time.
  uint64_t variable = 0;
  Policy policy;
  // Otherwise weights are dropped once an algorithm that serves every shape has packed them.
  bool keep_weights = false;
  Dims sample_shape;                 // As in Constants.
  SharedPackings* shared = nullptr;  // Only Create uses it.
};

// Thread-safe.
class BoundOp {
 public:
  // Packs the weights for the heuristic's choice.
  static absl::StatusOr<std::shared_ptr<const BoundOp>> Create(ContextPtr context, Operator op,
                                                               BindOptions options);

  Context& context() const { return *context_; }
  const ContextPtr& shared_context() const { return context_; }
  const Operator& op() const { return op_; }
  const Policy& policy() const { return policy_; }

  // Not present() unless that input is constant. Without data if it was dropped.
  View constant(size_t input) const { return input < views_.size() ? views_[input] : View(); }
  size_t constant_count() const { return views_.size(); }
  // Whether a packer takes that input in.
  bool IsConstantWeight(size_t input) const;
  bool dropped_weights() const { return sole_candidate_.has_value(); }

  // How the algorithm can run this problem, if it can.
  std::optional<Candidate> Fit(const Algorithm& algorithm, const Problem& problem) const;

  // False for one whose packer expects to lose on these constants.
  bool Pays(const Algorithm& algorithm) const {
    return std::ranges::count(unlikely_, &algorithm) == 0;
  }
  bool has_unlikely_algorithm() const { return !unlikely_.empty(); }
  // For a candidate that fits; null if it has no packer. Shared for as long as anyone holds it.
  absl::StatusOr<PackedWeightsPtr> Pack(Candidate candidate, const Problem& problem) const;

 private:
  // What one packer made of the constants.
  struct Packing {
    const Algorithm* algorithm;
    uint64_t variable;
    std::optional<Candidate> candidate;
    std::weak_ptr<const PackedWeights> packed;
  };

  BoundOp(ContextPtr context, Operator op, BindOptions& options);

  absl::Status PackAhead(uint64_t variable, bool keep_weights, SharedPackings* shared);
  uint64_t VariableInputs(const Problem& problem) const;
  bool HasVariableWeights(const Problem& problem) const;
  absl::StatusOr<std::vector<Tensor>> WidenedConstants() const;
  // These need `mutex_`.
  Packing& PackingFor(const Algorithm& algorithm, uint64_t variable) const;
  absl::StatusOr<PackedWeightsPtr> PackLocked(Candidate candidate, uint64_t variable) const;

  ContextPtr context_;
  Operator op_;
  Policy policy_;
  std::vector<Tensor> constants_;
  std::vector<View> views_;
  Dims sample_shape_;
  std::vector<const Algorithm*> unlikely_;
  PackedWeightsPtr packed_ahead_;
  std::optional<Candidate> sole_candidate_;
  mutable std::mutex mutex_;
  mutable std::vector<Packing> packings_;
};

using BoundOpPtr = std::shared_ptr<const BoundOp>;

}  // namespace tenon

#endif  // TENON_CORE_SELECT_BOUND_OP_H_
