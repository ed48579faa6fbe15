#include "tenon/tune.h"

#include "capi/internal/boundary.h"
#include "capi/internal/handles.h"
#include "capi/internal/views.h"

namespace tenon::capi {
namespace {

struct Reporter {
  bool operator()(const TuneProgress& progress) const {
    const tenon_tune_step step{.struct_size = sizeof(step),
                               .index = progress.index,
                               .count = progress.count,
                               .node = CString(progress.node),
                               .op = CString(progress.op),
                               .heuristic = CString(progress.outcome.heuristic),
                               .winner = CString(progress.outcome.winner),
                               .candidate_count = progress.outcome.candidate_count,
                               .heuristic_nanoseconds = progress.outcome.heuristic_nanoseconds,
                               .winner_nanoseconds = progress.outcome.winner_nanoseconds};
    return options.progress == nullptr || options.progress(options.user_data, &step) == 0;
  }

  tenon_tune_options options;
};

}  // namespace

extern "C" TENON_API tenon_status tenon_op_tune(tenon_op* op, const tenon_view* inputs,
                                                size_t input_count, const tenon_view* outputs,
                                                size_t output_count,
                                                const tenon_tune_options* options) {
  return Call([&]() -> absl::Status {
    TENON_RETURN_IF_ERROR(ReadOperands(op, inputs, input_count, Data::kRequired, outputs,
                                       output_count, Data::kOptional));
    TENON_ASSIGN_OR_RETURN(const tenon_tune_options read, ReadSized(options));
    return op->op->Tune(op->inputs, op->outputs, Reporter{read});
  });
}

extern "C" TENON_API tenon_status tenon_runner_tune(tenon_runner* runner,
                                                    const tenon_named_view* inputs,
                                                    size_t input_count,
                                                    const tenon_tune_options* options) {
  return Call([&]() -> absl::Status {
    TENON_RETURN_IF_ERROR(BeginRun(runner, inputs, input_count));
    TENON_ASSIGN_OR_RETURN(const tenon_tune_options read, ReadSized(options));
    return runner->runner->Tune(runner->inputs, Reporter{read});
  });
}

}  // namespace tenon::capi
