#include <string>
#include <utility>
#include <vector>

#include "core/graph/ir/builder.h"
#include "core/runtime/runner.h"
#include "tests/fuzz/operator_text.h"
#include "tests/fuzz/targets.h"

namespace tenon::test {
namespace {

// As a model of one node, which serves composite operators and sequences too.
absl::Status Run(std::string_view text, const ContextPtr& context) {
  TENON_ASSIGN_OR_RETURN(const OperatorUse use, ParseOperatorUse(text, context->allocator()));
  GraphBuilder builder;
  std::vector<std::string> inputs(use.inputs.size());
  std::vector<NamedView> views;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!use.inputs[i].present()) continue;
    inputs[i] = absl::StrCat("x", i);
    TENON_RETURN_IF_ERROR(use.constant[i] ? builder.AddConstant(inputs[i], use.inputs[i])
                                          : builder.AddInput({inputs[i]}));
    if (!use.constant[i]) views.push_back({inputs[i], use.inputs[i].view()});
  }
  std::vector<std::string> outputs;
  while (outputs.size() < use.output_count) {
    outputs.push_back(absl::StrCat("y", outputs.size()));
    TENON_RETURN_IF_ERROR(builder.AddOutput({outputs.back()}));
  }
  TENON_RETURN_IF_ERROR(builder.AddNode("", use.op, inputs, outputs));
  TENON_ASSIGN_OR_RETURN(Graph graph, std::move(builder).Build());
  TENON_ASSIGN_OR_RETURN(const ModelPtr model,
                         Model::Create(context, std::move(graph), {.passes = false}));
  TENON_ASSIGN_OR_RETURN(const auto runner, Runner::Create(model));
  return runner->Run(views);
}

}  // namespace

absl::Status FuzzOperator(std::string_view text) {
  absl::Status status;
  for (const Backend backend : {Backend::kAuto, Backend::kXnnpack, Backend::kNaive}) {
    status.Update(
        InSmallContext(backend, [&](const ContextPtr& context) { return Run(text, context); }));
    if (absl::IsInvalidArgument(status)) break;
  }
  return status;
}

}  // namespace tenon::test
