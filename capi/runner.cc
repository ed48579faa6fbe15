#include "tenon/runner.h"

#include <memory>

#include "capi/internal/boundary.h"
#include "capi/internal/handles.h"
#include "capi/internal/structs.h"
#include "capi/internal/views.h"

namespace tenon::capi {

extern "C" TENON_API tenon_status tenon_runner_create(const tenon_model* model,
                                                      const tenon_runner_options* options,
                                                      tenon_runner** runner) {
  return CallCreating(runner, [&]() -> absl::StatusOr<std::unique_ptr<Runner>> {
    TENON_REQUIRE(model);
    TENON_ASSIGN_OR_RETURN(const tenon_runner_options read, ReadSized(options));
    return Runner::Create(model->model, {read.threads, read.time_steps != 0});
  });
}

extern "C" TENON_API void tenon_runner_release(tenon_runner* runner) { delete runner; }

extern "C" TENON_API tenon_status tenon_runner_run(tenon_runner* runner,
                                                   const tenon_named_view* inputs,
                                                   size_t input_count) {
  return tenon_runner_run_into(runner, inputs, input_count, nullptr, 0);
}

extern "C" TENON_API tenon_status tenon_runner_run_into(tenon_runner* runner,
                                                        const tenon_named_view* inputs,
                                                        size_t input_count,
                                                        const tenon_named_view* outputs,
                                                        size_t output_count) {
  return Call([&]() -> absl::Status {
    TENON_RETURN_IF_ERROR(BeginRun(runner, inputs, input_count));
    TENON_RETURN_IF_ERROR(ReadNamedViews("output", outputs, output_count, runner->outputs));
    return runner->runner->Run(runner->inputs, runner->outputs);
  });
}

extern "C" TENON_API tenon_status tenon_runner_output(const tenon_runner* runner, const char* name,
                                                      tenon_view* view) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(runner);
    TENON_REQUIRE(name);
    TENON_REQUIRE(view);
    TENON_ASSIGN_OR_RETURN(const View output, runner->runner->Output(name));
    *view = WriteView(output);
    return absl::OkStatus();
  });
}

extern "C" TENON_API tenon_status tenon_runner_take_output(tenon_runner* runner, const char* name,
                                                           tenon_tensor** tensor) {
  return CallCreating(tensor, [&]() -> absl::StatusOr<Tensor> {
    TENON_REQUIRE(runner);
    TENON_REQUIRE(name);
    return runner->runner->TakeOutput(name);
  });
}

extern "C" TENON_API tenon_status tenon_runner_input_buffer(tenon_runner* runner, const char* name,
                                                            int32_t rank, const int64_t* shape,
                                                            tenon_view* view) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(runner);
    TENON_REQUIRE(name);
    TENON_REQUIRE(view);
    TENON_ASSIGN_OR_RETURN(const Dims dims, ReadDims(rank, shape));
    TENON_ASSIGN_OR_RETURN(const View own, runner->runner->OwnInput(name, dims));
    *view = WriteView(own);
    return absl::OkStatus();
  });
}

extern "C" TENON_API tenon_status tenon_runner_warm(tenon_runner* runner,
                                                    const tenon_input_shape* shapes,
                                                    size_t shape_count) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(runner);
    TENON_ASSIGN_OR_RETURN(const auto read, ReadShapes(shapes, shape_count));
    return runner->runner->Warm(read);
  });
}

extern "C" TENON_API tenon_status tenon_runner_plan(tenon_runner* runner,
                                                    const tenon_input_shape* shapes,
                                                    size_t shape_count, tenon_memory_plan* plan) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(runner);
    TENON_REQUIRE(plan);
    TENON_ASSIGN_OR_RETURN(const auto read, ReadShapes(shapes, shape_count));
    TENON_ASSIGN_OR_RETURN(const MemoryPlan ours, runner->runner->PlanMemory(read));
    return WriteSized<tenon_memory_plan>({.arena_bytes = ours.arena_bytes,
                                          .output_bytes = ours.output_bytes,
                                          .complete = ours.complete ? 1 : 0},
                                         plan);
  });
}

extern "C" TENON_API tenon_status tenon_runner_trim(tenon_runner* runner) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(runner);
    runner->runner->Trim();
    return absl::OkStatus();
  });
}

extern "C" TENON_API tenon_status tenon_runner_describe(const tenon_runner* runner,
                                                        tenon_runner_info* info) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(runner);
    return WriteSized<tenon_runner_info>(
        {.step_count = runner->runner->step_count(),
         .arena_bytes = runner->runner->arena_bytes(),
         .profile_step_count = runner->runner->log().entries().size()},
        info);
  });
}

extern "C" TENON_API tenon_status tenon_runner_step(const tenon_runner* runner, size_t index,
                                                    tenon_step_info* info) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(runner);
    TENON_RETURN_IF_ERROR(CheckIndex("step", index, runner->runner->step_count()));
    return WriteStep(runner->runner->Report(index), info);
  });
}

extern "C" TENON_API tenon_status tenon_runner_profile_step(const tenon_runner* runner,
                                                            size_t index, tenon_step_info* info) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(runner);
    const StepLog& log = runner->runner->log();
    TENON_RETURN_IF_ERROR(CheckIndex("step", index, log.entries().size()));
    return WriteStep(log.OwnReport(index), info);
  });
}

}  // namespace tenon::capi
