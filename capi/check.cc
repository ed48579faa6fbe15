#include "tenon/check.h"

#include <algorithm>
#include <string>
#include <vector>

#include "capi/internal/boundary.h"
#include "capi/internal/handles.h"
#include "capi/internal/thread_text.h"
#include "capi/internal/views.h"
#include "core/check/checker.h"
#include "core/check/verify.h"

namespace tenon::capi {
namespace {

tenon_check_errors WriteErrors(const Errors& errors) {
  return {errors.largest, errors.mean, errors.bias};
}

// The checker brings the memory, so any strides fit.
absl::StatusOr<View> ReadLayout(tenon_view view) {
  view.data = nullptr;
  view.size = SIZE_MAX;
  view.offset = SIZE_MAX / 8;
  return ReadView(view, Data::kOptional);
}

absl::StatusOr<CheckInput> ReadInput(const tenon_check_input& given, const View& constant) {
  if (given.generator < TENON_GENERATOR_AUTO || given.generator > TENON_GENERATOR_CONSTANT) {
    return InvalidError("there is no generator ", given.generator);
  }
  const bool has_values = given.generator == TENON_GENERATOR_AUTO && given.view.data != nullptr;
  TENON_ASSIGN_OR_RETURN(const View view,
                         has_values ? ReadView(given.view) : ReadLayout(given.view));
  if (constant.present()) {
    if (view.present()) return InvalidError("it is a constant, and cannot be given again");
    return CheckInput{
        .layout = constant, .generator = Generator::CopyOf(constant), .constant = true};
  }
  const Generator drawn{static_cast<Generator::Kind>(given.generator), given.a, given.b};
  return CheckInput{.layout = view,
                    .generator = has_values ? Generator::CopyOf(view) : drawn,
                    .specials = given.special_values != 0 ? Specials::kDefined : Specials::kNone,
                    .batched = given.batched != 0};
}

absl::Status ReadInputs(const BoundOp& bound, const tenon_check_input* given, size_t count,
                        CheckCase& spec) {
  TENON_ASSIGN_OR_RETURN(const auto inputs, Array("inputs", given, count));
  for (size_t i = 0; i < bound.constant_count(); ++i) {
    if (bound.constant(i).present()) count = std::max(count, i + 1);
  }
  for (size_t i = 0; i < count; ++i) {
    const absl::StatusOr<CheckInput> input =
        ReadInput(i < inputs.size() ? inputs[i] : tenon_check_input{}, bound.constant(i));
    if (!input.ok()) return Within(absl::StrCat("input ", i), input.status());
    spec.inputs.push_back(*input);
  }
  return absl::OkStatus();
}

absl::Status ReadOutputs(const tenon_view* given, size_t count, CheckCase& spec) {
  TENON_RETURN_IF_ERROR(spec.op.CheckCounts(spec.inputs.size(), count));
  spec.outputs.assign(count, Layout());
  for (size_t i = 0; given != nullptr && i < count; ++i) {
    const absl::StatusOr<View> output = ReadLayout(given[i]);
    if (!output.ok()) return Within(absl::StrCat("output ", i), output.status());
    spec.outputs[i] = output->layout();
  }
  return absl::OkStatus();
}

absl::Status ReadOptions(const tenon_check_options* given, CheckCase& spec) {
  TENON_ASSIGN_OR_RETURN(const tenon_check_options read, ReadSized(given));
  if (read.reference < TENON_REFERENCE_SAME || read.reference > TENON_REFERENCE_F32) {
    return InvalidError("there is no reference mode ", read.reference);
  }
  if (read.algorithm != nullptr) spec.policy = {.algorithm = read.algorithm};
  spec.seed = read.seed;
  spec.reference = static_cast<ReferenceMode>(read.reference);
  spec.stability = read.stability != 0 ? Stability::kAsClaimed : Stability::kUnchecked;
  // With spare bytes, the kernel itself meets the fence, and not the copy that would stand in.
  spec.fence = {read.guard_pages != 0 ? GuardPage::kAfter : GuardPage::kNone, kSpareBytes};
  spec.spare_only_overread = true;
  if (read.limits != nullptr) {
    spec.limits = {{read.limits->largest, read.limits->mean, read.limits->bias},
                   read.limits_reason != nullptr ? read.limits_reason : ""};
  }
  return absl::OkStatus();
}

bool Notify(const tenon_verify_options& options, const VerifiedStep& verified) {
  const tenon_verify_step step{.struct_size = sizeof(step),
                               .index = verified.index,
                               .count = verified.count,
                               .node = CString(verified.step.node),
                               .op = CString(verified.step.op),
                               .algorithm = CString(verified.step.algorithm),
                               .passed = verified.passed() ? 1 : 0,
                               .first_non_finite = verified.first_non_finite ? 1 : 0,
                               .errors = WriteErrors(verified.errors),
                               .limits = WriteErrors(verified.limits),
                               .failure = verified.failure.c_str()};
  return options.progress == nullptr || options.progress(options.user_data, &step) == 0;
}

void Notify(const tenon_verify_options& options, const VerifiedOutput& verified) {
  const tenon_verify_output output{.struct_size = sizeof(output),
                                   .name = verified.name.c_str(),
                                   .passed = verified.passed() ? 1 : 0,
                                   .error = verified.error,
                                   .limit = verified.limit,
                                   .failure = verified.failure.c_str()};
  if (options.on_output != nullptr) options.on_output(options.output_user_data, &output);
}

tenon_verify_report Summarize(const VerifyReport& result) {
  ThreadText& text = TextOfThisThread();
  text.failure.clear();
  tenon_verify_report summary{.step_count = result.step_count, .failed_count = result.failed_count};
  if (result.first_failed) {
    text.failure = result.first_failed->failure;
    text.failed_node = result.first_failed->step.node;
  }
  for (const VerifiedOutput& output : result.whole_run.outputs) {
    if (output.passed()) continue;
    ++summary.failed_output_count;
    if (summary.failed_count++ != 0) continue;
    text.failure = absl::StrCat("output '", output.name, "': ", output.failure);
    text.failed_node = output.culprit.empty() ? output.name : output.culprit;
  }
  if (summary.failed_count != 0) summary.first_failed_node = text.failed_node.c_str();
  summary.failure = text.failure.c_str();
  if (result.first_non_finite) {
    text.non_finite_node = result.first_non_finite->step.node;
    summary.first_non_finite_node = text.non_finite_node.c_str();
  }
  if (result.whole_run.non_finite_input) {
    text.non_finite_input = *result.whole_run.non_finite_input;
    summary.non_finite_input = text.non_finite_input.c_str();
  }
  return summary;
}

}  // namespace

extern "C" TENON_API tenon_status tenon_op_check(const tenon_op* op,
                                                 const tenon_check_input* inputs,
                                                 size_t input_count, const tenon_view* outputs,
                                                 size_t output_count,
                                                 const tenon_check_options* options,
                                                 tenon_check_report* report) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(op);
    TENON_REQUIRE(report);
    const BoundOpPtr& bound = op->op->bound();
    CheckCase spec{
        .op = bound->op(), .policy = bound->policy(), .threads = op->op->threads().count()};
    absl::Status status =
        bound->dropped_weights()
            ? InvalidError("checking needs the weights, which were dropped; set keep_weights")
            : ReadOptions(options, spec);
    if (status.ok()) status = ReadInputs(*bound, inputs, input_count, spec);
    if (status.ok()) status = ReadOutputs(outputs, output_count, spec);
    TENON_RETURN_IF_ERROR(Within(spec.op.name(), status));

    Checker checker(ContextPtr(bound, &bound->context()));
    TENON_ASSIGN_OR_RETURN(const CheckReport result, checker.Check(spec));
    ThreadText& text = TextOfThisThread();
    text.failure = result.failure;
    return WriteSized(tenon_check_report{.passed = result.passed() ? 1 : 0,
                                         .algorithm = CString(result.algorithm->name),
                                         .errors = WriteErrors(result.errors),
                                         .limits = WriteErrors(result.limits),
                                         .failure = text.failure.c_str()},
                      report);
  });
}

extern "C" TENON_API tenon_status tenon_runner_verify(tenon_runner* runner,
                                                      const tenon_named_view* inputs,
                                                      size_t input_count,
                                                      const tenon_verify_options* options,
                                                      tenon_verify_report* report) {
  return Call([&]() -> absl::Status {
    TENON_RETURN_IF_ERROR(BeginRun(runner, inputs, input_count));
    TENON_REQUIRE(report);
    TENON_ASSIGN_OR_RETURN(const tenon_verify_options read, ReadSized(options));
    TENON_ASSIGN_OR_RETURN(const VerifyReport result,
                           Verify(*runner->runner, runner->inputs,
                                  [&](const VerifiedStep& step) { return Notify(read, step); }));
    for (const VerifiedOutput& output : result.whole_run.outputs) Notify(read, output);
    return WriteSized(Summarize(result), report);
  });
}

}  // namespace tenon::capi
