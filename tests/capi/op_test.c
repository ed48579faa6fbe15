#include <stdlib.h>
#include <string.h>

#include "tests/capi/harness.h"

static void bad_views_are_refused(void) {
  const int32_t data[7] = {0, 1, 2, 3, 4, 5, 6};
  const tenon_view good = tenon_dense_view(data, TENON_I32, 2, (const int64_t[]){2, 3});
  tenon_tensor* tensor = NULL;
  tenon_view view = good;
#define REFUSED(change, code, text) \
  view = good;                      \
  change;                           \
  CHECK_ERROR(tenon_tensor_from_view(NULL, &view, &tensor), code, text)
  REFUSED(view.size -= 1, TENON_INVALID, "spans bytes 0 to 24, but its buffer has 23");
  REFUSED(view.offset = 4, TENON_INVALID, "spans bytes 4 to 28");
  REFUSED(view.offset = SIZE_MAX, TENON_INVALID, "spans bytes");
  REFUSED(view.strides[0] = -3, TENON_INVALID, "spans bytes -12");
  REFUSED(view.strides[1] = INT64_MIN, TENON_INVALID, "spans bytes");
  REFUSED(view.data = (char*)view.data + 1, TENON_INVALID, "not aligned");
  REFUSED(view.dtype = 99, TENON_INVALID, "unknown dtype 99");
  REFUSED(view.dtype = 8, TENON_UNSUPPORTED, "string");
  REFUSED(view.rank = 9, TENON_LIMIT_EXCEEDED, "rank 9");
  REFUSED(view.shape[0] = -2, TENON_INVALID, "negative dimension");
  REFUSED(view.shape[0] = INT64_MAX, TENON_LIMIT_EXCEEDED, "elements");
  REFUSED(view = tenon_image_view(data, TENON_I32, 1, 2, 1, 6), TENON_INVALID, "row bytes");
#undef REFUSED

  view = good;
  view.offset = 12;
  view.strides[0] = -3;
  CHECK_OK(tenon_tensor_from_view(NULL, &view, &tensor));
  CHECK_OK(tenon_tensor_view(tensor, &view));
  CHECK(memcmp(view.data, (const int32_t[]){3, 4, 5, 0, 1, 2}, 24) == 0);
  tenon_tensor_release(tensor);
}

static void bad_attributes_list_the_valid_ones(void) {
  tenon_op* op = NULL;
  tenon_attribute attribute = tenon_int_attribute("axes", 1);
  CHECK_ERROR(tenon_op_create(NULL, "Softmax", &attribute, 1, NULL, &op), TENON_INVALID,
              "Softmax has no attribute 'axes'; valid ones are axis (int)");
  attribute = tenon_float_attribute("axis", 1);
  CHECK_ERROR(tenon_op_create(NULL, "Softmax", &attribute, 1, NULL, &op), TENON_INVALID,
              "expected int, got float; valid ones are axis (int)");
  attribute = tenon_string_attribute("border", "mirror");
  CHECK_ERROR(tenon_op_create(NULL, "Remap", &attribute, 1, NULL, &op), TENON_INVALID,
              "reflect_101");
  CHECK_ERROR(tenon_op_create(NULL, "Concat", NULL, 0, NULL, &op), TENON_INVALID, "'axis'");
  CHECK_ERROR(tenon_op_create(NULL, "relu", NULL, 0, NULL, &op), TENON_UNSUPPORTED, "mean Relu?");
  CHECK_ERROR(tenon_op_create(NULL, "FusedConv", NULL, 0, NULL, &op), TENON_UNSUPPORTED,
              "FusedConv");
}

static void an_op_packs_constants_and_reports_before_it_runs(void) {
  float weights[6] = {1, 2, 3, 4, 5, 6};
  const float a[2] = {1, 10};
  float product[3];
  const tenon_view constants[2] = {
      {0}, tenon_dense_view(weights, TENON_F32, 2, (const int64_t[]){2, 3})};
  tenon_policy policy = TENON_INIT(tenon_policy);
  tenon_op_options options = TENON_INIT(tenon_op_options);
  tenon_step_info step = TENON_INIT(tenon_step_info);
  tenon_algorithm_info listed = TENON_INIT(tenon_algorithm_info);
  tenon_op* op = NULL;
  policy.backend = TENON_BACKEND_XNNPACK;
  options.policy = &policy;
  options.constants = constants;
  options.constant_count = 2;
  options.keep_weights = 1;
  CHECK_OK(tenon_op_create(NULL, "MatMul", NULL, 0, &options, &op));
  memset(weights, 0, sizeof(weights));

  tenon_view input = tenon_dense_view(NULL, TENON_F32, 2, (const int64_t[]){1, 2});
  tenon_view output;
  size_t workspace_bytes = 0;
  size_t count = 0;
  CHECK_OK(tenon_op_output_shapes(op, &input, 1, &output, 1));
  CHECK(output.shape[1] == 3 && output.size == sizeof(product));
  CHECK_OK(tenon_op_prepare(op, &input, 1, &output, 1, &workspace_bytes));
  CHECK_OK(tenon_op_list_algorithms(op, &input, 1, &output, 1, &count));
  CHECK_OK(tenon_op_algorithm(op, count - 1, &listed));
  CHECK(count >= 2 && strcmp(listed.name, "naive") == 0);
  CHECK(strcmp(tenon_algorithm_attributes_text(listed.attributes), "REPRODUCIBLE | NAIVE") == 0);

  void* workspace = malloc(workspace_bytes + 1);
  input.data = (void*)a;
  output.data = product;
  CHECK_OK(tenon_op_run(op, &input, 1, &output, 1, workspace, workspace_bytes));
  CHECK(product[0] == 41 && product[1] == 52 && product[2] == 63);
  CHECK_OK(tenon_op_step(op, &step));
#ifdef __wasm__
  CHECK(strcmp(step.algorithm, "naive") == 0);  // It runs whatever the backend lacks.
#else
  CHECK(strncmp(step.algorithm, "xnnpack.", 8) == 0);
#endif
  CHECK(step.workspace_bytes == workspace_bytes);
  CHECK_ERROR(tenon_op_run(op, (const tenon_view[]){input, input}, 2, &output, 1, NULL, 0),
              TENON_INVALID, "is a constant");
  free(workspace);
  tenon_op_release(op);
}

static void a_data_dependent_output_gets_its_real_shape(void) {
  const uint8_t mask[4] = {0, 1, 1, 0};
  int64_t indices[8];
  const tenon_view input = tenon_dense_view(mask, TENON_BOOL, 2, (const int64_t[]){2, 2});
  tenon_view output;
  tenon_op* op = NULL;
  CHECK_OK(tenon_op_create(NULL, "NonZero", NULL, 0, NULL, &op));
  CHECK_OK(tenon_op_output_shapes(op, &input, 1, &output, 1));
  CHECK(output.shape[1] == 4);
  output.data = indices;
  CHECK_OK(tenon_op_run(op, &input, 1, &output, 1, NULL, 0));
  CHECK(output.shape[1] == 2 && output.strides[0] == 2);
  CHECK(memcmp(indices, (const int64_t[]){0, 1, 1, 0}, 32) == 0);
  tenon_op_release(op);
}

static void the_catalog_describes_every_operator(void) {
  CHECK(tenon_catalog_count() > 50 && tenon_catalog_name(tenon_catalog_count()) == NULL);
  for (size_t i = 0; i < tenon_catalog_count(); ++i) {
    const char* name = tenon_catalog_name(i);
    tenon_operator_info info = TENON_INIT(tenon_operator_info);
    tenon_algorithm_info last = TENON_INIT(tenon_algorithm_info);
    CHECK_OK(tenon_catalog_describe(name, &info));
    CHECK(info.summary[0] != '\0' && info.output_count > 0);
    if (info.algorithm_count == 0) continue;  // Control flow, or made of other operators.
    CHECK_OK(tenon_catalog_algorithm(name, info.algorithm_count - 1, &last));
    CHECK(strcmp(last.name, "naive") == 0);
  }
}

int main(void) {
  bad_views_are_refused();
  bad_attributes_list_the_valid_ones();
  an_op_packs_constants_and_reports_before_it_runs();
  a_data_dependent_output_gets_its_real_shape();
  the_catalog_describes_every_operator();
  return 0;
}
