#include "core/runtime/composite_op.h"

#include <algorithm>
#include <string>
#include <utility>

#include "core/graph/ir/builder.h"

namespace tenon {

bool CompositeOp::Serves(std::span<const View> inputs, size_t output_count) const {
  return runner_ != nullptr && runner_->model().outputs().size() == output_count &&
         std::ranges::equal(inputs, given_, {}, &View::present);
}

absl::Status CompositeOp::Build(const SingleOp& op, std::span<const View> inputs,
                                size_t output_count) {
  const BoundOp& bound = *op.bound();
  const OpDef& def = bound.op().def();
  runner_.reset();
  given_.clear();
  for (const View& input : inputs) given_.push_back(input.present());

  GraphBuilder builder;
  std::vector<std::string> input_names(def.inputs.size());
  std::vector<std::string> output_names;
  for (size_t i = 0; i < input_names.size(); ++i) {
    const std::string name(def.input(i).name);
    if (bound.constant(i).present()) {
      TENON_ASSIGN_OR_RETURN(Tensor copy,
                             Tensor::CopyOf(bound.context().allocator(), bound.constant(i)));
      TENON_RETURN_IF_ERROR(builder.AddConstant(name, std::move(copy)));
    } else if (i < inputs.size() && given_[i]) {
      TENON_RETURN_IF_ERROR(builder.AddInput({.name = name}));
    } else {
      continue;
    }
    input_names[i] = name;
  }
  for (size_t i = 0; i < output_count; ++i) {
    TENON_RETURN_IF_ERROR(
        builder.AddOutput({.name = output_names.emplace_back(def.output(i).name)}));
  }
  TENON_RETURN_IF_ERROR(
      builder.AddNode(std::string(def.name), bound.op(), input_names, output_names));
  TENON_ASSIGN_OR_RETURN(Graph graph, std::move(builder).Build());
  TENON_ASSIGN_OR_RETURN(ModelPtr model,
                         Model::Create(bound.shared_context(), std::move(graph), {bound.policy()}));
  TENON_ASSIGN_OR_RETURN(runner_, Runner::Create(std::move(model), {op.threads().count()}));
  return absl::OkStatus();
}

absl::Status CompositeOp::Validate(SingleOp& op, std::span<const View> inputs,
                                   std::span<const View> outputs) {
  const OpDef& def = op.bound()->op().def();
  if (const std::string& forced = op.bound()->policy().algorithm;
      !forced.empty() && forced != "naive") {
    return UnsupportedError(def.name, ": the algorithm ", forced,
                            " does not apply, as it is made of other operators");
  }
  TENON_RETURN_IF_ERROR(op.Validate(inputs, outputs.size()));
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Layout& wanted = op.validated().outputs[i];
    if (outputs[i].dtype == wanted.dtype && outputs[i].shape == wanted.shape) continue;
    return InvalidError(def.name, ": output '", def.output(i).name, "': expected ", wanted,
                        ", got ", outputs[i].layout());
  }
  return absl::OkStatus();
}

absl::Status CompositeOp::Run(SingleOp& op, std::span<const View> inputs,
                              std::span<const View> outputs) {
  TENON_RETURN_IF_ERROR(Validate(op, inputs, outputs));
  if (!Serves(inputs, outputs.size())) TENON_RETURN_IF_ERROR(Build(op, inputs, outputs.size()));
  const OpDef& def = op.bound()->op().def();
  inputs_.clear();
  outputs_.clear();
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].present()) inputs_.push_back({def.input(i).name, inputs[i]});
  }
  for (size_t i = 0; i < outputs.size(); ++i) outputs_.push_back({def.output(i).name, outputs[i]});
  return runner_->Run(inputs_, outputs_);
}

}  // namespace tenon
