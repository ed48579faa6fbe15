// One thread's state for one operator: it resolves the problem, chooses the algorithm and holds
// its Launch. The order of choice is a forced name, the tuning cache, and the table's order.
#ifndef TENON_CORE_SELECT_OPERATION_H_
#define TENON_CORE_SELECT_OPERATION_H_

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/select/launch.h"

namespace tenon {

class Operation {
 public:
  Operation(BoundOpPtr op, Threads threads) : op_(std::move(op)), threads_(threads) {}

  // `inputs` include the constants.
  absl::Status Resolve(std::span<const View> inputs, size_t output_count);

  // After Resolve. `outputs` are as for Launch::Prepare, and must have the resolved dtypes and
  // shapes. Tells three failures apart: nothing applies, the attributes are not met, and the
  // workspace limit is too small.
  absl::Status Select(std::span<const View> outputs);

  const BoundOp& op() const { return *op_; }
  const Problem& problem() const { return problem_; }

  // The rest need a successful Select.
  Launch& launch() const { return *launch_; }

  // Each algorithm that applies, whatever the policy, prepared and in the table's order.
  absl::StatusOr<std::vector<std::unique_ptr<Launch>>> Applicable() const;

  // Those among which profiling may choose; the heuristic's choice is the first. Empty if there is
  // no choice.
  absl::StatusOr<std::vector<std::unique_ptr<Launch>>> Contenders() const;

  // What the tuning cache knows this problem by.
  std::string CacheKey() const;

  // Like Select, but stops before choosing. Enough for Applicable.
  absl::Status SetOutputs(std::span<const View> outputs);

 private:
  // The candidates that apply and that the policy allows, but for their workspace.
  absl::Status FindCandidates(std::vector<Candidate>& candidates) const;
  absl::StatusOr<std::vector<std::unique_ptr<Launch>>> Prepared(
      std::span<const Candidate> candidates) const;
  void ListAll(std::vector<Candidate>& candidates) const;
  std::string DescribeProblem() const;

  BoundOpPtr op_;
  Threads threads_;
  Problem problem_;
  std::vector<View> outputs_;
  std::vector<Candidate> candidates_;
  std::unique_ptr<Launch> launch_;
};

// For outputs in fresh memory: refuses an operator that would update what is there.
absl::Status CheckHasDestination(const Problem& problem);

}  // namespace tenon

#endif  // TENON_CORE_SELECT_OPERATION_H_
