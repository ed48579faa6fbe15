#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "tests/capi/harness.h"

static void an_op_is_checked_on_any_strides(void) {
  const int64_t shape[2] = {5, 37};
  tenon_check_input input = {
      .view = tenon_dense_view(NULL, TENON_F32, 2, shape), .special_values = 1, .batched = 1};
  input.view.strides[0] = -40;
  tenon_check_options options = TENON_INIT(tenon_check_options);
  options.stability = options.guard_pages = 1;
  tenon_check_report report = TENON_INIT(tenon_check_report);
  tenon_op* op = NULL;
  CHECK_OK(tenon_op_create(NULL, "Sigmoid", NULL, 0, NULL, &op));
#ifdef __wasm__
  CHECK_ERROR(tenon_op_check(op, &input, 1, NULL, 1, &options, &report), TENON_UNSUPPORTED,
              "no guard pages");
  options.guard_pages = 0;
#endif
  CHECK_OK(tenon_op_check(op, &input, 1, NULL, 1, &options, &report));
  CHECK(report.passed && report.failure[0] == '\0' && strcmp(report.algorithm, "naive") != 0);
  CHECK(report.errors.largest > 0 && report.limits.largest == 0x1p-21);

  tenon_check_errors limits = {0, 0, 0};
  options.limits = &limits;
  CHECK_OK(tenon_op_check(op, &input, 1, NULL, 1, &options, &report));
  CHECK(!report.passed && strstr(report.failure, "seed 0") != NULL);
  options.algorithm = "naive";
  CHECK_OK(tenon_op_check(op, &input, 1, NULL, 1, &options, &report));
  CHECK(report.passed && strcmp(report.algorithm, "naive") == 0);

  limits.bias = 1;
  CHECK_ERROR(tenon_op_check(op, &input, 1, NULL, 1, &options, &report), TENON_INVALID, "reason");
  CHECK_ERROR(tenon_op_check(op, &input, 1, NULL, 2, NULL, &report), TENON_INVALID, "got 2");
  CHECK_ERROR(tenon_op_check(op, NULL, 1, NULL, 1, NULL, &report), TENON_INVALID, "NULL");
  CHECK_ERROR(tenon_op_check(op, &input, 1, NULL, 1, NULL, NULL), TENON_INVALID, "report");
  input.view.strides[0] = INT64_C(1) << (sizeof(size_t) == 8 ? 50 : 27);
  CHECK_ERROR(tenon_op_check(op, &input, 1, NULL, 1, NULL, &report), TENON_LIMIT_EXCEEDED, "reach");
  tenon_op_release(op);
}

static int32_t count_passes(void* user_data, const tenon_verify_step* step) {
  *(int*)user_data += step->passed;
  CHECK(step->first_non_finite == (strcmp(step->op, "Neg+Log+Relu") == 0));
  return 0;
}

static void a_model_is_verified_step_by_step(void) {
  const bytes file = chain_model((const char* const[]){"Neg", "Log", "Relu", "Softmax"}, 4);
  const float values[3] = {-1, 2, -3};
  const int64_t shape[2] = {1, 3};
  const tenon_named_view input = {"x", tenon_dense_view(values, TENON_F32, 2, shape)};
  tenon_model_options loading = TENON_INIT(tenon_model_options);
  loading.keep_weights = 1;
  tenon_model* model = NULL;
  tenon_runner* runner = NULL;
  CHECK_OK(tenon_model_from_bytes(NULL, file.data, file.size, &loading, &model));
  CHECK_OK(tenon_runner_create(model, NULL, &runner));
  int passes = 0;
  const tenon_verify_options options = {sizeof(options), count_passes, &passes};
  tenon_verify_report report = TENON_INIT(tenon_verify_report);
  CHECK_OK(tenon_runner_verify(runner, &input, 1, &options, &report));
  CHECK(passes == 2 && report.step_count == 2 && report.first_non_finite_node != NULL);
  // Log's NaN passes through Relu to the output.
  CHECK(report.failed_count == 1 && report.failed_output_count == 1);
  CHECK(strcmp(report.first_failed_node, report.first_non_finite_node) == 0);
  CHECK(strstr(report.failure, "holds a NaN") != NULL && report.non_finite_input == NULL);
  CHECK_ERROR(tenon_runner_verify(NULL, &input, 1, NULL, &report), TENON_INVALID, "NULL");
  tenon_runner_release(runner);
  tenon_model_release(model);
}

int main(void) {
  an_op_is_checked_on_any_strides();
  a_model_is_verified_step_by_step();
  return 0;
}
