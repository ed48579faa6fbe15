#include "core/select/bound_op.h"

#include <algorithm>
#include <utility>

#include "core/select/copy.h"
#include "core/select/supervised.h"

namespace tenon {
namespace {

std::vector<View> ViewsOf(std::span<const Tensor> tensors) {
  std::vector<View> views;
  views.reserve(tensors.size());
  for (const Tensor& tensor : tensors) views.push_back(tensor.view());
  return views;
}

}  // namespace

BoundOp::BoundOp(ContextPtr context, Operator op, BindOptions& options)
    : context_(std::move(context)),
      op_(std::move(op)),
      policy_(std::move(options.policy)),
      constants_(std::move(options.constants)),
      sample_shape_(options.sample_shape) {
  constants_.resize(std::max(constants_.size(), op_.def().inputs.size()));
  views_ = ViewsOf(constants_);
}

absl::StatusOr<BoundOpPtr> BoundOp::Create(ContextPtr context, Operator op, BindOptions options) {
  const bool keep_weights = options.keep_weights || context->NeedsWeightsKept(options.policy);
  std::shared_ptr<BoundOp> bound(new BoundOp(std::move(context), std::move(op), options));
  TENON_RETURN_IF_ERROR(bound->PackAhead(options.variable, keep_weights, options.shared));
  return bound;
}

absl::Status BoundOp::PackAhead(uint64_t variable, bool keep_weights, SharedPackings* shared) {
  const std::span<const Algorithm* const> algorithms = AlgorithmsFor(op_.def());
  const bool forced =
      std::ranges::find(algorithms, policy_.algorithm, &Algorithm::name) != algorithms.end();
  for (const Algorithm* algorithm : algorithms) {
    if (algorithm->packer == nullptr || !policy_.AllowsPrecisionOf(*algorithm) ||
        !policy_.AllowsAttributesOf(*algorithm))
      continue;
    if (forced ? algorithm->name != policy_.algorithm : !policy_.AllowsBackendOf(*algorithm)) {
      continue;
    }
    const std::optional<Candidate> candidate = PackingFor(*algorithm, variable).candidate;
    if (!candidate) continue;
    const auto pays = algorithm->packer->pays;
    if (!forced && pays != nullptr &&
        !pays({op_, views_, variable, sample_shape_, policy_.reproducible})) {
      unlikely_.push_back(algorithm);
      continue;
    }
    const auto pack = [&] { return PackLocked(*candidate, variable); };
    TENON_ASSIGN_OR_RETURN(
        packed_ahead_,
        shared != nullptr ? shared->Get(*algorithm->packer, op_, constants_, pack) : pack());
    PackingFor(*algorithm, variable).packed = packed_ahead_;
    if (keep_weights || (algorithm->attributes & kUsableDependOnShape) != 0) break;
    sole_candidate_ = candidate;
    for (size_t i = 0; i < constants_.size(); ++i) {
      if (!IsConstantWeight(i)) continue;
      constants_[i] = Tensor();
      views_[i].data = nullptr;
    }
    break;
  }
  return absl::OkStatus();
}

bool BoundOp::IsConstantWeight(size_t input) const {
  return input < views_.size() && views_[input].present() && op_.def().input(input).Is(kWeight);
}

uint64_t BoundOp::VariableInputs(const Problem& problem) const {
  uint64_t variable = 0;
  for (size_t i = 0; i < op_.def().inputs.size(); ++i) {
    if (problem.inputs[i].present() && !views_[i].present()) variable |= uint64_t{1} << i;
  }
  return variable;
}

bool BoundOp::HasVariableWeights(const Problem& problem) const {
  for (size_t i = 0; i < op_.def().inputs.size(); ++i) {
    if (op_.def().input(i).Is(kWeight) && problem.inputs[i].present() && !IsConstantWeight(i))
      return true;
  }
  return false;
}

absl::StatusOr<std::vector<Tensor>> BoundOp::WidenedConstants() const {
  std::vector<Tensor> widened = constants_;
  for (Tensor& constant : widened) {
    const View narrow = constant.view();
    if (!IsHalfFloat(narrow)) continue;
    TENON_ASSIGN_OR_RETURN(constant, Tensor::Allocate(context_->allocator(),
                                                      Layout::Dense(DType::kF32, narrow.shape)));
    TENON_RETURN_IF_ERROR(CopyOnce(narrow, constant.view(), context_->allocator()));
  }
  return widened;
}

BoundOp::Packing& BoundOp::PackingFor(const Algorithm& algorithm, uint64_t variable) const {
  for (Packing& packing : packings_) {
    if (packing.algorithm == &algorithm && packing.variable == variable) return packing;
  }
  Packing& packing = packings_.emplace_back(Packing{&algorithm, variable});
  if (algorithm.packer->accepts({op_, views_, variable})) {
    packing.candidate = {&algorithm, false};
  } else if (CanWiden(op_.def()) && std::ranges::any_of(views_, IsHalfFloat)) {
    // Accepting looks at layouts alone, so nothing is converted until it is packed.
    std::vector<View> widened = views_;
    for (View& view : widened) {
      if (IsHalfFloat(view)) view = {Layout::Dense(DType::kF32, view.shape)};
    }
    if (algorithm.packer->accepts({op_, widened, variable})) packing.candidate = {&algorithm, true};
  }
  return packing;
}

std::optional<Candidate> BoundOp::Fit(const Algorithm& algorithm, const Problem& problem) const {
  if (sole_candidate_) {
    return sole_candidate_->algorithm == &algorithm ? sole_candidate_ : std::nullopt;
  }
  if (algorithm.needs_variable_weights && !HasVariableWeights(problem)) return std::nullopt;
  const auto applies = [&](bool widened) {
    if (algorithm.applies == nullptr) return true;
    if (!widened) return algorithm.applies(problem);
    Problem wide = problem;
    Widen(wide);
    return algorithm.applies(wide);
  };
  if (algorithm.packer != nullptr) {
    const std::scoped_lock lock(mutex_);
    const std::optional<Candidate> candidate =
        PackingFor(algorithm, VariableInputs(problem)).candidate;
    return candidate && applies(candidate->widened) ? candidate : std::nullopt;
  }
  if (applies(false)) return Candidate{&algorithm, false};
  if (CanWiden(op_.def()) && HasHalfFloats(problem) && applies(true)) {
    return Candidate{&algorithm, true};
  }
  return std::nullopt;
}

absl::StatusOr<PackedWeightsPtr> BoundOp::Pack(Candidate candidate, const Problem& problem) const {
  if (candidate.algorithm->packer == nullptr) return nullptr;
  if (sole_candidate_) return packed_ahead_;
  const std::scoped_lock lock(mutex_);
  return PackLocked(candidate, VariableInputs(problem));
}

absl::StatusOr<PackedWeightsPtr> BoundOp::PackLocked(Candidate candidate, uint64_t variable) const {
  Packing& packing = PackingFor(*candidate.algorithm, variable);
  if (PackedWeightsPtr packed = packing.packed.lock()) return packed;
  TENON_ASSIGN_OR_RETURN(const std::vector<Tensor> sources,
                         candidate.widened ? WidenedConstants() : constants_);
  absl::StatusOr<PackedWeightsPtr> packed;
  TENON_RETURN_IF_ERROR(Supervised(context_->allocator(), [&] {
    packed =
        candidate.algorithm->packer->pack({op_, ViewsOf(sources), variable}, context_->allocator());
    return packed.status();
  }));
  packing.packed = *packed;
  return packed;
}

}  // namespace tenon
