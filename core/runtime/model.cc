#include "core/runtime/model.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "core/graph/builder.h"
#include "core/graph/decompose.h"
#include "core/graph/optimize.h"
#include "core/select/single_op.h"

namespace tenon {
namespace {

std::string DeclaredShape(const Port& port) {
  std::vector<std::string> lengths;
  for (const int64_t length : *port.shape) {
    const size_t axis = lengths.size();
    const bool named = axis < port.symbols.size() && !port.symbols[axis].empty();
    lengths.push_back(length != Port::kFree ? absl::StrCat(length)
                      : named               ? port.symbols[axis]
                                            : "?");
  }
  return absl::StrCat("[", absl::StrJoin(lengths, ", "), "]");
}

absl::Status OverrideShape(Graph& graph, const InputShape& wanted) {
  TENON_ASSIGN_OR_RETURN(const size_t index, FindPort(graph.inputs, "input", wanted.name));
  TENON_RETURN_IF_ERROR(
      Within(absl::StrCat("input '", wanted.name, "'"), CheckDeclaredShape(wanted.shape)));
  Port& port = graph.inputs[index];
  if (!port.shape || port.shape->size() != wanted.shape.size()) port.symbols.clear();
  port.shape = wanted.shape;
  return absl::OkStatus();
}

absl::Status AddOutput(Graph& graph, const std::string& name) {
  if (std::ranges::count(graph.outputs, name, &Port::name) != 0) return absl::OkStatus();
  const auto found = std::ranges::find(graph.values, name, &Value::name);
  if (name.empty() || found == graph.values.end())
    return NotFoundError("the model has no value '", name, "' outside its subgraphs");
  graph.outputs.push_back(
      {.name = name, .value = static_cast<ValueId>(found - graph.values.begin())});
  return absl::OkStatus();
}

absl::Status RunPasses(const ContextPtr& context, Graph& graph, const Policy& policy,
                       bool keep_originals) {
  // Naive, so that a folded constant needs no checking and is the same on every CPU.
  const Policy naive{.backend = Backend::kNaive};
  const auto evaluate = [&](const Operator& op, std::span<const Tensor> inputs, size_t outputs) {
    std::vector<View> views;
    for (const Tensor& input : inputs) views.push_back(input.view());
    return Evaluate(context, op, views, outputs, naive);
  };
  const bool own_kernels =
      policy.backend != Backend::kXnnpack && !policy.algorithm.starts_with("xnnpack.");
  return Optimize(graph, {context->allocator(), keep_originals, own_kernels}, evaluate);
}

}  // namespace

absl::StatusOr<ModelPtr> Model::Create(ContextPtr context, Graph graph,
                                       const ModelOptions& options) {
  if (!graph.unsupported.empty()) {
    return UnsupportedError("the model needs what Tenon does not support: ",
                            absl::StrJoin(graph.unsupported, "; "));
  }
  std::shared_ptr<Model> model(new Model());
  model->policy_ = options.policy.value_or(context->policy());
  model->policy_.force_only_where_it_applies = true;
  TENON_RETURN_IF_ERROR(model->policy_.Validate());
  model->keeps_weights_ = options.keep_weights || context->NeedsWeightsKept(model->policy_);
  for (const InputShape& shape : options.shapes) TENON_RETURN_IF_ERROR(OverrideShape(graph, shape));
  for (const std::string& name : options.extra_outputs)
    TENON_RETURN_IF_ERROR(AddOutput(graph, name));

  TENON_RETURN_IF_ERROR(Decompose(graph, context->allocator()));
  if (options.passes)
    TENON_RETURN_IF_ERROR(RunPasses(context, graph, model->policy_, model->keeps_weights_));
  const auto compile_body = [&](Graph body) {
    return Create(context, std::move(body),
                  {model->policy_, {}, options.passes, model->keeps_weights_});
  };
  TENON_ASSIGN_OR_RETURN(model->program_,
                         Program::Compile(context, std::move(graph), model->policy_,
                                          model->keeps_weights_, compile_body));
  model->context_ = std::move(context);
  return model;
}

absl::StatusOr<size_t> FindPort(std::span<const Port> ports, std::string_view noun,
                                std::string_view name) {
  const auto found = std::ranges::find(ports, name, &Port::name);
  if (found != ports.end()) return found - ports.begin();
  const auto quote = [](std::string* out, const Port& port) {
    absl::StrAppend(out, "'", port.name, "'");
  };
  return NotFoundError("the model has no ", noun, " '", name, "'; it has ",
                       ports.empty() ? "none" : absl::StrJoin(ports, ", ", quote));
}

absl::Status CheckAgainstPort(const Port& port, const View& view, const Sequence* sequence) {
  if (!view.present() && sequence == nullptr) {
    return port.optional ? absl::OkStatus() : InvalidError("input '", port.name, "' is missing");
  }
  if (port.kind == (view.present() ? Port::Kind::kSequence : Port::Kind::kTensor)) {
    return InvalidError("input '", port.name, "': expected a ",
                        view.present() ? "sequence, got a tensor" : "tensor, got a sequence");
  }
  const Layout& given = sequence != nullptr ? Layout{sequence->dtype} : view.layout();
  if (port.dtype != DType::kUndefined && given.present() && given.dtype != port.dtype) {
    return InvalidError("input '", port.name, "': expected dtype ", port.dtype, ", got ",
                        given.dtype);
  }
  const auto fits = [](int64_t declared, int64_t length) {
    return declared == Port::kFree || declared == length;
  };
  if (view.present() && port.shape && !std::ranges::equal(*port.shape, given.shape, fits)) {
    return InvalidError("input '", port.name, "': expected shape ", DeclaredShape(port), ", got ",
                        given.shape);
  }
  return absl::OkStatus();
}

}  // namespace tenon
