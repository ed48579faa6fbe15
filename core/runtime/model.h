// A graph made ready to run. Immutable, shared by its Runners, and independent of its source.
#ifndef TENON_CORE_RUNTIME_MODEL_H_
#define TENON_CORE_RUNTIME_MODEL_H_

#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/base/counted.h"
#include "core/runtime/model_options.h"
#include "core/runtime/ports.h"
#include "core/runtime/program.h"

namespace tenon {

class FoldingBudget;
class Model;
using ModelPtr = std::shared_ptr<const Model>;

class Model {
 public:
  // Refuses a graph with anything unsupported, and lists it all. The interrupt in scope stops it.
  static absl::StatusOr<ModelPtr> Create(ContextPtr context, Graph graph,
                                         const ModelOptions& options = {});

  // The same graph without any pass, on the naive kernels. It needs keeps_weights().
  absl::StatusOr<ModelPtr> CreateReference() const;

  const ContextPtr& context() const { return context_; }
  const Policy& policy() const { return policy_; }
  const Program& program() const { return *program_; }
  std::span<const Port> inputs() const { return program_->graph.inputs; }
  std::span<const Port> outputs() const { return program_->graph.outputs; }
  // The last so many of both are the model's variables, which a caller does not see.
  size_t variable_count() const { return variable_count_; }
  std::span<const Port> visible_inputs() const { return Visible(inputs()); }
  std::span<const Port> visible_outputs() const { return Visible(outputs()); }
  // What a run takes if it is not given that input. Absent for most. Not for a subgraph.
  const View& default_input(size_t index) const { return defaults_[index].view(); }
  // Whether program().graph still has every constant, those of replaced nodes too.
  bool keeps_weights() const { return keeps_weights_; }

 private:
  Model(ContextPtr context, Policy policy, bool keeps_weights)
      : context_(std::move(context)), policy_(std::move(policy)), keeps_weights_(keeps_weights) {}

  std::span<const Port> Visible(std::span<const Port> ports) const {
    return ports.first(ports.size() - variable_count_);
  }
  // Does what is done once for a graph with all its subgraphs, and then compiles it.
  absl::Status Load(Graph graph, const ModelOptions& options);
  // `outermost` is this, unless it is a subgraph. Without a budget, no pass runs.
  absl::Status Compile(Graph graph, Model& outermost, FoldingBudget* budget,
                       SharedPackings& shared);

  ContextPtr context_;
  Policy policy_;
  bool keeps_weights_;
  Reservation memory_;  // For the graph and the steps, those of subgraphs too.
  std::vector<Tensor> defaults_;
  size_t variable_count_ = 0;
  std::optional<Graph> unoptimized_;
  std::unique_ptr<const Program> program_;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_MODEL_H_
