#include "tenon/op.h"

#include <memory>
#include <utility>
#include <vector>

#include "capi/internal/attributes.h"
#include "capi/internal/boundary.h"
#include "capi/internal/handles.h"
#include "capi/internal/structs.h"
#include "capi/internal/views.h"
#include "core/ops/fused/composite.h"

namespace tenon::capi {
namespace {

const OpDef& DefOf(const tenon_op& op) { return op.op->bound()->op().def(); }

absl::StatusOr<SingleOpOptions> ReadOptions(const tenon_op_options* given, const Context& context) {
  TENON_ASSIGN_OR_RETURN(const tenon_op_options read, ReadSized(given));
  SingleOpOptions options{.threads = read.threads, .keep_weights = read.keep_weights != 0};
  TENON_ASSIGN_OR_RETURN(options.policy, ReadPolicy(read.policy));
  std::vector<View> constants;
  TENON_RETURN_IF_ERROR(
      ReadViews("constant", read.constants, read.constant_count, Data::kRequired, constants));
  for (const View& constant : constants) {
    Tensor& copy = options.constants.emplace_back();
    if (!constant.present()) continue;
    TENON_ASSIGN_OR_RETURN(copy, Tensor::CopyOf(context.allocator(), constant));
  }
  return options;
}

}  // namespace

extern "C" TENON_API tenon_status tenon_op_create(const tenon_context* context, const char* name,
                                                  const tenon_attribute* attributes,
                                                  size_t attribute_count,
                                                  const tenon_op_options* options, tenon_op** op) {
  return CallCreating(op, [&]() -> absl::StatusOr<std::unique_ptr<SingleOp>> {
    TENON_ASSIGN_OR_RETURN(const ContextPtr shared, ContextOf(context));
    TENON_ASSIGN_OR_RETURN(Operator read, ReadOperator(name, attributes, attribute_count, *shared));
    TENON_ASSIGN_OR_RETURN(SingleOpOptions single, ReadOptions(options, *shared));
    return SingleOp::Create(shared, std::move(read), std::move(single));
  });
}

extern "C" TENON_API void tenon_op_release(tenon_op* op) { delete op; }

extern "C" TENON_API tenon_status tenon_op_output_shapes(tenon_op* op, const tenon_view* inputs,
                                                         size_t input_count, tenon_view* outputs,
                                                         size_t output_count) {
  return Call([&]() -> absl::Status {
    TENON_RETURN_IF_ERROR(
        ReadOperands(op, inputs, input_count, Data::kOptional, nullptr, 0, Data::kOptional));
    TENON_RETURN_IF_ERROR(Array("output", outputs, output_count).status());
    TENON_ASSIGN_OR_RETURN(const auto layouts, op->op->OutputLayouts(op->inputs, output_count));
    for (size_t i = 0; i < output_count; ++i) {
      outputs[i] = WriteView({Layout::Dense(layouts[i].dtype, layouts[i].shape)});
    }
    return absl::OkStatus();
  });
}

extern "C" TENON_API tenon_status tenon_op_prepare(tenon_op* op, const tenon_view* inputs,
                                                   size_t input_count, const tenon_view* outputs,
                                                   size_t output_count, size_t* workspace_bytes) {
  return Call([&]() -> absl::Status {
    TENON_RETURN_IF_ERROR(ReadOperands(op, inputs, input_count, Data::kOptional, outputs,
                                       output_count, Data::kOptional));
    if (workspace_bytes != nullptr) *workspace_bytes = 0;
    if (IsComposite(DefOf(*op))) return CompositeOp::Validate(*op->op, op->inputs, op->outputs);
    TENON_ASSIGN_OR_RETURN(const size_t bytes, op->op->Prepare(op->inputs, op->outputs));
    if (workspace_bytes != nullptr) *workspace_bytes = bytes;
    return absl::OkStatus();
  });
}

extern "C" TENON_API tenon_status tenon_op_run(tenon_op* op, const tenon_view* inputs,
                                               size_t input_count, tenon_view* outputs,
                                               size_t output_count, void* workspace,
                                               size_t workspace_bytes) {
  return Call([&]() -> absl::Status {
    TENON_RETURN_IF_ERROR(ReadOperands(op, inputs, input_count, Data::kRequired, outputs,
                                       output_count, Data::kRequired));
    if (IsComposite(DefOf(*op))) return op->composite.Run(*op->op, op->inputs, op->outputs);
    TENON_RETURN_IF_ERROR(op->op->Run(
        op->inputs, op->outputs,
        {static_cast<std::byte*>(workspace), workspace != nullptr ? workspace_bytes : 0}));
    if (!DefOf(*op).Is(kDataDependentShape)) return absl::OkStatus();
    for (size_t i = 0; i < output_count; ++i) {
      tenon_view real = WriteView(op->outputs[i]);
      real.data = outputs[i].data;
      real.size = outputs[i].size;
      real.offset = outputs[i].offset;
      outputs[i] = real;
    }
    return absl::OkStatus();
  });
}

extern "C" TENON_API tenon_status tenon_op_step(const tenon_op* op, tenon_step_info* info) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(op);
    if (IsComposite(DefOf(*op))) return WriteStep({"", DefOf(*op).name, "runtime"}, info);
    TENON_ASSIGN_OR_RETURN(const StepReport report, op->op->Report());
    return WriteStep(report, info);
  });
}

extern "C" TENON_API tenon_status tenon_op_list_algorithms(tenon_op* op, const tenon_view* inputs,
                                                           size_t input_count,
                                                           const tenon_view* outputs,
                                                           size_t output_count, size_t* count) {
  return Call([&]() -> absl::Status {
    TENON_RETURN_IF_ERROR(ReadOperands(op, inputs, input_count, Data::kOptional, outputs,
                                       output_count, Data::kOptional));
    TENON_REQUIRE(count);
    TENON_ASSIGN_OR_RETURN(op->algorithms, op->op->ListAlgorithms(op->inputs, op->outputs));
    *count = op->algorithms.size();
    return absl::OkStatus();
  });
}

extern "C" TENON_API tenon_status tenon_op_algorithm(const tenon_op* op, size_t index,
                                                     tenon_algorithm_info* info) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(op);
    TENON_RETURN_IF_ERROR(CheckIndex("algorithm", index, op->algorithms.size()));
    const StepReport& listed = op->algorithms[index];
    return WriteSized<tenon_algorithm_info>({.name = CString(listed.algorithm),
                                             .attributes = listed.attributes,
                                             .workspace_bytes = listed.workspace_bytes},
                                            info);
  });
}

}  // namespace tenon::capi
