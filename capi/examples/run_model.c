// Runs an ONNX model with one input on zeros, and prints the shape of each output.
// Usage: run_model MODEL.onnx

#include <stdio.h>

#include "tenon/tenon.h"

static tenon_status print_outputs(const tenon_model* model, const tenon_runner* runner) {
  tenon_model_info info = TENON_INIT(tenon_model_info);
  tenon_status status = tenon_model_describe(model, &info);
  for (size_t i = 0; status == TENON_OK && i < info.output_count; ++i) {
    tenon_port_info port = TENON_INIT(tenon_port_info);
    tenon_view output;
    status = tenon_model_output(model, i, &port);
    if (status == TENON_OK) status = tenon_runner_output(runner, port.name, &output);
    if (status != TENON_OK) break;
    printf("%s: %s", port.name, tenon_dtype_name(output.dtype));
    for (int axis = 0; axis < output.rank; ++axis) printf(" %lld", (long long)output.shape[axis]);
    printf("\n");
  }
  return status;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s MODEL.onnx\n", argv[0]);
    return 2;
  }
  tenon_model* model = NULL;
  tenon_runner* runner = NULL;
  tenon_tensor* zeros = NULL;
  tenon_port_info port = TENON_INIT(tenon_port_info);
  tenon_named_view input = {0};

  int failed = tenon_model_load(NULL, argv[1], NULL, &model) ||
               tenon_runner_create(model, NULL, &runner) || tenon_model_input(model, 0, &port);
  if (!failed) {
    for (int axis = 0; axis < port.rank; ++axis) {
      if (port.shape[axis] < 0) port.shape[axis] = 1;
    }
    input.name = port.name;
    failed = tenon_tensor_create(NULL, port.dtype, port.rank, port.shape, &zeros) ||
             tenon_tensor_view(zeros, &input.view) || tenon_runner_run(runner, &input, 1) ||
             print_outputs(model, runner);
  }
  if (failed) fprintf(stderr, "error: %s\n", tenon_last_error());

  tenon_tensor_release(zeros);
  tenon_runner_release(runner);
  tenon_model_release(model);
  return failed;
}
