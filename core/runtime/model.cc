#include "core/runtime/model.h"

#include <algorithm>
#include <utility>

#include "core/graph/decompose/decompose.h"
#include "core/graph/ir/footprint.h"
#include "core/graph/passes/folding_budget.h"
#include "core/graph/passes/last_position.h"
#include "core/graph/passes/optimize.h"
#include "core/graph/passes/passes.h"
#include "core/graph/passes/widen_halves.h"
#include "core/select/single_op.h"
#include "core/select/supervised.h"

namespace tenon {
namespace {

bool HasFastProducts(Backend backend) {
  return backend != Backend::kNaive && backend != Backend::kXnnpack;
}

// Naive, so that a folded constant needs no checking and is the same on every CPU. Widening is
// exact, so `backend` may do that.
auto EvaluatorOn(const ContextPtr& context, Backend backend) {
  return [&context, backend](const Operator& op, std::span<const Tensor> inputs, size_t outputs) {
    std::vector<View> views;
    for (const Tensor& input : inputs) views.push_back(input.view());
    const bool widens =
        op.name() == "Cast" && op.Type("to") == DType::kF32 && kHalfFloats.contains(views[0].dtype);
    const bool multiplies = HasFastProducts(backend) && !views.empty() &&
                            FoldingBudget::IsFastProduct(op, views[0].dtype);
    return Evaluate(
        context, op, views, outputs,
        {.backend = widens || multiplies ? backend : Backend::kNaive, .reproducible = multiplies});
  };
}

void RemoveAllDeadNodes(Graph& graph) {
  const OptimizeOptions options;
  Rewriter rewriter(graph, options);
  RemoveDeadNodes(rewriter);
  std::move(rewriter).Finish();
  for (Node& node : graph.nodes) std::ranges::for_each(node.bodies, RemoveAllDeadNodes);
}

}  // namespace

absl::StatusOr<ModelPtr> Model::Create(ContextPtr context, Graph graph,
                                       const ModelOptions& options) {
  Policy policy = options.policy.value_or(context->policy());
  policy.force_only_where_it_applies = true;
  const bool keeps_weights = options.keep_weights || context->NeedsWeightsKept(policy);
  std::shared_ptr<Model> model(new Model(std::move(context), policy, keeps_weights));
  TENON_RETURN_IF_ERROR(Supervised(model->context_->allocator(),
                                   [&] { return model->Load(std::move(graph), options); }));
  return model;
}

absl::Status Model::Load(Graph graph, const ModelOptions& options) {
  const AllocatorPtr& allocator = context_->allocator();
  variable_count_ = graph.variables.size();
  TENON_ASSIGN_OR_RETURN(defaults_, ApplyOptions(options, graph));
  TENON_RETURN_IF_ERROR(policy_.Validate());
  if (options.last_logits) TENON_RETURN_IF_ERROR(KeepLastLogits(graph, allocator));
  TENON_RETURN_IF_ERROR(Decompose(graph, allocator));
  TENON_RETURN_IF_ERROR(memory_.Add(allocator, (keeps_weights_ ? 2 : 1) * Footprint(graph)));
  TENON_RETURN_IF_ERROR(CheckInterrupt());
  TENON_RETURN_IF_ERROR(WidenHalves(graph, allocator, EvaluatorOn(context_, policy_.backend)));
  // Only now, as these are never absent, and need none of the care that such inputs get above.
  for (size_t i = 0; i < defaults_.size() - variable_count_; ++i)
    graph.inputs[i].optional |= defaults_[i].present();
  if (keeps_weights_) unoptimized_ = graph;
  FoldingBudget budget(graph, HasFastProducts(policy_.backend));
  SharedPackings shared;
  return Compile(std::move(graph), *this, options.passes ? &budget : nullptr, shared);
}

absl::Status Model::Compile(Graph graph, Model& outermost, FoldingBudget* budget,
                            SharedPackings& shared) {
  TENON_RETURN_IF_ERROR(CheckInterrupt());
  if (budget != nullptr) {
    const bool own_kernels =
        policy_.backend != Backend::kXnnpack && !policy_.algorithm.starts_with("xnnpack.");
    const OptimizeOptions options = {
        .allocator = context_->allocator(),
        .keep_originals = keeps_weights_,
        .for_own_kernels = own_kernels,
        .budget = budget,
        .is_subgraph = this != &outermost,
        .keep_fallbacks = !policy_.algorithm.empty() || !policy_.Restrictions().empty()};
    TENON_RETURN_IF_ERROR(Optimize(graph, options, EvaluatorOn(context_, policy_.backend)));
  }
  const auto compile_body = [&](Graph body) -> absl::StatusOr<ModelPtr> {
    std::shared_ptr<Model> model(new Model(context_, policy_, keeps_weights_));
    TENON_RETURN_IF_ERROR(model->Compile(std::move(body), outermost, budget, shared));
    return model;
  };
  TENON_ASSIGN_OR_RETURN(
      program_, Program::Compile(context_, std::move(graph), policy_, keeps_weights_, compile_body,
                                 shared, outermost.memory_));
  return absl::OkStatus();
}

absl::StatusOr<ModelPtr> Model::CreateReference() const {
  if (!unoptimized_) return InvalidError("a reference needs a model loaded with keep_weights");
  const Policy naive{.backend = Backend::kNaive, .reproducible = policy_.reproducible};
  std::shared_ptr<Model> model(new Model(context_, naive, /*keeps_weights=*/true));
  model->defaults_ = defaults_;
  TENON_RETURN_IF_ERROR(Supervised(context_->allocator(), [&]() -> absl::Status {
    TENON_RETURN_IF_ERROR(model->memory_.Add(context_->allocator(), Footprint(*unoptimized_)));
    Graph graph = *unoptimized_;
    RemoveAllDeadNodes(graph);
    SharedPackings shared;
    return model->Compile(std::move(graph), *model, nullptr, shared);
  }));
  return model;
}

}  // namespace tenon
