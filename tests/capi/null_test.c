// Every function refuses a NULL handle, and every release accepts one.

#include "tests/capi/harness.h"

#define REFUSED(call) CHECK_ERROR(call, TENON_INVALID, "is NULL")

int main(void) {
  tenon_view view = {0};
  tenon_tensor* tensor = NULL;
  tenon_op* op = NULL;
  tenon_graph* graph = NULL;
  tenon_model* model = NULL;
  tenon_runner* runner = NULL;
  size_t count = 0;

  tenon_context_release(NULL);
  tenon_tensor_release(NULL);
  tenon_op_release(NULL);
  tenon_graph_release(NULL);
  tenon_model_release(NULL);
  tenon_runner_release(NULL);

  REFUSED(tenon_context_create(NULL, NULL));
  REFUSED(tenon_context_describe(NULL, NULL));
  REFUSED(tenon_context_add_op(NULL, NULL));

  REFUSED(tenon_tensor_create(NULL, TENON_F32, 1, NULL, &tensor));
  REFUSED(tenon_tensor_create(NULL, TENON_F32, 0, NULL, NULL));
  REFUSED(tenon_tensor_from_view(NULL, NULL, &tensor));
  REFUSED(tenon_tensor_from_onnx(NULL, NULL, 4, &tensor));
  REFUSED(tenon_tensor_view(NULL, &view));

  REFUSED(tenon_catalog_describe(NULL, NULL));
  REFUSED(tenon_catalog_input("Relu", 0, NULL));
  REFUSED(tenon_catalog_output(NULL, 0, NULL));
  REFUSED(tenon_catalog_attribute(NULL, 0, NULL));
  REFUSED(tenon_catalog_algorithm(NULL, 0, NULL));

  REFUSED(tenon_op_create(NULL, NULL, NULL, 0, NULL, &op));
  REFUSED(tenon_op_create(NULL, "Relu", NULL, 1, NULL, &op));
  REFUSED(tenon_op_output_shapes(NULL, &view, 1, &view, 1));
  REFUSED(tenon_op_prepare(NULL, &view, 1, &view, 1, &count));
  REFUSED(tenon_op_run(NULL, &view, 1, &view, 1, NULL, 0));
  REFUSED(tenon_op_step(NULL, NULL));
  REFUSED(tenon_op_list_algorithms(NULL, &view, 1, &view, 1, &count));
  REFUSED(tenon_op_algorithm(NULL, 0, NULL));
  REFUSED(tenon_op_tune(NULL, &view, 1, &view, 1, NULL));

  REFUSED(tenon_graph_create(NULL, NULL));
  REFUSED(tenon_graph_load(NULL, NULL, &graph));
  REFUSED(tenon_graph_add_input(NULL, "x", TENON_F32, 0, NULL));
  REFUSED(tenon_graph_add_constant(NULL, "x", &view));
  REFUSED(tenon_graph_add_node(NULL, "Relu", NULL, 0, NULL, 0, NULL, 0));
  REFUSED(tenon_graph_add_output(NULL, "x"));
  REFUSED(tenon_graph_describe(NULL, NULL));
  REFUSED(tenon_graph_input(NULL, 0, NULL));
  REFUSED(tenon_graph_output(NULL, 0, NULL));
  REFUSED(tenon_graph_node(NULL, 0, NULL));
  REFUSED(tenon_graph_node_input(NULL, 0, 0, NULL));
  REFUSED(tenon_graph_node_output(NULL, 0, 0, NULL));
  REFUSED(tenon_graph_overridable(NULL, 0, NULL));
  REFUSED(tenon_graph_unsupported(NULL, 0, NULL));

  REFUSED(tenon_model_load(NULL, NULL, NULL, &model));
  REFUSED(tenon_model_from_bytes(NULL, NULL, 4, NULL, &model));
  REFUSED(tenon_model_from_graph(NULL, NULL, &model));
  REFUSED(tenon_model_describe(NULL, NULL));
  REFUSED(tenon_model_input(NULL, 0, NULL));
  REFUSED(tenon_model_output(NULL, 0, NULL));
  REFUSED(tenon_model_overridable(NULL, 0, NULL));

  REFUSED(tenon_runner_create(NULL, NULL, &runner));
  REFUSED(tenon_runner_run(NULL, NULL, 0));
  REFUSED(tenon_runner_run_into(NULL, NULL, 0, NULL, 0));
  REFUSED(tenon_runner_output(NULL, "y", &view));
  REFUSED(tenon_runner_take_output(NULL, "y", &tensor));
  REFUSED(tenon_runner_describe(NULL, NULL));
  REFUSED(tenon_runner_step(NULL, 0, NULL));
  REFUSED(tenon_runner_profile_step(NULL, 0, NULL));
  REFUSED(tenon_runner_tune(NULL, NULL, 0, NULL));

  tenon_value_release(NULL);
  REFUSED(tenon_value_create(NULL, NULL, NULL));
  REFUSED(tenon_value_create_sequence(NULL, TENON_F32, NULL, 0, NULL));
  REFUSED(tenon_value_describe(NULL, NULL));
  REFUSED(tenon_value_tensor(NULL, 0, &view));
  REFUSED(tenon_runner_run_values(NULL, NULL, 0, NULL, 0));
  REFUSED(tenon_runner_take_value(NULL, "y", NULL));

  char* text = NULL;
  tenon_text_release(NULL);
  tenon_canceller_release(NULL);
  REFUSED(tenon_canceller_create(NULL));
  REFUSED(tenon_canceller_cancel(NULL));
  REFUSED(tenon_runner_set_canceller(NULL, NULL));
  REFUSED(tenon_runner_set_deadline(NULL, 0));
  REFUSED(tenon_runner_input_buffer(NULL, "x", 0, NULL, &view));
  REFUSED(tenon_runner_warm(NULL, NULL, 0));
  REFUSED(tenon_runner_plan(NULL, NULL, 0, NULL));
  REFUSED(tenon_runner_trim(NULL));
  REFUSED(tenon_runner_profile(NULL, TENON_PROFILE_TABLE, &text));
  REFUSED(tenon_runner_run_observed(NULL, NULL, 0, NULL, NULL));
  REFUSED(tenon_runner_dump(NULL, NULL, 0, "folder"));
  REFUSED(tenon_model_metadata(NULL, 0, NULL, NULL));
  REFUSED(tenon_model_graphviz(NULL, &text));
  REFUSED(tenon_model_graphviz(NULL, NULL));

  tenon_dlpack_release(NULL);
  REFUSED(tenon_view_slice(NULL, 0, 0, 0, 1, &view));
  REFUSED(tenon_view_reshape(NULL, 0, NULL, &view));
  REFUSED(tenon_view_permute(NULL, NULL, &view));
  REFUSED(tenon_view_copy(NULL, NULL, NULL));
  REFUSED(tenon_view_fill(NULL, NULL, NULL));
  REFUSED(tenon_tensor_concat(NULL, NULL, 1, 0, &tensor));
  REFUSED(tenon_view_from_dlpack(NULL, &view));
  REFUSED(tenon_tensor_into_dlpack(NULL, NULL));

  REFUSED(tenon_runner_verify(NULL, NULL, 0, NULL, NULL));
  REFUSED(tenon_op_check(NULL, NULL, 0, NULL, 0, NULL, NULL));

  CHECK_OK(tenon_op_create(NULL, "Relu", NULL, 0, NULL, &op));
  REFUSED(tenon_op_run(op, NULL, 1, &view, 1, NULL, 0));
  view = tenon_dense_view(NULL, TENON_F32, 0, NULL);
  REFUSED(tenon_op_run(op, &view, 1, &view, 1, NULL, 0));
  tenon_op_release(op);
  return 0;
}
