// An operator of the user's own: com.example.Head(x, count) gives `factor` times x's first
// elements.
#include <stdio.h>

#include "tests/capi/harness.h"

static tenon_status infer(void* user_data, const tenon_user_call* call) {
  (void)user_data;
  CHECK(call->input_count == 2 && call->inputs[0].data == NULL);
  const int64_t count = *(const int64_t*)call->inputs[1].data;
  if (count > call->inputs[0].shape[0]) {
    snprintf(call->message, call->message_size, "there are only %d", (int)call->inputs[0].shape[0]);
    return TENON_INVALID;
  }
  call->outputs[0] = tenon_dense_view(NULL, TENON_F32, 1, &count);
  return TENON_OK;
}

static tenon_status run(void* user_data, const tenon_user_call* call) {
  (void)user_data;
  const float* x = call->inputs[0].data;
  float* y = call->outputs[0].data;
  for (int64_t i = 0; i < call->outputs[0].shape[0]; ++i) y[i] = call->attributes[0].real * x[i];
  return TENON_OK;
}

static void count_release(void* user_data) { ++*(int*)user_data; }

int main(void) {
  int released = 0;
  const tenon_attribute factor = tenon_float_attribute("factor", 2);
  tenon_user_op definition = {sizeof(definition), "Head",       &factor, 1, 2, infer, run,
                              &released,          count_release};
  tenon_context* context = NULL;
  CHECK_OK(tenon_context_create(NULL, &context));
  CHECK_ERROR(tenon_context_add_op(context, &definition), TENON_INVALID, "needs a domain");
  definition.name = "com.example.Head";
  CHECK_ERROR(tenon_context_add_op(NULL, &definition), TENON_INVALID, "shared context");
  CHECK_OK(tenon_context_add_op(context, &definition));
  CHECK_ERROR(tenon_context_add_op(context, &definition), TENON_INVALID, "already has");
  CHECK(released == 3);

  tenon_op* op = NULL;
  CHECK_ERROR(tenon_op_create(NULL, definition.name, NULL, 0, NULL, &op), TENON_UNSUPPORTED,
              "Head");
  const tenon_attribute wrong = tenon_string_attribute("factor", "3");
  CHECK_ERROR(tenon_op_create(context, definition.name, &wrong, 1, NULL, &op), TENON_INVALID,
              "factor (float)");

  tenon_graph* graph = NULL;
  tenon_model* model = NULL;
  tenon_runner* runner = NULL;
  CHECK_OK(tenon_graph_create(context, &graph));
  CHECK_OK(tenon_graph_add_input(graph, "x", TENON_F32, -1, NULL));
  CHECK_OK(tenon_graph_add_input(graph, "count", TENON_I64, 0, NULL));
  CHECK_OK(tenon_graph_add_node(graph, definition.name, NULL, 0, (const char*[]){"x", "count"}, 2,
                                (const char*[]){"y"}, 1));
  CHECK_OK(tenon_graph_add_output(graph, "y"));
  CHECK_OK(tenon_model_from_graph(graph, NULL, &model));
  CHECK_OK(tenon_runner_create(model, NULL, &runner));
  tenon_graph_release(graph);
  tenon_model_release(model);
  tenon_context_release(context);

  const float x[] = {1, 9, 2, 9, 3};
  int64_t count = 0;
  tenon_named_view inputs[] = {{"x", tenon_dense_view(x, TENON_F32, 1, (const int64_t[]){5})},
                               {"count", tenon_dense_view(&count, TENON_I64, 0, NULL)}};
  inputs[0].view.shape[0] = 3;
  inputs[0].view.strides[0] = 2;
  for (count = 1; count <= 3; ++count) {
    tenon_view y;
    CHECK_OK(tenon_runner_run(runner, inputs, 2));
    CHECK_OK(tenon_runner_output(runner, "y", &y));
    CHECK(y.shape[0] == count && ((const float*)y.data)[count - 1] == 2.0F * (float)count);
  }
  CHECK_ERROR(tenon_runner_run(runner, inputs, 2), TENON_INVALID,
              "(com.example.Head): there are only 3");
  CHECK(released == 3);
  tenon_runner_release(runner);
  CHECK(released == 4);
  return 0;
}
