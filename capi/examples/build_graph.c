// Builds the model y = Relu(x * weights) without an ONNX file, and runs it.

#include <stdio.h>

#include "tenon/tenon.h"

static int build(tenon_graph* graph) {
  const float values[4] = {1, -1, 2, -2};
  const tenon_view weights = tenon_dense_view(values, TENON_F32, 2, (const int64_t[]){2, 2});
  const char* const factors[2] = {"x", "weights"};
  const char* const product = "product";
  const char* const y = "y";
  return tenon_graph_add_input(graph, "x", TENON_F32, 2, (const int64_t[]){-1, 2}) ||
         tenon_graph_add_constant(graph, "weights", &weights) ||
         tenon_graph_add_node(graph, "MatMul", NULL, 0, factors, 2, &product, 1) ||
         tenon_graph_add_node(graph, "Relu", NULL, 0, &product, 1, &y, 1) ||
         tenon_graph_add_output(graph, y);
}

int main(void) {
  const float x[2] = {3, 4};
  float y[2];
  const int64_t shape[2] = {1, 2};
  const tenon_named_view input = {"x", tenon_dense_view(x, TENON_F32, 2, shape)};
  const tenon_named_view output = {"y", tenon_dense_view(y, TENON_F32, 2, shape)};

  tenon_graph* graph = NULL;
  tenon_model* model = NULL;
  tenon_runner* runner = NULL;
  const int failed = tenon_graph_create(NULL, &graph) || build(graph) ||
                     tenon_model_from_graph(graph, NULL, &model) ||
                     tenon_runner_create(model, NULL, &runner) ||
                     tenon_runner_run_into(runner, &input, 1, &output, 1);
  if (failed) {
    fprintf(stderr, "error: %s\n", tenon_last_error());
  } else {
    printf("y = %g %g\n", y[0], y[1]);
  }
  tenon_runner_release(runner);
  tenon_model_release(model);
  tenon_graph_release(graph);
  return failed;
}
