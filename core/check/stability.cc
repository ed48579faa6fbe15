#include "core/check/stability.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <utility>

#include "core/check/values.h"

namespace tenon {
namespace {

// Sets `same_bits` to whether the run gave the first one's.
absl::StatusOr<std::string> RunAgain(const FirstRun& first, Trial& trial, const std::string& when,
                                     bool promised, bool& same_bits) {
  std::vector<Tensor> outputs;
  TENON_ASSIGN_OR_RETURN(const Comparison comparison,
                         first.reference.Judge(trial, first.operands, &outputs));
  if (!comparison.passed()) return absl::StrCat(when, ", ", comparison.failure);
  same_bits = true;
  for (size_t i = 0; same_bits && i < outputs.size(); ++i) {
    const std::string difference = FindDifferentResult(first.outputs[i].view(), outputs[i].view());
    same_bits = difference.empty();
    if (!same_bits && promised) {
      return absl::StrCat("the bits differ ", when, ": output ", i, " ", difference);
    }
  }
  return "";
}

constexpr std::string_view kDoesNotApply = "it does not apply";

// Each entry is a sample of the first run or, from the batch size up, of other values.
using Picks = std::vector<int64_t>;

absl::StatusOr<Tensor> Stack(const View& own, const View& others, const Picks& picks,
                             const AllocatorPtr& allocator) {
  Dims shape = own.shape;
  shape[0] = std::ssize(picks);
  // The samples are outermost, and the other axes keep their order and direction.
  Layout layout = Layout::InOrder(own.dtype, shape, SampleOf(own, 0).StrideOrder());
  for (int axis = 1; axis < own.rank(); ++axis) {
    if (own.strides[axis] < 0) layout.strides[axis] = -layout.strides[axis];
  }
  TENON_ASSIGN_OR_RETURN(Tensor stack, Tensor::Allocate(allocator, layout));
  for (int64_t i = 0; i < shape[0]; ++i) {
    CopyElements(SampleOf(picks[i] < own.shape[0] ? own : others, picks[i] % own.shape[0]),
                 SampleOf(stack.view(), i));
  }
  return stack;
}

absl::StatusOr<TrialResult> RunBatch(const FirstRun& first, const CaseOperands& others,
                                     const Picks& picks) {
  const BoundOp& bound = *first.trial.bound();
  CaseOperands batch = first.operands;
  std::ranges::fill(batch.outputs, Layout());
  const auto restack = [&](Tensor& tensor, const Tensor& other) {
    TENON_ASSIGN_OR_RETURN(tensor,
                           Stack(tensor.view(), other.view(), picks, bound.context().allocator()));
    return absl::OkStatus();
  };
  for (size_t i = 0; i < batch.inputs.size(); ++i) {
    if (first.spec.inputs[i].batched)
      TENON_RETURN_IF_ERROR(restack(batch.inputs[i], others.inputs[i]));
  }
  if (batch.initial_output.present()) {
    TENON_RETURN_IF_ERROR(restack(batch.initial_output, others.initial_output));
  }
  TENON_ASSIGN_OR_RETURN(const Problem problem, batch.Resolve(first.spec.op));
  for (const Layout& output : problem.outputs) {
    if (output.shape[0] == std::ssize(picks)) continue;
    return InvalidError("expected a batch of ", picks.size(), " on axis 0 of each output, got ",
                        output);
  }
  const Candidate candidate = first.trial.candidate();
  if (bound.Fit(*candidate.algorithm, problem) != candidate) {
    return TrialResult{.fault = std::string(kDoesNotApply)};
  }
  return RunOrFault(first.trial, batch);
}

// The batches are compared with each other. They are compact where the first run may not have been,
// and strides may change the bits.
absl::StatusOr<std::string> VaryBatch(const FirstRun& first) {
  const int64_t size = BatchSize(first.spec);
  CheckCase reseeded = first.spec;
  ++reseeded.seed;
  TENON_ASSIGN_OR_RETURN(
      const CaseOperands others,
      CaseOperands::Generate(reseeded, first.trial.bound()->context().allocator()));
  Picks as_given(size);
  std::iota(as_given.begin(), as_given.end(), 0);
  Picks among_others = {size};
  for (int64_t sample = size - 1; sample >= 0; --sample) {
    among_others.insert(among_others.end(), {sample, size + sample});
  }

  std::vector<Tensor> expected;
  for (const Picks& picks : {as_given, Picks{size - 1}, among_others}) {
    TENON_ASSIGN_OR_RETURN(const TrialResult result, RunBatch(first, others, picks));
    // With the first run's own samples, only the strides can be the reason.
    if (expected.empty() && result.fault == kDoesNotApply) return "";
    if (!result.fault.empty())
      return absl::StrCat("in a batch of ", picks.size(), ", ", result.fault);
    if (expected.empty()) expected = result.outputs;
    for (size_t i = 0; i < expected.size(); ++i) {
      for (int64_t position = 0; position < std::ssize(picks); ++position) {
        if (picks[position] >= size) continue;
        const std::string difference =
            FindDifferentResult(SampleOf(expected[i].view(), picks[position]),
                                SampleOf(result.outputs[i].view(), position));
        if (difference.empty()) continue;
        return absl::StrCat("the bits differ in another batch: sample ", picks[position], " of ",
                            size, " at position ", position, " of ", picks.size(), ", output ", i,
                            " ", difference);
      }
    }
  }
  return "";
}

}  // namespace

absl::StatusOr<std::string> FindInstability(const FirstRun& first, ThreadPool& pool) {
  const AlgorithmAttributes attributes = first.trial.candidate().algorithm->attributes;
  const bool reproducible = (attributes & kReproducible) != 0;
  const bool must_repeat = reproducible || first.spec.stability == Stability::kRepeats;
  bool repeats = false;
  absl::StatusOr<std::string> failure =
      RunAgain(first, first.trial, "on a second run", must_repeat, repeats);
  for (const int count : {1, 2, 3, kMostStabilityThreads}) {
    if (!failure.ok() || !failure->empty()) return failure;
    Trial trial(first.spec, first.trial.bound(), first.trial.candidate(), Threads(&pool, count));
    bool same_bits = false;
    failure = RunAgain(first, trial, absl::StrCat("with a thread count of ", count), reproducible,
                       same_bits);
  }
  // Bits that change from run to run say nothing about the batch.
  const bool check_batch =
      repeats && (attributes & kAccuracyDependOnBatch) == 0 && BatchSize(first.spec) > 0;
  return check_batch && failure.ok() && failure->empty() ? VaryBatch(first) : failure;
}

}  // namespace tenon
