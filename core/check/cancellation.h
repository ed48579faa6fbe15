// A sum whose terms cancel is small, but its rounding errors are those of the terms. To tell that
// from a fault, naive runs again on inputs that are nudged at random, one way and then the other.
// How far each output moves shows the size of its terms, for any operator or chain of them.
#ifndef TENON_CORE_CHECK_CANCELLATION_H_
#define TENON_CORE_CHECK_CANCELLATION_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/random.h"
#include "core/check/compare.h"
#include "core/ops/schema/op_def.h"
#include "core/tensor/tensor.h"

namespace tenon {

class Nudge {
 public:
  Nudge(uint64_t seed, double direction) : random_(seed), direction_(direction) {}

  // A dense copy of a float input, in f32 if it is f16 or bf16. Absent for any other input.
  absl::StatusOr<Tensor> Apply(const OpDef& def, size_t index, const View& input,
                               const AllocatorPtr& allocator);

 private:
  Random random_;
  double direction_;
};

struct Expectation {
  Tensor reference;
  Limits limits;
};

// Naive's outputs, with the nudge applied to each input of each operator.
using NudgedRun = absl::FunctionRef<absl::StatusOr<std::vector<Tensor>>(Nudge& nudge)>;

// The first output to fail, or else the one closest to its limit. `run` is called only for a
// failure that cancellation could explain.
absl::StatusOr<Comparison> CompareOutputs(std::span<const Expectation> expected,
                                          std::span<const View> got, const Accuracy& accuracy,
                                          NudgedRun run);

}  // namespace tenon

#endif  // TENON_CORE_CHECK_CANCELLATION_H_
